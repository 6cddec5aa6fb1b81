"""A process that outlives a killed playglass just long enough to clean up after it.

It reads a JSON line for each thing to watch or forget. When its input closes, which is how it
learns of our death, it ends the process groups, runs the commands and removes the files.
It is run as a script on the standard library alone, so that it starts at once and stays small.
"""

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, TypeAlias

Charge: TypeAlias = int | str | tuple[str, ...]
"""A process group, a file or folder, or a command."""

DETACHED: dict[str, Any] = {"start_new_session": True}
"""Options that put a process out of reach of Ctrl-C, and of a kill of our group."""
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

_GRACE_S = 1.0


class Guardian:
    """Our end of it. The process runs only while there is something to watch."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._watched: set[Charge] = set()
        atexit.register(self._dismiss)

    def watch(self, charge: Charge) -> None:
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                **DETACHED,
            )
        self._watched.add(charge)
        self._tell(charge, watch=True)

    def forget(self, charge: Charge) -> None:
        self._watched.discard(charge)
        self._tell(charge, watch=False)
        if not self._watched:
            self._dismiss()

    def _tell(self, charge: Charge, watch: bool) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(json.dumps([charge, watch]).encode() + b"\n")

    def _dismiss(self) -> None:
        if self._process is not None:
            self._process.communicate()
            self._process = None


def signal_group(group: int, number: int) -> bool:
    """Signal a process group, and return whether it still has members. Windows has jobs instead."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        Path(path).unlink()


def _guard() -> None:
    watched: set[Charge] = set()
    for line in sys.stdin:
        charge, watch = json.loads(line)
        (watched.add if watch else watched.discard)(
            tuple(charge) if isinstance(charge, list) else charge
        )
    groups = [each for each in watched if isinstance(each, int)]
    for group in groups:
        signal_group(group, signal.SIGTERM)  # lets a display remove its socket
        signal_group(group, signal.SIGCONT)
    for command in (each for each in watched if isinstance(each, tuple)):
        subprocess.run(command, check=False)
    deadline_s = time.monotonic() + _GRACE_S
    while watched and time.monotonic() < deadline_s:
        if groups and not any(signal_group(group, 0) for group in groups):
            break
        time.sleep(0.02)
    for group in groups:
        signal_group(group, signal.SIGKILL)
    for path in (each for each in watched if isinstance(each, str)):
        remove(path)


if __name__ == "__main__":
    _guard()
