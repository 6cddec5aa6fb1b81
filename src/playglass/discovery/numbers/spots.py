"""Where numbers seem to stand, and the words that stand by them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.shapes import Row
from playglass.discovery.text import Box, text_boxes
from playglass.vision.recogniser import recognise
from playglass.vision.samples import TURNS
from playglass.vision.teacher import find_numbers

_TEXT_FRAMES, _MOST_ROWS, _MOST_LINES = 4, 80, 40
_PART = re.compile(
    r"(?P<word>[12]UP|(?:[^0-9]|(?<![0-9])[015](?=[A-Za-z]{2}))*[A-Za-z]{2}[^0-9]*)"
    r"|[0-9Oo](?:[.,:'/]?[0-9Oo])*"
)


class Spot(NamedTuple):
    """Some text in one frame."""

    text: str
    box: Box
    frame: int
    reads: str = "right"
    is_detected: bool = False
    """The text detector found it."""
    ink: Array | None = None
    """The number's mask, upright, once its box is exact."""


def read_spots(film: Film) -> tuple[list[Spot], list[Spot]]:
    """Return the numbers and the words that the text detector finds."""
    numbers, words, read = list[Spot](), list[Spot](), set[bytes]()
    for index in film.spread(_TEXT_FRAMES):
        picture = cv2.cvtColor(film.frames[index], cv2.COLOR_BGRA2BGR)
        for box in text_boxes(picture)[:_MOST_LINES]:
            x, y, width, height = box
            if (crop := picture[y : y + height, x : x + width]).tobytes() not in read:
                read.add(crop.tobytes())
                for is_word, spot in _parts(crop, box, index):
                    (words if is_word else numbers).append(spot)
    return numbers, words


def _parts(crop: Array, box: Box, frame: int) -> Iterator[tuple[bool, Spot]]:
    x, y, width, height = box
    ways = ("up", "down") if height > 2 * width else ("right",)
    texts = {way: recognise(np.ascontiguousarray(np.rot90(crop, TURNS[way]))) for way in ways}
    reads = max(texts, key=lambda way: texts[way].confidence)
    text, confidence, centres = texts[reads]
    length, thickness = (width, height) if reads == "right" else (height, width)
    for match in _PART.finditer(text) if confidence > 0.4 else ():
        first, last = centres[match.start()] * length, centres[match.end() - 1] * length
        start, stop = max(0, round(first - thickness / 3)), min(length, round(last + thickness / 3))
        part = {
            "right": (x + start, y, stop - start, height),
            "down": (x, y + start, width, stop - start),
            "up": (x, y + height - stop, width, stop - start),
        }[reads]
        yield (
            bool(match["word"]),
            Spot(re.sub(r"^\W+|\W+$", "", match[0]), part, frame, reads, True),
        )


def row_spots(places: list[list[Row]]) -> list[Spot]:
    """Return the numbers among rows of shapes. The detector misses lone and odd digits."""
    choices = []
    for rows in places:
        if rows := [row for row in rows if _has_strokes(row.mask) and len(row.parts) <= 12]:
            looks = list({row.mask.tobytes(): row for row in rows}.values())
            choices.append((len(looks) > 1, len({row.frame for row in rows}), looks))
    spots = []
    for *_, looks in sorted(choices, key=lambda each: each[1] + 3 * each[0], reverse=True)[
        :_MOST_ROWS
    ]:
        for row in sorted(looks, key=lambda row: -len(row.parts))[:: max(1, len(looks) - 1)]:
            x, y, _, height = row.box
            for (start, stop), digits, _, _, confidence, *_ in find_numbers(row.mask):
                if digits and confidence > 0.3:
                    spots.append(Spot(digits, (x + start, y, stop - start, height), row.frame))
    return spots


def _has_strokes(mask: Array) -> bool:
    """Every digit but 1 has a column that crosses two strokes, as no dot or brick does."""
    return bool((np.diff(mask.astype(np.int8), axis=0, prepend=0) == 1).sum(axis=0).max() >= 2)
