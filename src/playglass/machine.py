"""This machine's cores, for compiled work that lets go of the GIL, and its memory."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import psutil

from playglass.errors import PlayglassError

T = TypeVar("T")
MOST_THREADS = 4


def require_memory(size_bytes: float, what: str, fix: str) -> None:
    """Refuse at once what would later get the process killed."""
    if size_bytes > (total := psutil.virtual_memory().total) / 2:
        raise PlayglassError(
            f"{what} would take {size_bytes / 1e9:,.1f} GB, over half of the {total / 1e9:.0f} GB "
            f"of memory here. {fix}."
        )


def core_count() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


def thread_count() -> int:
    """OMP_NUM_THREADS lowers it, as it does in other libraries."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(MOST_THREADS, core_count(), int(asked) if asked.isdecimal() else 2**31))


def side_by_side(work: Callable[[int], T], count: int) -> list[T]:
    """Return work(0) to work(count − 1). The first is done on the caller's thread."""
    if count == 1 or (helpers := _helpers(os.getpid())) is None:
        return [work(index) for index in range(count)]
    others = [helpers.submit(work, index) for index in range(1, count)]
    try:
        return [work(0), *(each.result() for each in others)]
    except BaseException:
        wait(others)  # they write to arrays that the caller owns
        raise


def stretch(index: int, count: int, length: int) -> slice:
    """Return one of `count` even parts of a length."""
    return slice(length * index // count, length * (index + 1) // count)


@cache
def _helpers(process: int) -> ThreadPoolExecutor | None:
    """A forked child needs its own."""
    return ThreadPoolExecutor(count, "playglass") if (count := thread_count() - 1) else None
