"""A Windows job: a process with all that it starts, which the system ends when we end."""

import contextlib
import ctypes
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, ClassVar

assert sys.platform == "win32"

from playglass.desktop.win32_api import JobLimits, JobMembers, kernel32, ntdll  # noqa: E402

_SUSPENDED, _KILL_ON_CLOSE = 0x4, 0x2000
_MEMBERS, _LIMITS = 3, 9
_TERMINATE_QUOTA_AND_SUSPEND = 0x1 | 0x100 | 0x800


@contextlib.contextmanager
def opened(pid: int, access: int) -> Iterator[int | None]:
    handle = kernel32.OpenProcess(access, False, pid)
    try:
        yield handle
    finally:
        if handle:
            kernel32.CloseHandle(handle)


class Job:
    # It starts suspended, so that it can start nothing before it is in the job.
    OPTIONS: ClassVar[dict[str, Any]] = {
        "creationflags": _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
    }

    def __init__(self, pid: int, mark: str) -> None:
        """The mark is of no use here, where the system knows a job's members."""
        self._job, limits = kernel32.CreateJobObjectW(None, None), JobLimits(flags=_KILL_ON_CLOSE)
        kernel32.SetInformationJobObject(
            self._job, _LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        with opened(pid, _TERMINATE_QUOTA_AND_SUSPEND) as process:
            kernel32.AssignProcessToJobObject(self._job, process)
            ntdll.NtResumeProcess(process)

    def has_members(self) -> bool:
        return bool(self.members())

    def includes(self, pid: int) -> bool:
        return pid in self.members()

    def pause(self, paused: bool) -> None:
        for pid in self.members():
            with opened(pid, _TERMINATE_QUOTA_AND_SUSPEND) as process:
                (ntdll.NtSuspendProcess if paused else ntdll.NtResumeProcess)(process)

    def kill(self) -> None:
        kernel32.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        kernel32.CloseHandle(self._job)

    def members(self) -> list[int]:
        members = JobMembers()
        kernel32.QueryInformationJobObject(
            self._job, _MEMBERS, ctypes.byref(members), ctypes.sizeof(members), None
        )
        return members.pids[: members.listed]
