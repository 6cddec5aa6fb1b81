"""A program with all that it starts, which cannot outlive us."""

import contextlib
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import psutil

from playglass.desktop.guardian import Guardian, has_mark, marked, remove, signal_family

_TAIL_BYTES, _TAIL_LINES, _LAST_WORDS_S, _DYING_S = 2000, 8, 0.2, 2.0


@cache
def guardian() -> Guardian:
    return Guardian()


def find_process(pid: int) -> psutil.Process | None:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid) if pid else None
    return None


def has_ended(process: psutil.Process) -> bool:
    """Also if its parent has yet to collect it."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or (psutil.POSIX and process.status() == "zombie")
    return True


if sys.platform == "win32":
    from playglass.desktop.win32_job import Job as Family
else:

    class Family:
        """A process group, and all that left it but bear its mark. The guardian ends them if we
        are killed."""

        OPTIONS: ClassVar[dict[str, Any]] = {"start_new_session": True}

        def __init__(self, pid: int, mark: str) -> None:
            self._group, self._mark = pid, mark
            guardian().watch((pid, mark))

        def has_members(self) -> bool:
            return self._signal(0)

        def members(self) -> list[int]:
            return marked(self._mark)

        def includes(self, pid: int) -> bool:
            with contextlib.suppress(OSError):
                return pid > 0 and (os.getpgid(pid) == self._group or has_mark(pid, self._mark))
            return False

        def pause(self, paused: bool) -> None:
            self._signal(signal.SIGSTOP if paused else signal.SIGCONT)

        def kill(self) -> None:
            self._signal(signal.SIGKILL)

        def close(self) -> None:
            deadline_s = time.monotonic() + _DYING_S
            while self.members() and time.monotonic() < deadline_s:
                self.kill()  # one may have been starting another
                time.sleep(0.005)
            guardian().forget((self._group, self._mark))

        def _signal(self, number: int) -> bool:
            return signal_family(self._group, self._mark, number)


class Process:
    def __init__(
        self, command: Sequence[str], env: Mapping[str, str] = os.environ, **options: Any
    ) -> None:
        """Start a command, never through a shell. Raises OSError if it cannot be started."""
        mark = f"PLAYGLASS_FAMILY_{secrets.token_hex(8)}"
        self._process = subprocess.Popen(
            command,
            env={**env, mark: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,  # a file would grow without end, and crashes some under Wine
            **Family.OPTIONS,
            **options,
        )
        self._tail, self._closed = b"", False
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self.pid = self._process.pid
        self._family, self._leftovers = Family(self.pid, mark), list[str]()
        self.includes, self.pause = self._family.includes, self._family.pause
        self.members = self._family.members

    def leaves(self, paths: list[str]) -> None:
        """Name files to remove once it has ended."""
        self._leftovers += paths
        for path in paths:
            guardian().watch(path)

    def exit_code(self) -> int | None:
        """Return None while it runs, as also when a launcher has left its children running."""
        code = self._process.poll()
        return None if code == 0 and self._family.has_members() else code

    def error_output(self) -> str:
        if self._process.poll() is not None:
            self._listener.join(_LAST_WORDS_S)
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return "\n".join(f"  {line}" for line in lines[-_TAIL_LINES:])

    def kill(self) -> None:
        """End it all without waiting; `close` must follow."""
        self._family.kill()

    def close(self, grace_s: float = 0) -> None:
        """End it all, asking first if grace_s allows, and wait."""
        if self._closed:
            return
        if grace_s:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_s)
        self.kill()
        self._process.wait()
        self._closed = True
        for path in self._leftovers:
            remove(path)
            guardian().forget(path)
        self._family.close()

    def _listen(self) -> None:
        assert self._process.stderr is not None
        with self._process.stderr as errors:
            while said := os.read(errors.fileno(), _TAIL_BYTES):
                self._tail = (self._tail + said)[-_TAIL_BYTES:]
