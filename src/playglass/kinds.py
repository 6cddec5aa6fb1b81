"""A table of the kinds of one thing, such as the learners, each of which declares what it is."""

import inspect
from collections.abc import Iterator, Mapping
from typing import TypeVar

from playglass.errors import PlayglassError, suggest

T = TypeVar("T")


class Registry(Mapping[str, type[T]]):
    """Subclasses of one base class, by their `name`."""

    def __init__(self, base: type, noun: str) -> None:
        self._base, self._noun = base, noun
        self.kinds: dict[str, type[T]] = {}

    def register(self, kind: type[T]) -> type[T]:
        """Add a kind. Whatever it leaves undeclared is an error now, and not a default later."""
        declared = inspect.get_annotations(self._base)
        missing = [key for key in declared if not hasattr(kind, key)]
        if missing := missing + sorted(getattr(kind, "__abstractmethods__", ())):
            raise TypeError(f"The {self._noun} {kind.__name__} lacks {', '.join(missing)}.")
        if self.kinds.setdefault(name := vars(kind)["name"], kind) is not kind:
            raise TypeError(f"There is a {self._noun} named {name!r} already.")
        return kind

    def find(self, name: str) -> type[T]:
        """Look up a name that a user gave."""
        if name not in self.kinds:
            raise PlayglassError(f"There is no {self._noun} named {name!r}. {suggest(name, self)}")
        return self.kinds[name]

    def __getitem__(self, name: str) -> type[T]:
        return self.kinds[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.kinds)

    def __len__(self) -> int:
        return len(self.kinds)
