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
