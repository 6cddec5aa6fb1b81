"""How playglass compiles code with numba, and the types that compiled code shares."""

import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of an array whose dtype was made by `record`."""

F = TypeVar("F", bound=Callable[..., Any])
Number = TypeVar("Number", float, np.float32)

_CACHE_BYTES = 50e6
_PARTS = {"pilot": "the pilot", "games": "the game", "vision": "vision", "learn": "the learner"}
_PARTS["finder"] = "the finder"


def record(**fields: str) -> np.dtype[Any]:
    """Make a dtype whose fields are attributes, in compiled code and under NUMBA_DISABLE_JIT."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


@cache
def _cache_folder() -> str:
    """Return "" if there is nowhere to keep compiled code, which is then compiled every time."""
    # numba notices an edit only in a cached function's own file, not in what that one calls.
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if b"playglass.compiled" in (source := path.read_bytes()):
            digest.update(source)
    root = os.environ.get("PLAYGLASS_CACHE")  # a game that we launched has a scratch home
    folder = Path(root or user_cache_path("playglass")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return str(folder) if shutil.disk_usage(folder).free > _CACHE_BYTES else ""
    except OSError:
        return ""


class _Announcer(event.Listener):  # type: ignore[misc]
    """Names each part of playglass as its compiling starts."""

    def __init__(self) -> None:
        self._parts: set[str] = set()

    def on_start(self, started: Any) -> None:
        package, _, module = started.data["dispatcher"].py_func.__module__.partition(".")
        part = _PARTS.get(module.partition(".")[0]) if package == "playglass" else None
        if part and part not in self._parts:
            self._parts.add(part)
            often = "once for this machine" if _cache_folder() else "with no cache to keep it in"
            logging.getLogger("playglass").warning("Compiling %s, %s...", part, often)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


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
    return _compile(function, cache=bool(_cache_folder()), nogil=True)


def rebound(compiled: F, **names: Any) -> F:
    """Compile a kernel again, for this process only, with other values for some of its globals."""
    function = getattr(compiled, "py_func", compiled)
    twin: Any = FunctionType(function.__code__, function.__globals__ | names)
    return _compile(twin, nogil=True)


def vectorised(function: F) -> F:
    """Compile a kernel that may add in any order, so that its sums use vector instructions."""
    liberties = {"reassoc", "contract", "nsz"}
    return _compile(function, cache=bool(_cache_folder()), nogil=True, fastmath=liberties)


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
def clamp(value: Number, low: Number, high: Number) -> Number:
    return min(max(value, low), high)


@inline
def length(x: float, y: float) -> float:
    """Return the length of a vector; math.hypot guards against overflow at five times the cost."""
    return np.sqrt(x * x + y * y)
