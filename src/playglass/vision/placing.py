"""Tell a number from the other ink in its region, by where and beside what it stood before."""

from collections.abc import Sequence

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.vision.glyphs import pieces_of
from playglass.vision.lines import Span, columns_of, groups_of, line_at, rows_of, within
from playglass.vision.samples import Sample

_LABEL_WRONG = 0.3
_WORD, _WORD_WRONG, _MOST_WORDS = 4, 0.2, 4  # heights of a word that are kept; a share of its ink


class Placing:
    def __init__(self, samples: Sequence[Sample], height: int, glyph_width: int) -> None:
        self.height, self.glyph_width = height, glyph_width
        spans = [columns_of(sample.number) for sample in samples]
        self._columns = min(start for start, _ in spans), max(stop for _, stop in spans)
        self._top = rows_of(samples[-1].number)[0]
        self._before, self._behind, reach = list[Array](), list[Array](), _WORD * height
        for sample, (start, stop) in zip(samples, spans, strict=True):
            assert sample.beside is not None
            if (left := within(sample.beside, (0, start))).any():
                end = columns_of(left)[1]
                _keep_word(self._before, within(left, (end - reach, end)))
            if (right := within(sample.beside, (stop, 2**31))).any():
                end = columns_of(right)[0]
                _keep_word(self._behind, within(right, (end, end + reach)))

    def rows(self, mask: Array) -> Span:
        """Return the rows that hold the most ink, with the least just above and below."""
        ink, height = mask[:, slice(*self._columns)].sum(axis=1, dtype=int), self.height
        tops = np.arange(max(1, len(mask) - height + 1))
        padded = np.pad(ink, (1, height + 1))
        inside = np.convolve(ink, np.ones(height, int), "valid")[: len(tops)]
        fit = inside - 2 * (padded[tops] + padded[tops + height + 1])
        top = int((fit - 0.05 * inside.max() * (np.abs(tops - self._top) > 1)).argmax())
        return top, top + height

    def overlap(self, columns: Span) -> int:
        return min(columns[1], self._columns[1]) - max(columns[0], self._columns[0])

    def number_in(self, mask: Array) -> Array:
        """Return the mask with all ink cleared but the number's."""
        rows = self.rows(mask)
        before = _find_word(self._before, mask)
        line = line_at(within(mask, (before[1], 2**31)) if before else mask, rows)
        if behind := _find_word(self._behind, within(mask, (before[1] if before else 0, 2**31))):
            line = within(line, (0, behind[0]))
        groups = groups_of(line[slice(*rows)], self.glyph_width)
        groups = [group for group in groups if self.overlap(group) > 0] or groups[: bool(before)]
        if not groups:
            return np.zeros_like(mask)
        return number_at(line, rows, max(groups, key=self.overlap))


def number_at(line: Array, rows: Span, columns: Span, limits: Span = (0, 2**31)) -> Array:
    """Return the ink of these columns, with a sign or a part of a glyph that is next to it."""
    (start, stop), height = columns, rows[1] - rows[0]
    line = within(line, limits)
    for left, right in pieces_of(line):
        if right > columns[0] - 0.6 * height and left < columns[1] + 0.6 * height:
            piece = line[:, left:right]
            high = np.count_nonzero(piece.any(axis=1))
            if (
                left < start and right - left >= 1.3 * high + 1
            ) or piece.sum() > height**2 / 10 + 2:
                start, stop = min(start, left), max(stop, right)
    return within(line, (start, stop))


def after_label(label: Array, mask: Array) -> Span | None:
    """Return the columns after a label, up to the first gap as wide as the label is high."""
    if len(label) > len(mask) or label.shape[1] > mask.shape[1]:
        return None
    wrong, _, (x, _), _ = cv2.minMaxLoc(cv2.matchTemplate(mask, label, cv2.TM_SQDIFF))
    start = x + label.shape[1]
    inked, gap = np.flatnonzero(mask[:, start:].any(axis=0)), int(label.any(axis=1).sum())
    ends = inked[np.diff(inked, append=2**31) > gap]
    return (
        (start, start + ends[0] + gap)
        if wrong <= _LABEL_WRONG * label.sum() and len(ends)
        else None
    )


def _keep_word(words: list[Array], mask: Array) -> None:
    word = np.pad(mask[slice(*rows_of(mask)), slice(*columns_of(mask))], 1)
    if word.sum() >= 8 and not _find_word(words, mask):
        words[:] = [*words, word][-_MOST_WORDS:]


def _find_word(words: list[Array], mask: Array) -> Span | None:
    """Return the columns of the word that fits best, if it fits well."""
    best, found, padded = _WORD_WRONG, None, np.pad(mask, 1) if words else mask
    for word in words:
        wrong, _, (x, _), _ = cv2.minMaxLoc(cv2.matchTemplate(padded, word, cv2.TM_SQDIFF))
        # A word of one glyph, such as $, is close to some digit.
        share = wrong / word.sum() * (1 if word.shape[1] > 1.5 * len(word) else 3)
        if share < best:
            best, found = share, (x, x + word.shape[1] - 2)
    return found
