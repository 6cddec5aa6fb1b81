"""All that is known of one number's looks, and how more is learned. Each lesson makes a new one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.readings import MAX_SAMPLES
from playglass.vision.decoder import Decoder, digits_of
from playglass.vision.glyphs import MAX_SHAPES, cut_apart
from playglass.vision.inks import Ink, ink_of, likely_inks
from playglass.vision.lines import (
    Span,
    columns_of,
    fits,
    groups_of,
    line_at,
    main_rows,
    rows_of,
    tall_pieces,
    within,
)
from playglass.vision.numbers import Unreadable
from playglass.vision.panel import COVERED, INK, Panel
from playglass.vision.placing import Placing, after_label, number_at
from playglass.vision.samples import Sample
from playglass.vision.teacher import Token, find_numbers, namings

AnyInk: TypeAlias = Callable[[Array], Array] | Ink
"""From a crop to its mask."""

MOST_SHAPES = 10 * MAX_SHAPES
_CONTESTED_SIGHTINGS, _MOST_TRIED, _SAME = 4, 3, 0.1
_LABEL = re.compile(r"[A-Za-z].*[A-Za-z]|[$x#%:]")


class Lessons:
    def __init__(
        self,
        samples: Sequence[Sample],
        colour: AnyInk | None,
        label: Array | None = None,
        columns: Span = (0, 2**31),
    ) -> None:
        """`label` is the mask of what the number follows, and `columns` about where it stands."""
        self.samples, self._colour, self._label = list(samples), colour, label
        self.alone = label is not None or any(sample.beside is None for sample in samples)
        """Whether all the ink in its region, or after its label, is taken for the number."""
        self._columns = columns if self.alone or not samples else _round_about(samples[-1])
        self.inks = [colour] if colour else _inks_of(samples)
        self._panel = self._learn_panel()
        self.decoder = Decoder([(s.name, s.number) for s in samples], self._panel is not None)
        self._placing = None
        if not self.alone and (shapes := [g.upright.shape for g in self.decoder.glyphs]):
            heights, widths = zip(*shapes, strict=True)
            self._placing = Placing(samples, int(np.median(heights)), max(widths))
        self._isolated = lru_cache(256)(self._isolate)

    def read(self, crop: Array, ink: AnyInk) -> str:
        cells = self._cells(crop, ink)
        try:
            return self.decoder.read(cells)
        except Unreadable:
            number = (cells == INK).astype(np.uint8)
            if self.alone or not (number.any() and _shows_through(number, cells == COVERED)):
                raise
            return self.decoder.read(number, exact=True)  # whole glyphs must lie on top of it

    def _cells(self, crop: Array, ink: AnyInk) -> Array:
        """Return what the decoder is to read: the number's ink, and what may cover it."""
        mask = ink(crop)
        span = (0, None) if self._label is None else after_label(self._label, mask)
        if span is None:
            raise Unreadable("no number follows its label")
        cells = self._isolated(mask.tobytes(), mask.shape).copy()
        if self._placing and cells.any():  # the decoder's work grows with the width
            (start, stop), room = columns_of(cells), self._placing.glyph_width * 3 // 2
            span = max(0, start - room), stop + room
        if self._panel is not None and ink == self.inks[0]:
            self._panel.mark_covered(crop, mask)
            covered = mask == COVERED
            if not (self._placing and cells.any()) or _may_hide(
                cells, covered, self._placing.glyph_width
            ):
                cells[covered] = COVERED
        return cells[:, slice(*span)]

    def shows(self, mask: Array) -> bool:
        """Whether ink of about the number's height stands where the number should."""
        number = self._isolated(mask.tobytes(), mask.shape)
        if not (self._placing and number.any()):
            return bool(number.any())
        return bool(0.7 < np.ptp(rows_of(number)) / self._placing.height < 1.6)

    def other_inks(self, crop: Array) -> dict[AnyInk, Array]:
        """Return what else the number may be written in, with the masks."""
        masks = {} if self._colour else likely_inks(crop, self._columns)
        return {ink: mask for ink, mask in masks.items() if self.shows(mask)}

    def forgotten(self) -> "Lessons":
        return Lessons([], self._colour, self._label)

    def after_study(
        self, crop: Array, inks: dict[AnyInk, Array], sightings: Counter[bytes], least: int
    ) -> "Lessons | None":
        """Return lessons that read this crop too. Its new shapes must have `least` sightings."""
        if len(self.samples) >= MAX_SAMPLES or len(self.decoder.glyphs) >= MOST_SHAPES:
            return None
        counted: set[bytes] = set()
        inks = {ink: mask for ink, mask in inks.items() if not self._is_touched(crop, ink, mask)}
        for guess, number, beside in self.locate(crop, inks):
            for naming in namings(number, guess, self.decoder.glyphs):
                shapes = {shape.tobytes() + bytes(len(shape)) for shape in naming.new_shapes}
                sightings.update(shapes - counted)
                counted |= shapes
                needed = _CONTESTED_SIGHTINGS if naming.contested else least
                if any(sightings[shape] < needed for shape in shapes):
                    return None
                if better := self.with_sample(Sample(naming.digits, crop, number, beside)):
                    return better
        return None

    def with_sample(self, sample: Sample) -> "Lessons | None":
        """Return the lessons with one more sample, if all are then read as they are named."""
        better = Lessons([*self.samples, sample], self._colour, self._label)
        if better.decoder.misread:
            return None
        return better if any(better._reads(sample, ink) for ink in better.inks) else None

    def locate(self, crop: Array, inks: dict[AnyInk, Array]) -> list[tuple[str, Array, Array]]:
        """Return (guess of the digits, number, words beside it), the likeliest first."""
        found: list[tuple[Token, Array, Array]] = []
        for mask in inks.values():
            if self._label is not None:
                mask = within(mask, after_label(self._label, mask) or (0, 0))
            isolated = self._placing and self._number_in(self._placing.number_in(mask), whole=True)
            # Of two inks that show the same, the narrower lets in fewer sprites.
            if (each := isolated or self._number_in(mask, self.alone)) and all(
                (each[1] ^ number).sum() > _SAME * number.sum() for _, number, _ in found
            ):
                found.append(each)
        votes = Counter(token.digits for token, *_ in found)
        found.sort(key=lambda each: -_merit(each[0], each[1], crop) - (votes[each[0].digits] > 1))
        return [
            (token.digits, number, beside)
            for token, number, beside in found[:_MOST_TRIED]
            if len(token.digits) >= len(found[0][0].digits) - 1
        ]

    def _number_in(self, mask: Array, whole: bool) -> tuple[Token, Array, Array] | None:
        """Return a number with its mask and its words'. If `whole`, there must be no other ink."""
        placing = self._placing
        if not mask.any() or not (rows := placing.rows(mask) if placing else main_rows(mask)):
            return None
        line = line_at(mask, rows)
        band = line[slice(*rows)]
        if placing and not any(fits(line[:, slice(*piece)], rows) for piece in tall_pieces(band)):
            return None
        tokens = find_numbers(band, placing.glyph_width if placing else 0)
        if whole and (len(tokens) != 1 or tokens[0].before or tokens[0].behind):
            return None
        if token := tokens[0] if whole else self._choose(line, tokens):
            number = number_at(line, rows, token.columns, _limits(token))
            beside = within(line, (token.label_start, token.group[1])) & (1 - number)
            return (token, number, beside) if number.any() else None
        return None

    def _choose(self, line: Array, tokens: list[Token]) -> Token | None:
        if (placing := self._placing) is None:
            start, stop = np.clip(self._columns, 0, line.shape[1])
            middle = (start + stop) / 2
            near = [
                token for token in tokens if token.columns[0] < stop and token.columns[1] > start
            ]
            return min(
                near, key=lambda t: max(t.columns[0] - middle, middle - t.columns[1]), default=None
            )
        known = np.flatnonzero(placing.number_in(line).any(axis=0))
        for token in sorted(tokens, key=lambda token: -placing.overlap(token.columns)):
            here = len(known) and token.columns[0] <= known[0] < token.columns[1]
            if (here or placing.overlap(token.columns) > 0) and self._has_fair_company(line, token):
                return token
        return None

    def _has_fair_company(self, mask: Array, token: Token) -> bool:
        """What stands close by must be a word or a fixture. Otherwise it may be a spoilt digit."""
        first = self.samples[0]
        fixed = self.inks[0](first.crop) > first.number
        sides = (token.group[0], token.columns[0]), (token.columns[1], token.group[1])
        return all(
            _LABEL.search(text)
            or (within(mask, side) > fixed).sum() <= 0.1 * within(mask, side).sum()
            for side, text in zip(sides, (token.before, token.behind), strict=True)
        )

    def _learn_panel(self) -> Panel | None:
        masks = [(sample, self.inks[0](sample.crop)) for sample in self.samples]
        own = [(s, mask) for s, mask in masks if (s.number & mask).sum() > s.number.sum() / 2]
        return Panel.learn([s.crop for s, _ in own], [mask for _, mask in own]) if own else None

    def _is_touched(self, crop: Array, ink: AnyInk, mask: Array) -> bool:
        """Whether something strange lies against the number, so its glyphs may not be whole."""
        if self._panel is None or ink != self.inks[0]:
            return False
        near = cv2.dilate(self._isolated(mask.tobytes(), mask.shape), np.ones((3, 3), np.uint8))
        return bool(np.count_nonzero(near & self._panel.strangers(crop, mask)) > 1)

    def _reads(self, sample: Sample, ink: AnyInk) -> bool:
        try:
            return digits_of(self.read(sample.crop, ink)) == sample.name
        except Unreadable:
            return False

    def _isolate(self, data: bytes, shape: tuple[int, ...]) -> Array:
        mask = np.frombuffer(data, np.uint8).reshape(shape)
        return self._placing.number_in(mask) if self._placing else mask


