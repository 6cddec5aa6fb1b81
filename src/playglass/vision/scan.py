"""The one pass over a frame. It turns pixels into runs, which are all that the rest reads."""

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record
from playglass.profile.colours import parse_colour

RULE = record(red="f8", green="f8", blue="f8", constant="f8", bit="u4", skip_to="i4")
"""One inequality. If it fails, go on at `skip_to`; the last of a group carries the class's bit."""

RUN = record(y="i4", start="i4", stop="i4", colours="u4")
"""Neighbouring pixels of a line that are in the same colour classes, a bit for each."""

Box = tuple[int, int, int, int]
"""(left, top, right, bottom) in the frame's pixels; right and bottom are just outside."""

ANY_COLOUR = 1 << 31
"""Every pixel is in this class, which also marks an entry of the lookup table as known."""

_RGB = 0xFFFFFF
_BLOCK = 16


def rule_table(colours: list[tuple[str, ...]]) -> Array:
    """Flatten colour classes, each a list of alternatives, into RULE [R]."""
    rows: list[tuple[float, ...]] = []
    for index, alternatives in enumerate(colours):
        for group in map(parse_colour, alternatives):
            end = len(rows) + len(group)
            rows += [(*rule, 0, end) for rule in group[:-1]] + [(*group[-1], 1 << index, end)]
    return np.array(rows, RULE)


def new_lookup() -> Array:
    """Return a table from RGB to classes, which `scan` fills in as it meets each colour."""
    return np.zeros(_RGB + 1, np.uint32)


@kernel
def scan(pixels: Array, rules: Array, lookup: Array, runs: Array) -> int:
    """Write the runs of pixels (BGRA as uint32 [H, W]) that are in any class. Returns how many."""
    count, width = 0, pixels.shape[1]
    for y in range(pixels.shape[0]):
        line = pixels[y]
        last = line[0]
        colours, start = _classes(last, rules, lookup), 0
        for block in range(0, width, _BLOCK):
            if block + _BLOCK <= width and _is_flat(line, block, last):
                continue
            for x in range(block, min(block + _BLOCK, width)):
                last = line[np.uintp(x)]
                found = _classes(last, rules, lookup)
                if found != colours:
                    count = _add_run(runs, count, y, start, x, colours, ANY_COLOUR)
                    colours, start = found, x
        count = _add_run(runs, count, y, start, width, colours, ANY_COLOUR)
    return count


@kernel
def scan_marked(pixels: Array, marks: Array, rules: Array, lookup: Array, runs: Array) -> int:
    """Write the runs of the pixels that are marked (uint8 [H, W]), whatever their colour."""
    count, width = 0, pixels.shape[1]
    for y in range(pixels.shape[0]):
        colours = start = 0
        for x in range(width):
            found = _classes(pixels[y, x], rules, lookup) if marks[y, x] else 0
            if found != colours:
                count = _add_run(runs, count, y, start, x, colours, 0)
                colours, start = found, x
        count = _add_run(runs, count, y, start, width, colours, 0)
    return count


@kernel
def paint_mask(pixels: Array, rules: Array, lookup: Array, bit: int, mask: Array) -> None:
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            mask[y, x] = _classes(pixels[y, x], rules, lookup) & bit != 0


@inline
def is_near(pixel: int, other: int, tolerance: int) -> bool:
    """Whether no channel differs by more than the tolerance."""
    most = np.int32(0)
    for shift in (0, 8, 16):
        gap = np.int32(np.int32(pixel >> shift & 255) - np.int32(other >> shift & 255))
        most = max(most, gap, np.int32(-gap))
    return bool(most <= np.int32(tolerance))


@inline
def _is_flat(line: Array, start: int, pixel: int) -> bool:
    difference = np.uint32(0)
    for i in range(_BLOCK):  # no early exit and no signed index, so that it is vectorised
        difference = np.uint32(difference | (line[np.uintp(start + i)] ^ pixel))
    return bool(difference == 0)


@inline
def _add_run(
    runs: Array, count: int, y: int, start: int, stop: int, colours: int, none: int
) -> int:
    if colours == none:
        return count
    run = runs[count]
    run.y, run.start, run.stop, run.colours = y, start, stop, colours
    return count + 1


@inline
def _classes(pixel: int, rules: Array, lookup: Array) -> int:
    rgb = np.uint32(pixel & _RGB)
    if lookup[rgb] == 0:
        red, green, blue = rgb >> 16, rgb >> 8 & 255, rgb & 255
        colours, i = ANY_COLOUR, 0
        while i < len(rules):
            rule = rules[i]
            if rule.red * red + rule.green * green + rule.blue * blue + rule.constant > 0:
                colours |= rule.bit
                i += 1
            else:
                i = rule.skip_to
        lookup[rgb] = colours
    return lookup[rgb]


@inline
def overlap(run: Record, bit: int, box: Box) -> tuple[int, int]:
    """Return the start and stop of a run's part in a box; empty if it is not of the colour."""
    if run.colours & bit and box[1] <= run.y < box[3]:
        return max(run.start, box[0]), min(run.stop, box[2])
    return 0, 0


@kernel
def is_blank(pixels: Array) -> bool:
    """Whether a frame is all of one colour, as a failed capture is."""
    first = pixels[0, 0]
    for pixel in pixels.flat:  # noqa: SIM110 - numba has no generator expressions
        if (pixel ^ first) & _RGB:
            return False
    return True
