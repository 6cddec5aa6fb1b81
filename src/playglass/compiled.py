"""How playglass compiles code with numba, and the types that compiled code shares."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of an array whose dtype was made by `record`."""

F = TypeVar("F", bound=Callable[..., Any])


def record(**fields: str) -> np.dtype[Any]:
    """Make a dtype whose fields are attributes, in compiled code and under NUMBA_DISABLE_JIT."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


@cache
def _cache_folder() -> str:
    # numba notices an edit only in a cached function's own file, not in what that one calls.
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if b"playglass.compiled" in (source := path.read_bytes()):
            digest.update(source)
    return str(user_cache_path("playglass") / digest.hexdigest()[:16])


def _compile(function: F, **options: Any) -> F:
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder()
    try:
        # Without reference counts (_nrt) a slice is free, but the function cannot allocate.
        jit = numba.njit(error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)
        return jit(function)
    finally:
        numba.config.CACHE_DIR = previous


def kernel(function: F) -> F:
    """Compile a function that Python calls. It works in place on the arrays that it is given."""
    return _compile(function, cache=True, nogil=True)


def vectorised(function: F) -> F:
    """Compile a kernel that may add in any order, so that its sums use vector instructions."""
    return _compile(function, cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})


def inline(function: F) -> F:
    """Compile a helper that only other compiled code calls."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


@inline
def uniform(owner: Record) -> float:
    """Draw from [0, 1) by SplitMix64, advancing the record's uint64 field `random`."""
    owner.random += np.uint64(0x9E3779B97F4A7C15)
    z = owner.random
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((z ^ (z >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def length(x: float, y: float) -> float:
    """Return the length of a vector; math.hypot guards against overflow at five times the cost."""
    return np.sqrt(x * x + y * y)
