"""Rows of small shapes that keep their place in play: the glyphs and icons of a HUD."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers.film import Film
from playglass.discovery.text import Box
from playglass.vision.lines import LEAST_HEIGHT

_KEY_FRAMES, _LEVELS, _LASTING = 10, range(20, 250, 32), 0.3


class Row(NamedTuple):
    """Shapes of one height side by side, in one frame."""

    frame: int
    box: Box
    mask: Array
    parts: list[Box]


def lasting_rows(film: Film) -> list[list[Row]]:
    """Return, for each place that has a row in many frames, the different rows that it shows."""
    keys, lines = film.spread(_KEY_FRAMES), defaultdict[tuple[int, int], list[Row]](list)
    for index in keys:
        for row in _rows(film.frames[index], index):
            lines[row.box[1::2]].append(row)
    places: list[list[Row]] = []
    for rows in lines.values():
        reach, place = -1, list[Row]()
        for row in sorted(rows, key=lambda row: row.box[0]):
            if row.box[0] >= reach:
                places.append(place := [])
            place.append(row)
            reach = max(reach, row.box[0] + row.box[2])
    return [rows for rows in places if _stays(rows, max(2, _LASTING * len(keys)))]


def _stays(rows: list[Row], frames: float) -> bool:
    """Whether one of its ends, or its middle, is at the same column in that many frames."""
    seen = defaultdict[tuple[int, int], set[int]](set)
    for row in rows:
        for end in range(3):
            seen[end, row.box[0] + end * row.box[2] // 2].add(row.frame)
    return max(map(len, seen.values())) >= frames


def _rows(frame: Array, index: int) -> Iterator[Row]:
    done: set[Box] = set()
    for mask in _masks(frame):
        _, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
        width, height = stats[:, 2], stats[:, 3]
        sized = (height >= LEAST_HEIGHT) & (height <= len(frame) / 7) & (width <= 2.5 * height)
        sized[0] = False
        chains = defaultdict[tuple[int, int], list[list[int]]](list)
        for part in sorted(np.flatnonzero(sized).tolist(), key=lambda part: stats[part, 0]):
            x, y, wide, high = stats[part, :4].tolist()
            own = chains[y, high]
            if not own or x - stats[own[-1][-1], [0, 2]].sum() > 1.5 * max(high, wide):
                own.append([])
            own[-1].append(part)
        for (y, high), own in chains.items():
            for chain in own:
                x, right = int(stats[chain[0], 0]), int(stats[chain[-1], [0, 2]].sum())
                if (box := (x, y, right - x, high)) not in done:
                    done.add(box)
                    ink = np.isin(parts[y : y + high, x:right], chain).astype(np.uint8)
                    yield Row(index, box, ink, list(map(tuple, stats[chain, :4].tolist())))


def _masks(frame: Array) -> Iterator[Array]:
    """Yield each channel's light and dark parts at several levels. Writing is in one of them."""
    seen: set[int] = set()
    for channel in cv2.split(frame)[:3]:
        for level in _LEVELS:
            light: Array = cv2.threshold(channel, level, 1, cv2.THRESH_BINARY)[1]
            if (count := cv2.countNonZero(light)) not in seen:
                seen.add(count)
                yield light
                if count > 0.02 * light.size:
                    yield light ^ 1
