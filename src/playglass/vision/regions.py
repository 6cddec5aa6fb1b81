"""Measure one colour in a region of the frame, from its runs."""

import math

from playglass.compiled import Array, kernel
from playglass.scene import mark_terrain
from playglass.vision.scan import Box, overlap


@kernel
def count_pixels(runs: Array, bit: int, box: Box) -> int:
    total = 0
    for run in runs:
        start, stop = overlap(run, bit, box)
        total += max(0, stop - start)
    return total


@kernel
def extent(runs: Array, bit: int, box: Box) -> Box:
    """Return the box round a colour within a box. If there is none, that box turned inside out."""
    right, bottom, left, top = box
    for run in runs:
        start, stop = overlap(run, bit, box)
        if start < stop:
            left, top = min(left, start), min(top, run.y)
            right, bottom = max(right, stop), max(bottom, run.y + 1)
    return left, top, right, bottom


@kernel
def find_terrain(
    runs: Array,
    bit: int,
    box: Box,
    scale: tuple[float, float],
    grid: Array,
    layer: int,
    cell_px: float,
    grow_px: float,
) -> None:
    """Mark one layer in a terrain grid. scale is the frame's size over the profile's."""
    scale_x, scale_y = scale
    for run in runs:
        start, stop = overlap(run, bit, box)
        if start < stop:
            part = start / scale_x, run.y / scale_y, stop / scale_x, (run.y + 1) / scale_y
            mark_terrain(grid, layer, cell_px, grow_px, part)


@kernel
def measure_cover(runs: Array, bit: int, box: Box, cell: tuple[float, float], cover: Array) -> None:
    """Add to cover (float [grid]) the share of each cell, of that size, that has the colour."""
    for run in runs:
        start, stop = overlap(run, bit, box)
        if start < stop:
            line, first, last = cover[int((run.y + 0.5) / cell[1])], start / cell[0], stop / cell[0]
            for i in range(int(first), min(len(line), math.ceil(last))):
                line[i] += (min(last, i + 1) - max(first, i)) / cell[1]
