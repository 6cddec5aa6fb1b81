"""Rows of equal icons, which may stand for lives."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from playglass.discovery.numbers.boxes import from_edge, overlap
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.series import Shown
from playglass.discovery.numbers.shapes import Row
from playglass.discovery.text import Box
from playglass.vision.frames import cut
from playglass.vision.inks import Ink

_MOST_ICONS, _MOST_ROWS, _TOLERANCE, _EDGE = 9, 16, 12, 0.2
NAME = "life"


def rows_of_icons(film: Film, places: list[list[Row]], writing: list[Box]) -> list[Shown]:
    rows = [max(rows, key=lambda row: (_are_icons(row), len(row.parts))) for rows in places]
    rows = [row for row in rows if _are_icons(row) and from_edge(row.box, film.size) < _EDGE]
    rows = [row for row in rows if not any(overlap(row.box, box) for box in writing)]
    rows.sort(key=lambda row: from_edge(row.box, film.size))
    return [shown for row in rows[:_MOST_ROWS] for shown in _count(film, row)]


def _are_icons(row: Row) -> bool:
    lefts, widths = np.array(row.parts)[:, ::2].T
    if not 2 <= len(lefts) <= _MOST_ICONS:
        return False
    looks = {row.mask[:, left - lefts[0] :][:, : widths[0]].tobytes() for left in lefts}
    return bool(np.ptp(widths) == 0 and np.ptp(np.diff(lefts)) <= 1 and len(looks) == 1)


def _count(film: Film, row: Row) -> Iterator[Shown]:
    """Yield how many there are in each frame, if they always go from the same end."""
    x, y, width, height = row.box
    pitch, (_, _, wide, _) = row.parts[1][0] - x, row.parts[0]
    left, top = max(0, x - 4 * pitch), max(0, y - 1)
    right, bottom = min(film.size[0], x + width + 4 * pitch), min(film.size[1], y + height + 1)
    region = left, top, right - left, bottom - top
    icon = film.frames[row.frame][y : y + height, x : x + wide]
    colours, counts = np.unique(icon[row.mask[:, :wide] > 0, :3], axis=0, return_counts=True)
    colour = colours[counts.argmax()].astype(int)
    ink = Ink(tuple(colour - _TOLERANCE), tuple(colour + _TOLERANCE))
    parts = cv2.connectedComponentsWithStats(ink(np.ascontiguousarray(icon)))[2][1:]
    *_, part_wide, part_high, area = parts[parts[:, 4].argmax()].tolist()
    if area < 4 or (parts[:, 2:] == (part_wide, part_high, area)).all(axis=1).sum() > 1:
        return
    looks, numbers = defaultdict[int, list[bytes]](list), []
    for frame in film.frames:
        stats = cv2.connectedComponentsWithStats(ink(cut(frame, region, film.size)))[2][1:]
        fits = (
            (stats[:, 2] == part_wide)
            & (stats[:, 3] == part_high)
            & (abs(stats[:, 4] - area) <= area // 5)
        )
        looks[fits.sum()].append(np.sort(stats[fits, 0]).tobytes())
        numbers.append(fits.sum())
    usual = sum(max(map(each.count, set(each))) for each in looks.values())
    if usual > 0.95 * len(numbers):
        swatch = "#{:02x}{:02x}{:02x}".format(*colour[::-1]) + f" ~{_TOLERANCE}"
        sizes = {
            "area": [area - area // 5, area + area // 5],
            "width": [part_wide] * 2,
            "height": [part_high] * 2,
        }
        icons = {"colour": NAME, "region": list(region), **sizes, "max_count": 16}
        tables: dict[str, dict[str, Any]] = {"colours": {NAME: swatch}, "objects": {NAME: icons}}
        values = film.at_every_frame(np.array(numbers, float))
        yield Shown("a row of icons", "", values, {"count": NAME}, row.box, None, tables)
