"""Tell the marks round digits by their shape and place, since no sample need show them."""

from typing import NamedTuple

import numpy as np

from playglass.compiled import Array


class Line(NamedTuple):
    """Where the digits of a number stand, in pixels."""

    top: float
    height: float
    digit_width: float
    stroke: float


def mark_of(x: Array, y: Array, line: Line) -> str | None:
    """Name the mark that some upright pixels make: "" for a speck, and None for anything else."""
    width, height = np.ptp(x) + 1, np.ptp(y) + 1
    top, bottom = (y.min() - line.top) / line.height, (y.max() + 1 - line.top) / line.height
    lines = np.unique(y)
    if len(x) < 0.3 * line.stroke**2:
        return ""
    if height >= 0.6 * line.height and is_slash(x, y):
        return "/"
    if 0.25 < (top + bottom) / 2 < 0.78 and height <= 0.3 * line.height and width >= 1.3 * height:
        return "-"
    if width <= max(2.5 * line.stroke, 0.5 * line.digit_width):
        if top >= 0.6 and bottom >= 0.85:
            return "," if bottom > 1.08 else "."
        if bottom <= 0.5 and top <= 0.15:
            return "'"
        if len(breaks := np.flatnonzero(np.diff(lines) > 1)) == 1 and top > 0.1 and bottom > 0.7:
            upper = y <= lines[breaks[0]]
            upright = abs(x[upper].mean() - x[~upper].mean()) < max(0.6, line.stroke / 2)
            if upright and len(lines) <= 0.6 * line.height:
                return ":"
    if 3 <= height <= 0.9 * line.height and 0.7 <= width / height <= 1.4:
        off_x, off_y = np.abs(x - x.min() - (width - 1) / 2), np.abs(y - y.min() - (height - 1) / 2)
        if (np.minimum(off_x, off_y) <= max(0.5, width / 5, line.stroke * 0.75)).all() and len(
            x
        ) < 0.7 * width * height:
            return "+"
    return None


def is_slash(x: Array, y: Array) -> bool:
    """Whether pixels lie along one thin straight line that leans to the right."""
    if (height := np.ptp(y) + 1) < 3:
        return False
    slope, start = np.polyfit(y, x, 1)
    thickness = len(x) / len(np.unique(y))
    straight = np.abs(x - slope * y - start).max() <= thickness / 2 + 0.75
    return bool(straight and slope < -0.12 and thickness <= max(1.5, height / 3))
