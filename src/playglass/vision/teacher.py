"""Ask the text recogniser where the numbers in a line of ink are, and what their glyphs mean.

It often misreads a line in a game's font, but seldom a glyph that is drawn again in ordinary
proportions, three times over. So the line only says where to cut, and each glyph is asked apart.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.vision.decoder import MAX_DIGITS, digits_of
from playglass.vision.glyphs import Glyph, cut_apart, pieces_of, unlike
from playglass.vision.lines import Span, groups_of, tall_pieces
from playglass.vision.recogniser import ALPHABET, HEIGHT, probabilities, recognise

_LIKE = ("OoDQU", "lI|i", "Zz", "", "", "Ss", "bG", "", "B", "gq")
_AS_DIGITS = {ord(letter): str(digit) for digit, letters in enumerate(_LIKE) for letter in letters}
_COUNTS_AS = np.array(
    [[(c == str(d)) + 0.5 * (c in _LIKE[d]) for d in range(10)] for c in ALPHABET]
)
_DIGIT = f"[0-9{''.join(_LIKE)}]"
_NUMBER = re.compile(
    rf"(?:(?<![A-Za-z]){_DIGIT}+(?![A-Za-z])|[0-9][0-9Oo]*)(?:[.,:'/]?{_DIGIT}+(?![A-Za-z]))*"
)
_VIEWS = (0.6, 32, 1.0), (0.8, 32, 1.5), (0.5, 36, 2.0)  # width over height, height, blur
_LEAST_CHANCE, _SURE, _CERTAIN, _ALIKE = 0.25, 0.75, 0.95, 0.35
_WIDEST_LINE, _BROADEST = 40, 2.2  # a line and a glyph, times their height


class Token(NamedTuple):
    """What seems to be a number in a line."""

    columns: Span
    digits: str
    before: str
    """The text to its left, back to the number before it."""
    behind: str
    confidence: float
    group: Span
    """Its columns with those of what stands close to it."""
    label_start: int
    """The first column of the word before it, however far off that is."""


def as_digits(text: str) -> str:
    """Return a text's digits, with the letters that are mistaken for them."""
    return digits_of(text.translate(_AS_DIGITS))


def find_numbers(band: Array, glyph_width: int = 0) -> list[Token]:
    """Return the numbers in a mask that is one line high, from left to right."""
    tokens, earlier, earlier_start = [], "", 0
    for left, right in groups_of(band, glyph_width):
        if right - left > _WIDEST_LINE * len(band):
            continue
        part = np.ascontiguousarray(band[:, left:right])
        text, confidence, centres = _read_group(part.tobytes(), part.shape)
        spans, done = _number_spans(text), 0
        for (first, last), onward in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
            start = _gap(part, centres, text[:first], first)[1]
            stop = _gap(part, centres, text[last:], last)[0]
            digits = as_digits(text[first:last])
            before = text[done:first].strip() or earlier * (not done)
            columns, behind, done = (
                (left + start, left + stop),
                text[last : onward[0]].strip(),
                last,
            )
            if start < stop:
                far = earlier_start if start == 0 and re.search("[A-Za-z]{2}", earlier) else left
                tokens.append(
                    Token(columns, digits, before, behind, confidence, (left, right), far)
                )
        earlier, earlier_start = "" if spans else text, left
    return tokens


def _number_spans(text: str) -> list[Span]:
    """Digits with only spaces between them are one number, and so is a group with no word."""
    if not re.search(r"[A-Za-z]{2}|[$x#%]|[A-Za-z]:|^[:;]", text.translate(_AS_DIGITS)) and (
        len(text) < 3 or len(re.findall(_DIGIT, text)) > len(re.findall("[A-Za-z]", text))
    ):
        return [(0, len(text))]
    spans: list[Span] = []
    for match in _NUMBER.finditer(text):
        joins = spans and not text[spans[-1][1] : match.start()].strip(" /")
        spans.append((spans.pop()[0] if joins else match.start(), match.end()))
    return spans


def _gap(part: Array, centres: list[float], beyond: str, index: int) -> Span:
    """Return the widest gap before character `index`; or the group's end, if that is all."""
    if not beyond.strip():
        return part.shape[1], 0
    slack = 0.15 * len(part)
    low, high = centres[index - 1] - slack, centres[index] + slack
    gaps = [
        (a, b) for a, b in pieces_of(1 - part.max(axis=0, keepdims=True)) if a < high and b > low
    ]
    middle = round((low + high) / 2)
    return max(
        gaps,
        key=lambda gap: min(gap[1], high) - max(gap[0], low) - abs(sum(gap) / 2 - middle) / 4,
        default=(middle, middle),
    )


