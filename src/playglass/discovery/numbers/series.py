"""A number over time, and how it behaves."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.discovery.text import Box
from playglass.vision.digits import DigitReader

_LEAP = 500  # times the median rise


@dataclass(eq=False)
class Shown:
    """A number that the game shows, and how a profile would read it."""

    where: str
    """In words, such as "the title"."""
    label: str
    values: Array
    """For each frame of play, NaN where it was unreadable or the frame was not kept."""
    reading: dict[str, Any]
    box: Box | None = None
    reader: DigitReader | None = None
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What else its reading needs in a profile."""
    is_given: bool = False
    """The user has pointed at it."""


class Course:
    """The changes of a number, without those that last for a moment and go against its way."""

    def __init__(self, values: Array, seconds: Array, games: Array, steady: int = 1) -> None:
        seen = np.flatnonzero(~np.isnan(values))
        for _ in range(2):
            starts = np.flatnonzero(np.diff(values[seen], prepend=np.nan) != 0)
            lengths, level = np.diff(starts, append=len(seen)), values[seen[starts]]
            before, after = np.roll(level, 1), np.roll(level, -1)
            blip = (lengths == 1) & ((level - before) * (after - level) < 0)
            blip &= np.abs(after - before) < np.minimum(abs(level - before), abs(level - after))
            blip[:1] = blip[-1:] = False
            seen = seen[np.repeat(~blip & (lengths >= steady), lengths)]
        self.blips = np.count_nonzero(~np.isnan(values)) - len(seen)
        self.values, self._seconds = values[seen], seconds[seen]
        self._steps, self._same_game = np.diff(self.values), np.diff(games[seen]) == 0
        self.least: float = min(self.values, default=0.0)
        self.most: float = max(self.values, default=0.0)
        self._back = self.values[1:] <= np.maximum(self.least, 0.3 * self.values[:-1])

    @cached_property
    def rises(self) -> Array:
        return self._steps[(self._steps > 0) & self._same_game]

    @cached_property
    def usual_rises(self) -> Array:
        """Without leaps far beyond any gain, as when the high score shows in the score's place."""
        return self.rises[self.rises <= _LEAP * np.median(self.rises if len(self.rises) else 0)]

    @cached_property
    def falls(self) -> Array:
        return -self._steps[(self._steps < 0) & self._same_game]

    @cached_property
    def resets(self) -> int:
        """How often it went back to about where it starts."""
        return int(((self._steps < 0) & (self._back | ~self._same_game)).sum())

    @cached_property
    def setbacks(self) -> Array:
        """Its falls that were no reset."""
        return -self._steps[(self._steps < 0) & self._same_game & ~self._back]

    @cached_property
    def refills(self) -> int:
        """How often it went back up to about its most."""
        return int(((self._steps > 0) & (self.values[1:] >= 0.75 * self.most)).sum())

    def is_clock(self, way: int) -> bool:
        """Whether it moves that way (1 or −1) at an even pace, whatever happens."""
        moves = np.flatnonzero(self._steps != 0)
        onward = (self._steps[moves] * way > 0) & self._same_game[moves]
        pairs = onward[1:] & onward[:-1]
        if pairs.sum() < 8:
            return False
        pace = (np.diff(self._seconds[moves + 1]) / np.abs(self._steps[moves[1:]]))[pairs]
        # Frames come at their own pace, so several moves are timed together.
        pace = np.convolve(pace, np.ones(4) / 4, "valid")
        return bool((np.abs(pace / max(1e-9, np.median(pace)) - 1) < 0.25).mean() > 0.75)
