"""What a bundled game offers to its app and to the `sim` and `pixels` sources."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypeAlias

import numpy as np

from playglass.compiled import Array, Record, inline, record
from playglass.scene import Scene, add_object, clear_objects

if TYPE_CHECKING:
    import pygame

INPUT = record(frames="i4", buttons="u4", x="f4", y="f4", pointing="?")
"""Input that is held for some frames. The bits of `buttons` are the game's own."""

SIGHT = record(index="i4", max_count="i4", left="f4", top="f4", right="f4", bottom="f4")
"""Where one kind of the game's objects goes in a Scene; index -1 if the profile ignores it."""

Paint: TypeAlias = Callable[[int, bool], "list[pygame.Rect]"]
"""Given a row and whether it is paused, draws its view and returns the areas that changed."""


class Game(ABC):
    """Copies of a game. Row `seat * copies + copy` is one seat's view of one copy."""

    size: ClassVar[tuple[int, int]]
    frame_s: ClassVar[float]
    max_seats: ClassVar[int] = 1
    buttons: ClassVar[Mapping[str, int]]
    """The button bit that each key name presses."""
    objects: ClassVar[Sequence[str]]
    screens: ClassVar[Sequence[str]]
    readings: ClassVar[Sequence[tuple[str, str]]]
    """(name, "title" or "bar"): the two can differ, as a title is refreshed less often."""
    layers: ClassVar[Sequence[str]]
    fixed_terrain: ClassVar[bool]
    """Whether every life has the same terrain. Otherwise it is fixed for a life."""

    def __init__(self, copies: int, seats: int) -> None:
        self.copies, self.seats = copies, seats
        self.bots = np.full(copies, seats == 1)
        """In which copies the game's own bot plays the second seat."""
        self.state: dict[str, Array] = {"bots": self.bots}
        """All that the game remembers."""

    @abstractmethod
    def begin(self, copy: int, seed: int) -> None:
        """Start a new life."""

    @abstractmethod
    def advance(self, inputs: Array) -> None:
        """Play inputs (INPUT [rows, K]) in order. The seats of a copy give as many frames."""

    @abstractmethod
    def is_over(self, copy: int) -> bool:
        """Whether the life has ended."""

    @abstractmethod
    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        """Fill a Scene with what would be drawn.

        sights (SIGHT), screens and readings (int32) follow this game's own lists, and give each
        item's place in the Scene, or -1.
        """

    @abstractmethod
    def terrain(self, row: int, layer: str) -> Array:
        """Return a layer's boxes, as float64 [B, 4]: left, top, right, bottom."""

    @abstractmethod
    def title(self, row: int, paused: bool = False) -> str:
        """Return what the window's title would say."""

    @abstractmethod
    def painter(self, surface: "pygame.Surface") -> Paint:
        """Return a function that keeps a surface up to date."""

    def draw(self, row: int) -> Array:
        """Return the picture as BGRA [H, W, 4], valid until the next call."""
        paint, picture = self._easel
        paint(row, False)
        return picture

    @cached_property
    def _easel(self) -> tuple[Paint, Array]:
        import pygame  # the `sim` source never draws

        picture = np.full((self.size[1], self.size[0], 4), 255, np.uint8)
        return self.painter(pygame.image.frombuffer(picture.data, self.size, "BGRA")), picture


@inline
def start_showing(scene: Scene, n: int, places: Array, values: tuple[float, ...]) -> None:
    """Clear a row's objects, and write each of the game's readings that the profile wants."""
    for at in range(scene.counts.shape[1]):
        clear_objects(scene.objects[n, at], scene.counts[n, at])
        scene.counts[n, at] = 0
    for i in range(len(values)):
        if places[i] >= 0:
            scene.readings[n, places[i]] = values[i]


@inline
def show_object(
    slots: Array,
    counts: Array,
    sight: Record,
    x: float,
    y: float,
    width: float,
    height: float,
    area: float,
) -> None:
    """Add an object to one row of a Scene, if the profile looks for it there."""
    at = sight.index
    if at >= 0 and sight.left <= x < sight.right and sight.top <= y < sight.bottom:
        counts[at] = add_object(
            slots[at], counts[at], sight.max_count, x, y, width, height, area, 0.0
        )