@lru_cache(512)
def _read_group(data: bytes, shape: tuple[int, ...]) -> tuple[str, float, list[float]]:
    """Return the text, its confidence, and the column of each character's middle."""
    part = np.frombuffer(data, np.uint8).reshape(shape)
    widths = [(stop - start) / len(part) for start, stop in tall_pieces(part)] or [0]
    broad = np.median(widths) > 0.85 and max(widths) < 1.7
    across = 32 / len(part) * (0.7 / max(widths) if broad else 1)
    picture = _drawn([part], across, 32, 1.0)
    text, confidence, shares = recognise(picture)
    return text, confidence, [(share * picture.shape[1] - 8) / across for share in shares]


def _drawn(masks: list[Array], across: float, height: int, blur: float) -> Array:
    """Return masks side by side as the recogniser likes them: smooth, and black on white."""
    parts = []
    for mask in masks:
        size = max(2, round(mask.shape[1] * across)), height
        way = cv2.INTER_AREA if len(mask) > height else cv2.INTER_NEAREST_EXACT
        parts.append(np.pad(cv2.resize(mask * 255, size, interpolation=way), ((0, 0), (0, 5))))
    margin = (HEIGHT - height) // 2
    line = cv2.GaussianBlur(np.pad(np.hstack(parts), ((margin, margin), (8, 3))), (0, 0), blur)
    return cv2.cvtColor(255 - line, cv2.COLOR_GRAY2BGR)


@lru_cache(2048)
def _chances(data: bytes, shape: tuple[int, ...], widest: float) -> Array:
    """Return how likely a glyph is to be each digit. What is left is that it is none, or two."""
    glyph, total = np.frombuffer(data, np.uint8).reshape(shape), np.zeros(10)
    if (
        glyph.mean() > 0.85 and shape[1] < 0.5 * widest
    ):  # a plain stroke tells the recogniser nothing
        return np.eye(10)[1]
    for done, (aspect, height, blur) in enumerate(_VIEWS, 1):
        chances = probabilities(_drawn([glyph] * 3, height * aspect / widest, height, blur))
        best = chances.argmax(axis=1)
        starts = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
        if 2 <= len(starts := starts[best[starts] != ALPHABET.index(" ")]) <= 4:
            marked = chances[starts, 1:] / np.maximum(0.5, 1 - chances[starts, :1])
            total += marked.mean(axis=0) @ _COUNTS_AS[1:]
        if total.max() > 0.995 * done or total.sum() < 0.02 * (done - 1):
            break
    return total / done


class Naming(NamedTuple):
    digits: str
    new_shapes: list[Array]
    contested: bool
    """A new shape has the digit of a known one that it does not resemble."""


def namings(number: Array, guess: str, glyphs: list[Glyph]) -> Iterator[Naming]:
    """Yield what the digits of a mask may be, the likeliest first. `guess` is the line's text."""
    apart = cut_apart(number, None, glyphs)
    ways = [apart]
    if 0 < len(guess) <= MAX_DIGITS and len(guess) != len(apart):
        touch = max((shape.shape[1] / len(shape) for shape in apart), default=0) > 0.9
        ways.insert(0 if touch or len(guess) < len(apart) else 1, cut_apart(number, guess, glyphs))
    for shapes in ways:
        if _are_even(shapes, glyphs) and (naming := _name(shapes, glyphs)):
            yield naming


def _are_even(shapes: list[Array], glyphs: list[Glyph]) -> bool:
    heights = [len(shape) for shape in shapes + [glyph.upright for glyph in glyphs]]
    if any(shape.shape[1] > _BROADEST * len(shape) for shape in shapes):
        return False
    return 0 < len(shapes) <= MAX_DIGITS and min(heights) >= 0.75 * max(heights)


def _name(shapes: list[Array], glyphs: list[Glyph]) -> Naming | None:
    known = [(glyph.digit, mask) for glyph in glyphs for mask in (glyph.upright, glyph.drawn)]
    widest = max(0.5 * len(shapes[0]), *(s.shape[1] for s in shapes + [s for _, s in known]))
    digits, new, contested = "", list[Array](), False
    for shape in shapes:
        distances = np.full(10, np.inf)
        for digit, other in known:
            distances[digit] = min(distances[digit], unlike(other, shape))
        if distances.min() > 0:
            chances = _chances(shape.tobytes(), shape.shape, widest)
            alike = distances <= min(distances.min(), _ALIKE)
            # A font has one shape for each digit, so one that has its shape is the less likely.
            weighed = chances * np.select([np.isinf(distances), alike], [1, 0.3], 0.03)
            digit = int(weighed.argmax())
            odd = bool(np.isfinite(distances[digit]) and not alike[digit])
            least = _CERTAIN if odd else _LEAST_CHANCE
            if chances[digit] < least or weighed[digit] < _SURE * weighed.sum():
                return None
            known, new, contested = [*known, (digit, shape)], [*new, shape], contested or odd
        digits += str(digit if distances.min() > 0 else distances.argmin())
    return Naming(digits, new, contested)
