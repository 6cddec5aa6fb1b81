"""A process that outlives a killed playglass just long enough to clean up after it.

It reads a JSON line for each process group and folder to watch or forget. When its input
closes, which is how it learns of our death, it ends the groups and removes the folders.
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

_GRACE_S = 1.0


class Guardian:
    """Our end of it. The process runs only while there is something to watch."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._watched: set[int | str] = set()
        atexit.register(self._dismiss)

    def watch(self, group_or_folder: int | str) -> None:
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,  # out of reach of Ctrl-C and of a kill of our group
            )
        self._watched.add(group_or_folder)
        self._tell(group_or_folder, watch=True)

    def forget(self, group_or_folder: int | str) -> None:
        self._watched.discard(group_or_folder)
        self._tell(group_or_folder, watch=False)
        if not self._watched:
            self._dismiss()

    def _tell(self, item: int | str, watch: bool) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.write(json.dumps([item, watch]).encode() + b"\n")

    def _dismiss(self) -> None:
        if self._process is not None:
            self._process.communicate()
            self._process = None


def signal_group(group: int, number: int) -> bool:
    """Signal a process group, and return whether it still has members."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _guard() -> None:
    watched: dict[int | str, bool] = {}
    for line in sys.stdin:
        item, watch = json.loads(line)
        if watch:
            watched[item] = True
        else:
            watched.pop(item, None)
    groups = [item for item in watched if isinstance(item, int)]
    for group in groups:
        signal_group(group, signal.SIGTERM)  # lets a display remove its socket
        signal_group(group, signal.SIGCONT)
    deadline_s = time.monotonic() + _GRACE_S
    while time.monotonic() < deadline_s and any(signal_group(group, 0) for group in groups):
        time.sleep(0.02)
    for item in watched:
        if isinstance(item, int):
            signal_group(item, signal.SIGKILL)
        else:
            shutil.rmtree(item, ignore_errors=True)


if __name__ == "__main__":
    _guard()
