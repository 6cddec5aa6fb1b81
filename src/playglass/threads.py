"""Keep the libraries' own threads from spinning beside real games, and beside ours."""

import contextlib
import sys
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from playglass.machine import MOST_THREADS


@contextlib.contextmanager
def quiet_libraries(convolving: bool = False) -> Iterator[None]:
    """Only the convolutions of a lockstep training gain from a library's threads."""
    with contextlib.ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, before := torch.get_num_threads())
            torch.set_num_threads(min(before, MOST_THREADS) if convolving else 1)
        stack.enter_context(threadpool_limits(1, "blas"))
        yield
