"""Lay learned glyphs over ink, side by side, so that they explain as much of it as they can."""

from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, inline, kernel, record
from playglass.vision.glyphs import Glyph
from playglass.vision.panel import EMPTY, INK

SHAPE = record(digit="i4", first="i4", last="i4", width="i4", height="i4", left="i4", right="i4")
"""A glyph's pixels, its upright width, and how far it leans out to either side."""


class Placed(NamedTuple):
    shape: int
    digit: int
    x: int
    top: int
    width: int
    height: int
    pixels: tuple[Array, Array]
    """The lines and the columns that it lies on."""


class Font:
    def __init__(self, glyphs: list[Glyph]) -> None:
        ends = np.cumsum([0] + [len(each.x) for each in glyphs])
        rows = [
            (g.digit, ends[i], ends[i + 1], *g.upright.shape[::-1], g.x.min(), g.x.max())
            for i, g in enumerate(glyphs)
        ]
        self.shapes = np.array(rows, SHAPE)
        self.pixels = np.array([each for g in glyphs for each in zip(g.x, g.y, strict=True)], int)
        self.least_ink = min((len(each.x) for each in glyphs), default=1)


class Fit:
    """The best row of a font's glyphs over some cells, which have room round their ink."""

    def __init__(self, font: Font, cells: Array) -> None:
        self._shapes = shapes = font.shapes
        self.gains = np.full((len(shapes), cells.shape[1]), -1e9)
        """For each shape and column, the ink that it covers less the ink that it lacks."""
        tops = np.zeros(self.gains.shape, np.int64)
        _fit_shapes(cells, shapes, font.pixels, self.gains, tops)
        self._total, row = self._best_row(self.gains)
        self.placed = []
        for index, x in row:
            digit, first, last, width, height = shapes[index].tolist()[:5]
            own, top = font.pixels[first:last], int(tops[index, x])
            at = own[:, 1] + top, own[:, 0] + x
            self.placed.append(Placed(index, digit, x, top, width, height, at))

    def margin(self, glyph: Placed) -> float:
        """Return how much worse the ink is explained without that digit there."""
        without, reach = self.gains.copy(), 1 + glyph.width // 4
        without[self._shapes["digit"] == glyph.digit, glyph.x - reach : glyph.x + reach + 1] = 0
        return self._total - self._best_row(without)[0]

    def _best_row(self, gains: Array) -> tuple[float, list[tuple[int, int]]]:
        """Return the greatest sum of gains of shapes side by side, and each (shape, column)."""
        room = gains.shape[1] + self._shapes["width"].max() + 1
        totals, choices = np.zeros(room), np.full((room, 2), -1)
        _choose_shapes(gains, self._shapes, totals, choices)
        placed, x = [], 0
        while x < gains.shape[1]:
            index, step = choices[x].tolist()
            placed += [(index, x)] * (index >= 0)
            x += max(1, step)
        return totals[0], placed


@kernel
def _fit_shapes(cells: Array, shapes: Array, pixels: Array, gains: Array, tops: Array) -> None:
    """For each shape and column, find the height at which it has the most ink less misses."""
    for s in range(len(shapes)):
        shape = shapes[s]
        own = pixels[shape.first : shape.last]
        for x in range(max(0, -shape.left), cells.shape[1] - shape.right):
            for y in range(cells.shape[0] - shape.height + 1):
                gain = _gain(cells, own, x, y)
                if gain > gains[s, x]:
                    gains[s, x], tops[s, x] = gain, y


@inline
def _gain(cells: Array, pixels: Array, x: int, y: int) -> float:
    ink = wrong = 0
    for i in range(len(pixels)):
        cell = cells[np.uintp(y + pixels[i, 1]), np.uintp(x + pixels[i, 0])]
        ink += cell == INK
        wrong += cell == EMPTY
        if 2 * wrong > len(pixels):
            return -1e9
    return ink - wrong - 1e-4 * len(pixels)


@kernel
def _choose_shapes(gains: Array, shapes: Array, totals: Array, choices: Array) -> None:
    """From right to left, note the best shape to begin at each column, and how far it reaches."""
    for x in range(gains.shape[1] - 1, -1, -1):
        totals[x] = totals[x + 1]
        for s in range(len(shapes)):
            # Neighbours may share a column, at a price that is about the ink counted twice.
            for shared in range(2 if gains[s, x] > 0 else 0):
                step = max(1, shapes[s].width - shared)
                total = gains[s, x] - (shapes[s].height / 2 if shared else 0.5) + totals[x + step]
                if total > totals[x]:
                    totals[x], choices[x, 0], choices[x, 1] = total, s, step