def first_sample(crop: Array, columns: Span) -> Sample | None:
    """Return the number that stands in about these columns, if one can be made out."""
    blank = Lessons([], None, columns=columns)
    lessons = blank.after_study(crop, blank.other_inks(crop), Counter(), 1)
    return lessons.samples[0] if lessons else None


def sample_in_place(name: str, crop: Array, ink: Array, x: int, y: int) -> Sample:
    """Make a sample of a number whose mask is known, with whatever stands beside it in its line."""
    number, rows = np.zeros(crop.shape[:2], np.uint8), (y, y + len(ink))
    number[slice(*rows), x : x + ink.shape[1]] = ink
    line = line_at(_inks_of([Sample(name, crop, number)])[0](crop), rows)
    groups = groups_of(line[slice(*rows)], ink.shape[1] // len(name))
    own = [group for group in groups if group[0] < x + ink.shape[1] and group[1] > x] or [(x, x)]
    start, stop = own[0][0], own[-1][1]
    for earlier in [group for group in groups if group[1] <= start][-1:] if start >= x - 1 else ():
        if np.ptp(earlier) > 2 * len(ink) and not find_numbers(within(line, earlier)[slice(*rows)]):
            start = earlier[0]
    return Sample(
        name, crop, number, within(line, (start, x)) | within(line, (x + ink.shape[1], stop))
    )


def _merit(token: Token, number: Array, crop: Array) -> float:
    """Writing is legible and in whole glyphs, and stands out more than its shadow does."""
    whole = len(cut_apart(number, None, [])) == len(token.digits)
    paper = np.median(crop[:, slice(*columns_of(number)), :3], axis=(0, 1))
    contrast = np.abs(paper - crop[number > 0, :3].mean(axis=0)).max() / 255
    return float(2 * token.confidence + whole + min(4, len(token.digits)) / 2 + 2 * contrast)


def _may_hide(number: Array, covered: Array, width: int) -> bool:
    """Whether what is there in another colour could lie over some of the number."""
    rows, (start, stop) = slice(*rows_of(number)), columns_of(number)
    ink, other = number[rows], covered[rows]
    edges = [(max(0, start - width - 1), start), (stop, stop + width + 1)]
    gaps = [(a[1], b[0]) for a, b in pairwise(tall_pieces(ink)) if b[0] - a[1] >= width]
    return _shows_through(number, covered) or any(
        other[:, a:b].sum() > 0.5 * len(ink) * (b - a) for a, b in edges + gaps
    )


def _shows_through(number: Array, covered: Array) -> bool:
    """Whether another colour is seen in the gaps of some glyph."""
    rows = slice(*rows_of(number))
    return any(
        covered[rows, a:b].sum() > max(2, 0.2 * (number[rows, a:b] == 0).sum())
        for a, b in tall_pieces(number[rows])
    )


def _round_about(sample: Sample) -> Span:
    (start, stop), height = columns_of(sample.number), np.ptp(rows_of(sample.number))
    return start - height, stop + height


def _inks_of(samples: Sequence[Sample]) -> list[AnyInk]:
    """Return the inks that give the samples' masks."""
    inks: list[AnyInk] = []
    for sample in samples:
        box = slice(*rows_of(sample.number)), slice(*columns_of(sample.number))
        if not any((ink(sample.crop) == sample.number)[box].all() for ink in inks):
            masks = likely_inks(sample.crop, _round_about(sample))
            own = ink_of(sample.crop[sample.number > 0])
            masks[own] = own(sample.crop)
            wrong = {ink: mask ^ sample.number for ink, mask in masks.items()}
            near = box[0], slice(max(0, _round_about(sample)[0]), _round_about(sample)[1])
            inks.append(
                min(wrong, key=lambda ink: (wrong[ink][box].sum(), wrong[ink][near].sum() > 0))
            )
    return list(dict.fromkeys(inks))


def _limits(token: Token) -> Span:
    """The words beside a number are no part of it."""
    (start, stop), (left, right) = token.columns, token.group
    return start if left < start else 0, stop if stop < right else 2**31
