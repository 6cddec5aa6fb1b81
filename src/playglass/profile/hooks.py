"""A user's own Python functions, for the entries of a profile that ask for one."""

from collections.abc import Callable
from typing import Any

from playglass.errors import ProfileError


class Hooks(dict[str, Callable[..., Any]]):
    """They run in the process that plays, and are never copied to another or saved."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Hooks, ()

    def __missing__(self, name: str) -> Callable[..., Any]:
        raise ProfileError(
            f"The profile leaves {name!r} to Python, and was given no such function. Load it with "
            f"playglass.load_profile(path, hooks={{{name!r}: your_function}})."
        )


class Knowledge(dict[str, Any]):
    """A finder's arrays. Comparing two profiles compares these, which numpy would refuse."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, dict) and self.fingerprint == Knowledge(other).fingerprint

    @property
    def fingerprint(self) -> int:
        return hash(tuple((name, array.tobytes()) for name, array in sorted(self.items())))
