"""A program with all that it starts, which cannot outlive us."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

from playglass.desktop.guardian import Guardian, remove, signal_group

_TAIL_BYTES, _TAIL_LINES = 2000, 8


@cache
def guardian() -> Guardian:
    return Guardian()


if sys.platform == "win32":
    from playglass.desktop.win32_job import Job as Family
else:

    class Family:
        """A process group, which the guardian ends if we are killed."""

        OPTIONS: ClassVar[dict[str, Any]] = {"start_new_session": True}

        def __init__(self, pid: int) -> None:
            self._pid = pid
            guardian().watch(pid)

        def has_members(self) -> bool:
            return signal_group(self._pid, 0)

        def includes(self, pid: int) -> bool:
            with contextlib.suppress(OSError):
                return pid > 0 and os.getpgid(pid) == self._pid
            return False

        def pause(self, paused: bool) -> None:
            signal_group(self._pid, signal.SIGSTOP if paused else signal.SIGCONT)

        def kill(self) -> None:
            signal_group(self._pid, signal.SIGKILL)

        def close(self) -> None:
            guardian().forget(self._pid)


class Process:
    def __init__(self, command: Sequence[str], **options: Any) -> None:
        """Start a command, never through a shell. Raises OSError if it cannot be started."""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                **Family.OPTIONS,
                **options,
            )
        except OSError:
            self._errors.close()
            raise
        self.pid = self._process.pid
        self._family, self._leftovers = Family(self.pid), list[str]()
        self.includes, self.pause = self._family.includes, self._family.pause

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
        self._errors.seek(max(0, self._errors.seek(0, 2) - _TAIL_BYTES))
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return "\n".join(f"  {line}" for line in lines[-_TAIL_LINES:])

    def kill(self) -> None:
        """End it all without waiting; `close` must follow."""
        self._family.kill()

    def close(self, grace_s: float = 0) -> None:
        """End it all, asking first if grace_s allows, and wait."""
        if self._errors.closed:
            return
        if grace_s:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_s)
        self.kill()
        self._process.wait()
        self._errors.close()
        for path in self._leftovers:
            remove(path)
            guardian().forget(path)
        self._family.close()
