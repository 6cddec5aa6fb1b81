"""How many threads torch may use."""

import contextlib
import sys
from collections.abc import Iterator

_MOST = 4


@contextlib.contextmanager
def torch_threads(large_batches: bool) -> Iterator[None]:
    """Small batches run faster on one thread, and a second would wait behind real games."""
    if (torch := sys.modules.get("torch")) is None:  # no policy has needed it
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(min(before, _MOST) if large_batches else 1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
