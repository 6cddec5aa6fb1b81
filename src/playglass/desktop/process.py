"""A program in a process group of its own, which cannot outlive us."""

import contextlib
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from typing import Any

from playglass.desktop.guardian import Guardian, signal_group

_TAIL_BYTES, _TAIL_LINES = 2000, 8


@cache
def guardian() -> Guardian:
    return Guardian()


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
                start_new_session=True,
                **options,
            )
        except OSError:
            self._errors.close()
            raise
        self.pid = self._process.pid
        guardian().watch(self.pid)

    def exit_code(self) -> int | None:
        """Return None while it runs, as also when a launcher has left its children running."""
        code = self._process.poll()
        return None if code == 0 and signal_group(self.pid, 0) else code

    def error_output(self) -> str:
        self._errors.seek(max(0, self._errors.seek(0, 2) - _TAIL_BYTES))
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return "\n".join(f"  {line}" for line in lines[-_TAIL_LINES:])

    def kill(self) -> None:
        """End the whole group without waiting for it; `close` must follow."""
        signal_group(self.pid, signal.SIGKILL)

    def close(self, grace_s: float = 0) -> None:
        """End the whole group, asking first if grace_s allows, and wait for it."""
        if self._errors.closed:
            return
        if grace_s:
            signal_group(self.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(grace_s)
        self.kill()
        self._process.wait()
        self._errors.close()
        guardian().forget(self.pid)
