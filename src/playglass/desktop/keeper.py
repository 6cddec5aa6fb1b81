"""A process that lets go of the keys that we hold on the user's desktop, if we are killed.

It reads a line with the held keys at each change. Its input closes when we die.
For the same reason it is this process that sets the layout of our keys, and puts it back.
"""

import contextlib
import subprocess
import sys

from playglass.desktop.guardian import DETACHED
from playglass.desktop.screen import open_backend
from playglass.errors import GameError


class Keeper:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, **DETACHED)
        self._noted: frozenset[str] = frozenset()
        assert self._process.stdout is not None
        if not self._process.stdout.readline():
            self.close()
            raise GameError("The helper that releases keys after a crash did not start; see above.")

    def note(self, keys: frozenset[str]) -> None:
        assert self._process.stdin is not None
        if keys != self._noted:
            self._noted = keys
            with contextlib.suppress(OSError):
                self._process.stdin.write(" ".join(keys).encode() + b"\n")

    def close(self) -> None:
        self._process.communicate()


def _keep() -> None:
    with contextlib.closing(open_backend()) as backend, backend.with_us_layout():
        print("ready", flush=True)
        held: list[str] = []
        for line in sys.stdin:
            held = line.split()
        backend.drop(held)


if __name__ == "__main__":
    _keep()
