"""What every source offers."""

from collections.abc import Callable
from typing import Protocol

from playglass.compiled import Array
from playglass.desktop.pacing import Timing
from playglass.scene import Scene


class Source(Protocol):
    """Rows start as RESETTING, and stay so until `restart` has been called for them."""

    scene: Scene
    state: dict[str, Array]
    """The arrays that, saved and written back, go on exactly; empty if it runs in real time."""
    timing: Timing | None
    """How well deadlines were kept, or None if the game waits for each step."""
    on_frame: Callable[[float], None] | None
    """For watching: called whenever `frame` has a new picture, with the game time that it lasts."""

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        """Let go of a row's keys now, and begin its next life without holding up the others.

        Unless `fresh`, a real game may be restarted from its own menu, which ignores the seed.
        """

    def park(self, row: int) -> None:
        """Leave a row RESETTING until it is restarted."""

    def step(self, controls: Array) -> Scene:
        """Hold controls (CONTROLS [N]) for one step in the rows that are playing."""

    def frame(self, row: int) -> Array | None:
        """Return a row's latest picture as BGRA [H, W, 4], valid until the next call or step."""

    def title(self, row: int) -> str:
        """Return a row's latest title."""

    def close(self) -> None:
        """End everything that was started. Safe to call twice."""
