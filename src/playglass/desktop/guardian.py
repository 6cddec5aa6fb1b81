"""A process that outlives a killed playglass just long enough to clean up after it.

It reads a JSON line for each thing to watch or forget. When its input closes, which is how it
learns of our death, it ends the families of processes and removes the files.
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

Charge: TypeAlias = tuple[int, str] | str
"""A family of processes, as its group and its mark; or a file or folder."""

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


def has_mark(pid: int, mark: str) -> bool:
    """Whether it inherited an environment variable, which it keeps when it leaves its group."""
    with contextlib.suppress(OSError):
        return f"{mark}=".encode() in Path(f"/proc/{pid}/environ").read_bytes()
    return False


def marked(mark: str) -> list[int]:
    names = os.listdir("/proc") if sys.platform == "linux" else []  # noqa: PTH208 - it is quicker
    return [pid for pid in map(int, filter(str.isdigit, names)) if has_mark(pid, mark)]


def signal_family(group: int, mark: str, number: int) -> bool:
    """Signal a family, and return whether it still has members. Windows has jobs instead."""
    reached = False
    for target in [-group, *marked(mark)]:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)
            reached = True
    return reached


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
    families = [each for each in watched if isinstance(each, tuple)]
    for family in families:
        signal_family(*family, signal.SIGTERM)  # lets a display remove its socket
        signal_family(*family, signal.SIGCONT)
    deadline_s = time.monotonic() + _GRACE_S
    while watched and time.monotonic() < deadline_s:
        if families and not any(signal_family(*family, 0) for family in families):
            break
        time.sleep(0.02)
    for family in families:
        signal_family(*family, signal.SIGKILL)
    for path in (each for each in watched if isinstance(each, str)):
        remove(path)


if __name__ == "__main__":
    _guard()
