"""What a bundled game offers to the `sim` and `pixels` sources."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from playglass.compiled import Array, Record, inline, record
from playglass.scene import Scene, add_object

INPUT = record(frames="i4", buttons="u4", x="f4", y="f4", pointing="?")
"""Input that is held for some frames. The bits of `buttons` are the game's own."""

SIGHT = record(index="i4", max_count="i4", left="f4", top="f4", right="f4", bottom="f4")
"""Where one kind of the game's objects goes in a Scene; index -1 if the profile ignores it."""


class Simulation(Protocol):
    """N copies of a game. `simulation.Simulation(copies)` of each game's package is one."""

    size: tuple[int, int]
    frame_s: float
    buttons: Mapping[str, int]
    """The button bit that each key name presses."""
    objects: Sequence[str]
    screens: Sequence[str]
    readings: Sequence[tuple[str, str]]
    """(name, "title" or "bar"): the two can differ, as a title is refreshed less often."""
    terrain: Mapping[str, Sequence[tuple[float, float, float, float]]]
    """The boxes of each layer, as (left, top, right, bottom)."""
    state: dict[str, Array]
    """All that the game remembers."""

    def begin(self, row: int, seed: int) -> None:
        """Start a new life."""

    def advance(self, inputs: Array) -> None:
        """Play inputs (INPUT [N, K]) in order."""

    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        """Fill a Scene with what would be drawn.

        sights (SIGHT), screens and readings (int32) follow this game's own lists, and give each
        item's place in the Scene, or -1.
        """

    def draw(self, row: int) -> Array:
        """Return the picture as BGRA [H, W, 4], valid until the next call."""

    def title(self, row: int) -> str:
        """Return what the window's title would say."""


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
        counts[at] = add_object(slots[at], counts[at], sight.max_count, x, y, width, height, area)
