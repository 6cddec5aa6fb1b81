"""The play that numbers are looked for in."""

import numpy as np

from playglass.compiled import Array
from playglass.vision.frames import resized

_MOST_BYTES, _MOST_FRAMES = 400 * 2**20, 2000
FINDING_SHARE = 0.7
"""This much of the play serves to find numbers, and the rest to check them."""


class Film:
    """Evenly spaced frames. When it is full, every other one is let go."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.frames: list[Array] = []
        self.titles: list[str] = []
        self.seconds: list[float] = []
        self.games: list[int] = []
        """These three have an entry for every frame that was given, kept or not."""
        self.stride = 1
        self._room = int(np.clip(_MOST_BYTES // (4 * size[0] * size[1]), 40, _MOST_FRAMES))

    def add(self, frame: Array, title: str, seconds: float, game: int) -> None:
        if len(self.titles) % self.stride == 0:
            self.frames.append(resized(frame, *self.size).copy())
        self.titles.append(title)
        self.seconds.append(seconds)
        self.games.append(game)
        if len(self.frames) > self._room:
            self.frames, self.stride = self.frames[::2], 2 * self.stride

    @property
    def finding(self) -> int:
        """How many of the kept frames serve to find numbers."""
        return max(1, round(FINDING_SHARE * len(self.frames)))

    def spread(self, count: int) -> list[int]:
        """Return that many of those, evenly spaced."""
        return sorted({int((i + 0.5) * self.finding / count) for i in range(count)})

    def at_every_frame(self, values: Array) -> Array:
        """Spread one value for each kept frame over all frames, with NaN between."""
        spread = np.full(len(self.titles), np.nan)
        spread[:: self.stride] = values
        return spread
