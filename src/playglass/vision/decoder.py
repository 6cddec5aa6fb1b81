"""Turn ink into text with a font that samples teach. What was not taught is no other number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.vision.fitting import Fit, Font, Placed
from playglass.vision.glyphs import learn_glyphs
from playglass.vision.marks import Line, is_slash, mark_of
from playglass.vision.numbers import Unreadable
from playglass.vision.panel import COVERED, EMPTY, INK

MAX_DIGITS = 15
# Shares of a glyph's ink. With all ten digits taught, the right one outdoes the others. While some
# are not, only a near-exact match tells a 3 from an 8.
_MOST_WRONG, _LEAST_SEEN, _STRAY, _MISFIT, _MISFIT_UNTAUGHT = 0.3, 0.5, 0.35, 0.22, 0.04
_SPACE = 1.27  # two digits that are this many times the usual distance apart have a space between
_SQUARE = np.ones((3, 3), np.uint8)


def digits_of(text: str) -> str:
    return re.sub("[^0-9]", "", text)


class Decoder:
    def __init__(self, samples: Sequence[tuple[str, Array]], sees_cover: bool) -> None:
        """Learn from (name, mask). If it `sees_cover`, cells will say what is covered."""
        self._sees_cover = sees_cover
        self.glyphs, self._slant = learn_glyphs([(digits_of(n), mask) for n, mask in samples])
        self._font = Font(self.glyphs)
        self.digits = {glyph.digit for glyph in self.glyphs}
        self._pitch = self._spaced = np.inf
        self._pitches, self._ornament = list[float](), ""
        self.sample_texts = [self._decode(mask.tobytes(), mask.shape) for _, mask in samples]
        self.misread = [
            index
            for index, ((name, _), text) in enumerate(zip(samples, self.sample_texts, strict=True))
            if not isinstance(text, str) or digits_of(text) != digits_of(name)
        ]
        """The samples that the font does not read as they are named."""
        if self.glyphs and not self.misread:
            self._learn_layout([name for name, _ in samples])
        self._remembered = lru_cache(256)(self._decode)  # a number changes far less than a frame

    def read(self, cells: Array, exact: bool = False) -> str:
        """Return the digits and marks as text, which is empty if there is no ink."""
        if isinstance(text := self._remembered(cells.tobytes(), cells.shape, exact), Unreadable):
            raise Unreadable(*text.args)
        return text

    def _learn_layout(self, names: list[str]) -> None:
        """Note how far apart digits usually are, and a mark that belongs to the number's label."""
        widest = float(self._font.shapes["width"].max())
        pitches = self._pitches or [1.5 * widest]
        # A narrow 1 would make a font whose digits differ in width seem closer set than it is.
        self._pitch = max(widest, float(np.median(pitches)))
        self._spaced = max(_SPACE * self._pitch, max(pitches) + 1.5)
        leads = {str(text)[0] for text in self.sample_texts}
        if len(leads) == 1 and len(names) > 1 and all(name[0].isdigit() for name in names):
            self._ornament = leads.pop().strip("0123456789")

    def _decode(self, data: bytes, shape: tuple[int, ...], exact: bool = False) -> str | Unreadable:
        """The fault is returned, so that the cache keeps it too."""
        cells, shapes = np.frombuffer(data, np.uint8).reshape(shape), self._font.shapes
        if not (cells == INK).any():
            return Unreadable("something covers it") if cells.any() else ""
        if not len(shapes):
            return self._misfit()
        room = 2 * int(max(shapes["right"].max(), shapes["height"].max()) + 1)
        cells = np.pad(cells, ((2, 2), (room, room)))
        try:
            return self._text(cells, Fit(self._font, cells), exact)
        except Unreadable as fault:
            return fault.with_traceback(None)

    def _text(self, cells: Array, fit: Fit, exact: bool) -> str:
        placed = [glyph for glyph in fit.placed if self._is_sure(cells, fit, glyph)]
        if not 0 < len(placed) <= MAX_DIGITS:
            raise self._misfit()
        top, height = np.median([(glyph.top, glyph.height) for glyph in placed], axis=0)
        stroke = max(1, np.mean([len(glyph.pixels[0]) for glyph in placed]) / height / 2.5)
        line = Line(top, height, float(np.median(self._font.shapes["width"])), stroke)
        left = cells.copy()
        for glyph in placed:
            left[glyph.pixels] = np.where(left[glyph.pixels] == INK, EMPTY, left[glyph.pixels])
        if self._may_hide_digit(left, placed, fit):
            raise Unreadable("something covers it")
        centres = [glyph.x + glyph.width / 2 for glyph in placed]
        pitches = [np.inf, *np.diff(centres).tolist(), np.inf]
        text = ""
        for gap, pixels in enumerate(self._leftovers(cells, left, placed, line, exact)):
            mark = self._mark(pixels, gap, placed, line, pitches[gap])
            if mark and (left[:, pixels[2]] == COVERED).any():
                raise Unreadable("something covers it")
            if not mark and 0 < gap < len(placed):
                mark = " " * bool(pitches[gap] > self._spaced)
                self._pitches += [pitches[gap]] * (self._pitch == np.inf)
            text += mark + (str(placed[gap].digit) if gap < len(placed) else "")
        if (text := text.removeprefix(self._ornament))[0] in ".,":
            raise Unreadable("a dot stands before it")
        return text

    def _misfit(self) -> Unreadable:
        if untaught := sorted(set(range(10)) - self.digits):
            digits = ", ".join(map(str, untaught))
            return Unreadable(f"it shows a shape that was not taught. No sample has {digits}")
        return Unreadable("it shows ink that is no digit and no known mark")

    def _is_sure(self, cells: Array, fit: Fit, glyph: Placed) -> bool:
        """Whether a glyph fits well, and the ink is clearly worse explained without that digit."""
        under, (y, x) = cells[glyph.pixels], glyph.pixels
        inked, wrong = under == INK, np.count_nonzero(under == EMPTY)
        most_wrong = _MISFIT if self._sees_cover else _MOST_WRONG
        if wrong > max(1, most_wrong * len(under)) or inked.sum() < _LEAST_SEEN * len(under):
            return False
        if wrong > 0.1 * len(under) and is_slash(x[inked] + self._slant * y[inked], y[inked]):
            return False
        return fit.margin(glyph) >= max(0.9, float(wrong))

    def _leftovers(
        self, cells: Array, left: Array, placed: list[Placed], line: Line, exact: bool
    ) -> list[Array]:
        """Return the upright x, the y and the column of the ink before each digit and after all.

        Ink that clings to a digit counts against that digit instead.
        """
        laid = np.zeros(cells.shape, np.uint8)
        for number, glyph in enumerate(placed, 1):
            laid[glyph.pixels] = number
        beside, centres = cv2.dilate(laid, _SQUARE), [g.x + (g.width - 1) / 2 for g in placed]
        count, pieces = cv2.connectedComponents((left == INK).astype(np.uint8))
        gaps, extra = [np.zeros((3, 0), int)] * (len(placed) + 1), np.zeros(len(placed))
        for piece in range(1, count):
            y, column = np.nonzero(pieces == piece)
            x = column - np.round((line.top + line.height - 1 - y) * self._slant).astype(int)
            owner, touching = int(np.abs(centres - x.mean()).argmin()), beside[y, column] > 0
            inside = abs(centres[owner] - x.mean()) < placed[owner].width / 2
            # While a digit is untaught, a seeming mark may be the rest of it, as of a 7 on a 1.
            if touching.all() or (touching.any() and (inside or len(self.digits) < 10)):
                extra[owner] += len(x)
            elif y.max() >= line.top - 1 and y.min() <= line.top + line.height:
                gap = int(np.searchsorted(centres, x.mean()))
                gaps[gap] = np.hstack([gaps[gap], [x, y, column]])
            elif len(x) > _STRAY * self._font.least_ink:
                raise self._misfit()
        for glyph, more in zip(placed, extra, strict=True):
            under = cells[glyph.pixels]
            if exact or (len(self.digits) < 10 and self._pitch < np.inf):
                misfit = more + np.count_nonzero(under != INK) > _MISFIT_UNTAUGHT * len(under)
            else:  # over a busy background, what covers a digit only seems to take ink away
                lacking = np.count_nonzero(under == EMPTY) * (more > 0 or self._sees_cover)
                misfit = more + lacking > max(1, _MISFIT * len(under))
            if misfit:
                raise self._misfit()
        return gaps

    def _mark(self, pixels: Array, gap: int, placed: list[Placed], line: Line, pitch: float) -> str:
        """Name the ink before digit `gap`. A speck is no mark."""
        if not pixels.size:
            return ""
        mark, small = (
            mark_of(pixels[0], pixels[1], line),
            pixels.shape[1] <= _STRAY * self._font.least_ink,
        )
        if gap == 0 and mark:
            apart = (placed[0].x - pixels[0].max()) / line.digit_width
            if (mark in "-+" and apart < 1.5) or (mark in ".," and apart < 0.6):
                return mark
            small |= mark == ":"  # the end of a label
        elif mark and gap < len(placed):
            if pitch < 0.9 * self._pitch < np.inf:
                raise Unreadable("there is a speck between its digits")
            return mark.replace("-", "/")
        if small or mark == "":
            return ""
        raise self._misfit()

    def _may_hide_digit(self, left: Array, placed: list[Placed], fit: Fit) -> bool:
        """Whether a cover could hide a digit, or split one in two."""
        widths, covered = self._font.shapes["width"], (left == COVERED).any(axis=0)
        width = int(np.median(widths))
        for a, b in pairwise(placed):
            apart = b.x - a.x + (b.width - a.width) / 2
            if apart < width and covered[a.x : b.x + b.width].any():
                return True
        starts, ends = [g.x for g in placed], [g.x + g.width for g in placed]
        gaps = zip([starts[0] - 2 * width, *ends], [*starts, ends[-1] + 2 * width], strict=True)
        return any(
            covered[max(0, start) : stop].any()
            and (fits[max(0, start) : stop - own + 1] > -0.5).any()
            for start, stop in gaps
            for fits, own in zip(fit.gains, widths, strict=True)
        )
