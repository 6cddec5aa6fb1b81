"""Level bars that shrink to the left, which may stand for health."""

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers.boxes import from_edge, nearest_label
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.series import Shown
from playglass.discovery.numbers.spots import Spot
from playglass.discovery.text import Box
from playglass.vision.frames import packed

_LEAST_LENGTH, _LEAST_THICKNESS, _EDGE, _MOST_BARS = 24, 3, 0.2, 12
_COLOUR = "health"


def bars(film: Film, words: list[Spot]) -> list[Shown]:
    boxes = sorted(_strips(film.frames[0]), key=lambda box: from_edge(box, film.size))
    found = []
    for box in [box for box in boxes if from_edge(box, film.size) < _EDGE][:_MOST_BARS]:
        x, y, width, height = box
        lines = np.array([packed(frame)[y + height // 2, x : x + width] for frame in film.frames])
        filled = lines == lines[0, 0]
        lengths = filled.cumprod(axis=1).sum(axis=1)
        if (lengths == filled.sum(axis=1)).mean() > 0.9 and len(set(lengths)) > 2:
            label = nearest_label(box, [word.box for word in words], [])
            reading = {"bar": {"colour": _COLOUR, "region": list(box)}}
            tables = {"colours": {_COLOUR: f"#{lines[0, 0] & 0xFFFFFF:06x}"}}
            values = film.at_every_frame(np.round(100 * lengths / width))
            name = "" if label is None else words[label].text
            found.append(Shown("a bar", name, values, reading, box, tables=tables))
    return found


def _strips(frame: Array) -> list[Box]:
    """Return the long, thin rectangles of one colour."""
    pixels = packed(frame)
    flat = (pixels[1:, 1:] == pixels[:-1, :-1]) & (pixels[1:, :-1] == pixels[:-1, 1:])
    flat &= pixels[1:, 1:] == pixels[1:, :-1]
    stats = cv2.connectedComponentsWithStats(flat.astype(np.uint8), connectivity=4)[2][1:]
    return [
        (x, y, width + 1, height + 1)
        for x, y, width, height, area in stats[stats[:, 2] >= _LEAST_LENGTH].tolist()
        if _LEAST_THICKNESS <= height + 1 <= width / 4 and area >= 0.95 * width * height
    ]
