"""Read a number by laying learned glyphs over its ink. In doubt, it is unreadable."""

import math
from functools import lru_cache

import cv2
import numpy as np

from playglass.compiled import Array, inline, kernel, record
from playglass.errors import ProfileError
from playglass.profile.readings import Digits, sample_files
from playglass.vision.frames import read_image, sample_of
from playglass.vision.glyphs import Glyph, learn_glyphs
from playglass.vision.panel import COVERED, EMPTY, INK, Panel
from playglass.vision.view import Palette

SHAPE = record(digit="i4", first="i4", last="i4", width="i4", height="i4", left="i4", right="i4")
"""A glyph's pixels, its upright width, and how far it leans out to either side."""

MAX_DIGITS, MAX_SAMPLE_PIXELS = 15, 1000 * 200
_MOST_WRONG, _LEAST_SEEN, _STRAY = 0.3, 0.5, 0.35  # shares of a glyph's ink


class DigitReader:
    def __init__(self, settings: Digits, palette: Palette, size: tuple[int, int]) -> None:
        self._settings, self._palette = settings, palette
        self._label = None
        if settings.after is not None:
            self._label = self._inked(read_image(settings.after), settings.after)
        files = sample_files(settings.samples)
        crops = [sample_of(read_image(path), settings.region, size) for _, path in files]
        masks = [self._inked(crop, path) for crop, (_, path) in zip(crops, files, strict=True)]
        self._panel = Panel.learn(crops, masks)
        masks = [self._after_label(mask, found_or_whole=True) for mask in masks]
        self._take(
            learn_glyphs([(digits, mask) for (digits, _), mask in zip(files, masks, strict=True)])
        )
        self._read_cells = lru_cache(256)(self._decode)  # a number changes far less than a frame
        for (digits, path), mask in zip(files, masks, strict=True):
            if self._decode(mask.tobytes(), mask.shape) != int(digits):
                raise ProfileError(
                    f"{path} does not read as {digits} with the digits that the samples teach. "
                    "Check each file's name, and that the number alone has the colour in it."
                )

    @property
    def digits(self) -> set[int]:
        return set(self._shapes["digit"].tolist())

    def read(self, crop: Array) -> float:
        cells = self._palette.mask(crop, self._settings.colour)
        if self._panel is not None:
            self._panel.mark_covered(crop, cells)
        cells = self._after_label(cells, found_or_whole=False)
        return self._read_cells(cells.tobytes(), cells.shape)

    def _inked(self, picture: Array, path: object) -> Array:
        mask = self._palette.mask(picture, self._settings.colour)
        if not mask.any() or mask.size > MAX_SAMPLE_PIXELS:
            raise ProfileError(
                f"{path} has no pixel of the colour {self._settings.colour!r}, or is neither a "
                "crop nor a screenshot of game.size. Check the colour and the region."
            )
        return mask

    def _after_label(self, cells: Array, found_or_whole: bool) -> Array:
        """Keep what follows the label, up to the first gap that is as wide as the label is high."""
        label, ink = self._label, (cells == INK).astype(np.uint8)
        if label is None:
            return cells
        if len(label) <= len(ink) and label.shape[1] <= ink.shape[1]:
            wrong, _, (x, _), _ = cv2.minMaxLoc(cv2.matchTemplate(ink, label, cv2.TM_SQDIFF))
            if wrong <= _MOST_WRONG * label.sum():
                start = x + label.shape[1]
                inked, gap = np.flatnonzero(ink[:, start:].any(axis=0)), label.any(axis=1).sum()
                ends = inked[np.diff(inked, append=2**31) > gap]
                return cells[:, start : start + ends[0] + gap] if len(ends) else cells[:0]
        return cells if found_or_whole else cells[:0]

    def _take(self, glyphs: list[Glyph]) -> None:
        ends = np.cumsum([0] + [len(each.x) for each in glyphs])
        self._shapes = np.array(
            [
                (g.digit, ends[i], ends[i + 1], *g.upright.shape[::-1], g.x.min(), g.x.max())
                for i, g in enumerate(glyphs)
            ],
            SHAPE,
        )
        self._pixels = np.array(
            [pixel for g in glyphs for pixel in zip(g.x, g.y, strict=True)], int
        )
        self._least_ink = min((len(each.x) for each in glyphs), default=1)

    def _decode(self, data: bytes, shape: tuple[int, ...]) -> float:
        cells = np.frombuffer(data, np.uint8).reshape(shape)
        if not (len(self._shapes) and (cells == INK).any()):
            return math.nan
        shapes = self._shapes
        room = 2 * int(max(shapes["right"].max(), shapes["height"].max()) + 1)
        cells = np.pad(cells, ((2, 2), (room, room)))
        gains = np.full((len(shapes), cells.shape[1]), -1e9)
        tops = np.zeros(gains.shape, np.int64)
        _fit_shapes(cells, shapes, self._pixels, gains, tops)
        total, placed = self._best_row(gains)
        left = cells.copy()
        for index, x in placed:
            own = self._pixels[shapes["first"][index] : shapes["last"][index]]
            at = own[:, 1] + tops[index, x], own[:, 0] + x
            if not self._is_sure(cells[at], gains, total, index, x):
                return math.nan
            left[at] = np.where(left[at] == INK, EMPTY, left[at])
        if not 0 < len(placed) <= MAX_DIGITS or not self._is_whole(left, placed, gains):
            return math.nan
        return float("".join(str(shapes["digit"][index]) for index, _ in placed))

    def _is_sure(self, under: Array, gains: Array, total: float, index: int, x: int) -> bool:
        """Whether a glyph fits well, and the ink is clearly worse explained without that digit."""
        ink, wrong = np.count_nonzero(under == INK), np.count_nonzero(under == EMPTY)
        if wrong > _MOST_WRONG * len(under) or ink < _LEAST_SEEN * len(under):
            return False
        shapes, without = self._shapes, gains.copy()
        reach = 1 + shapes["width"][index] // 4
        without[shapes["digit"] == shapes["digit"][index], x - reach : x + reach + 1] = 0
        return bool(total - self._best_row(without)[0] >= max(0.9, float(wrong)))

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

    def _is_whole(self, left: Array, placed: list[tuple[int, int]], gains: Array) -> bool:
        """Whether no ink is left over, and a cover neither hides a digit nor splits one in two."""
        widths = self._shapes["width"]
        width = int(np.median(widths))
        if np.convolve((left == INK).sum(axis=0), np.ones(width)).max() > _STRAY * self._least_ink:
            return False
        covered = (left == COVERED).any(axis=0)
        starts, ends = [x for _, x in placed], [x + widths[index] for index, x in placed]
        for i in range(1, len(placed)):
            apart = (starts[i] + ends[i] - starts[i - 1] - ends[i - 1]) / 2
            if apart < width and covered[starts[i - 1] : ends[i]].any():
                return False
        gaps = zip([starts[0] - 2 * width, *ends], [*starts, ends[-1] + 2 * width], strict=True)
        return not any(
            covered[max(0, start) : stop].any()
            and (fits[max(0, start) : stop - own + 1] > -0.5).any()
            for start, stop in gaps
            for fits, own in zip(gains, widths, strict=True)
        )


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
