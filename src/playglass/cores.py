"""Run compiled work, which lets go of the GIL, on several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

import psutil

T = TypeVar("T")
MOST_THREADS = 4
_ROWS_PER_THREAD = 384  # fewer would not pay for waking it


def core_count() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


def side_by_side(work: Callable[..., T], parts: Sequence[Any]) -> list[T]:
    """Return work(part) for each part. The first is done on the caller's thread."""
    count, helpers = _threads(os.getpid())
    if len(parts) == 1 or count == 1:
        return [work(part) for part in parts]
    others = [helpers.submit(work, part) for part in parts[1:]]
    try:
        return [work(parts[0]), *(each.result() for each in others)]
    except BaseException:
        wait(others)  # they write to arrays that the caller owns
        raise


def over_rows(work: Callable[..., T], rows: int, *arguments: Any) -> list[T]:
    """Call work(*arguments, first, stop) on stretches that together make all the rows."""
    if rows < 2 * _ROWS_PER_THREAD:
        return [work(*arguments, 0, rows)]
    count = min(_threads(os.getpid())[0], rows // _ROWS_PER_THREAD)
    stretches = [(rows * i // count, rows * (i + 1) // count) for i in range(count)]
    return side_by_side(lambda stretch: work(*arguments, *stretch), stretches)


@cache
def _threads(process: int) -> tuple[int, ThreadPoolExecutor]:
    """A forked child needs its own. OMP_NUM_THREADS limits them, as it does in other libraries."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    count = max(1, min(MOST_THREADS, core_count(), int(asked) if asked.isdecimal() else 2**31))
    return count, ThreadPoolExecutor(max(1, count - 1), "playglass")
