"""Join runs into 8-connected blobs, and keep those that fit an object class."""

import math
from typing import NamedTuple

from playglass.compiled import Array, Record, inline, kernel, record
from playglass.scene import add_object, clear_objects
from playglass.vision.scan import Box, overlap

BLOB = record(
    parent="i4", left="i4", top="i4", right="i4", bottom="i4", area="i4", sum_x="f8", sum_y="f8"
)
HEADINGS = (None, "tip", "axis", "core")
_NONE, _TIP, _AXIS, _CORE = range(4)


class Finder(NamedTuple):
    """An object class at one frame size. Boxes and gaps are in frame pixels, sizes are not."""

    bit: int
    box: Box
    gap: tuple[int, int]
    scale: tuple[float, float]
    area: tuple[float, float]
    width: tuple[float, float]
    height: tuple[float, float]
    max_count: int
    core_bit: int
    core_area: tuple[float, float]
    core_within_px: float
    heading: int


@kernel
def find_objects(runs: Array, finder: Finder, scratch: Array, slots: Array) -> int:
    """Fill slots (OBJECT [K]) from runs, using scratch (BLOB [2, runs]). Returns the count."""
    scale_x, scale_y = finder.scale
    blobs = scratch[0, : _label(runs, finder.bit, finder.box, finder.gap, scratch[0])]
    cores = scratch[1, : _label(runs, finder.core_bit, finder.box, (0, 0), scratch[1])]
    clear_objects(slots, len(slots))
    count = 0
    for blob in blobs:
        area = blob.area / (scale_x * scale_y)
        width, height = (blob.right - blob.left) / scale_x, (blob.bottom - blob.top) / scale_y
        if _fits(area, finder.area) and _fits(width, finder.width) and _fits(height, finder.height):
            core = _core_of(blob, cores, finder)
            (x, y), heading = _centre(blob if core < 0 else cores[core], finder), 0.0
            if finder.heading == _CORE:
                (core_x, core_y), (x, y) = (x, y), _centre(blob, finder)
                heading = math.atan2(core_y - y, core_x - x)
            elif finder.heading != _NONE:
                heading = _heading(runs, blob, finder, x, y)
            count = add_object(slots, count, finder.max_count, x, y, width, height, area, heading)
    return count


@inline
def _centre(blob: Record, finder: Finder) -> tuple[float, float]:
    return blob.sum_x / blob.area / finder.scale[0], blob.sum_y / blob.area / finder.scale[1]


@inline
def _heading(runs: Array, blob: Record, finder: Finder, x: float, y: float) -> float:
    """Measure the pixels of a blob's box from (x, y): the farthest, or the second moments."""
    box = blob.left, blob.top, blob.right, blob.bottom
    tip_x = tip_y = spread = skew = 0.0
    for run in runs:
        start, stop = overlap(run, finder.bit, box)
        for column in range(start, stop):
            dx, dy = (column + 0.5) / finder.scale[0] - x, (run.y + 0.5) / finder.scale[1] - y
            spread, skew = spread + dx * dx - dy * dy, skew + 2 * dx * dy
            if dx * dx + dy * dy > tip_x * tip_x + tip_y * tip_y:
                tip_x, tip_y = dx, dy
    return math.atan2(tip_y, tip_x) if finder.heading == _TIP else math.atan2(skew, spread) / 2


@inline
def _fits(value: float, span: tuple[float, float]) -> bool:
    return span[0] <= value <= span[1]


@inline
def _core_of(blob: Record, cores: Array, finder: Finder) -> int:
    """Return the index of the largest fitting core near a blob's box, or -1."""
    scale_x, scale_y = finder.scale
    reach_x, reach_y = finder.core_within_px * scale_x, finder.core_within_px * scale_y
    best = -1
    for i in range(len(cores)):
        core = cores[i]
        if (
            _fits(core.area / (scale_x * scale_y), finder.core_area)
            and _fits(core.sum_x / core.area, (blob.left - reach_x, blob.right + reach_x))
            and _fits(core.sum_y / core.area, (blob.top - reach_y, blob.bottom + reach_y))
            and (best < 0 or core.area > cores[best].area)
        ):
            best = i
    return best


@kernel
def _label(runs: Array, bit: int, box: Box, gap: tuple[int, int], blobs: Array) -> int:
    """Write the blobs of one colour to the start of blobs (BLOB [runs]). Returns how many."""
    count = 0
    for run in runs:
        start, stop = overlap(run, bit, box)
        if start < stop:
            part = blobs[count]
            part.parent, part.left, part.right = count, start, stop
            part.top, part.bottom, part.area = run.y, run.y + 1, stop - start
            part.sum_x, part.sum_y = part.area * (start + stop) / 2, part.area * (run.y + 0.5)
            count += 1
    for lines_apart in range(gap[1] + 2):
        _link(blobs[:count], lines_apart, gap[0])
    # A root comes before all its parts, so it is whole only once every part has been visited.
    for i in range(count):
        root = _root(blobs, i)
        if root != i:
            _absorb(blobs[root], blobs[i])
    found = 0
    for i in range(count):
        if blobs[i].parent == i:
            blobs[found] = blobs[i]
            found += 1
    return found


@inline
def _link(parts: Array, lines_apart: int, gap_x: int) -> None:
    """Unite each part with those that it touches, or nearly, on one line above it."""
    first = 0
    for i in range(len(parts)):
        part = parts[i]
        line = part.top - lines_apart
        while parts[first].top < line or (
            parts[first].top == line and parts[first].right + gap_x < part.left
        ):
            first += 1
        for j in range(first, i):
            if parts[j].top != line or parts[j].left > part.right + gap_x:
                break
            a, b = _root(parts, i), _root(parts, j)
            parts[max(a, b)].parent = min(a, b)


@inline
def _root(parts: Array, i: int) -> int:
    while parts[i].parent != i:
        parts[i].parent = parts[parts[i].parent].parent
        i = parts[i].parent
    return i


@inline
def _absorb(blob: Record, part: Record) -> None:
    blob.left, blob.right = min(blob.left, part.left), max(blob.right, part.right)
    blob.bottom = max(blob.bottom, part.bottom)
    blob.area += part.area
    blob.sum_x += part.sum_x
    blob.sum_y += part.sum_y
