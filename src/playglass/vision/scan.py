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
        colours, start = _classes(line, 0, rules, lookup), 0
        for block in range(0, width, _BLOCK):
            if block + _BLOCK <= width and _is_flat(line, block, last):
                continue
            _learn(line[block : block + _BLOCK], rules, lookup)
            for x in range(block, min(block + _BLOCK, width)):
                last = line[np.uintp(x)]
                found = lookup[np.uint32(last & _RGB)]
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
            found = _classes(pixels[y], x, rules, lookup) if marks[y, x] else 0
            if found != colours:
                count = _add_run(runs, count, y, start, x, colours, 0)
                colours, start = found, x
        count = _add_run(runs, count, y, start, width, colours, 0)
    return count


@kernel
def paint_mask(pixels: Array, rules: Array, lookup: Array, bit: int, mask: Array) -> None:
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            mask[y, x] = _classes(pixels[y], x, rules, lookup) & bit != 0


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
def _classes(line: Array, x: int, rules: Array, lookup: Array) -> int:
    _learn(line[x : x + 1], rules, lookup)
    return lookup[np.uint32(line[x] & _RGB)]


@inline
def _learn(pixels: Array, rules: Array, lookup: Array) -> None:
    """Enter the colours of up to a block of pixels, if any is new.

    No loop over them has a branch, so their reads wait for memory together, and each rule is
    tried on all at once. `passing` has a bit for each.
    """
    known = np.uint32(ANY_COLOUR)
    for i in range(len(pixels)):
        known &= lookup[np.uint32(pixels[i] & _RGB)]
    if known:
        return
    at, passing = 0, np.int32(-1)
    while at < len(rules):
        rule, holds = rules[at], np.int32(0)
        for i in range(len(pixels)):
            pixel = np.int32(pixels[i])
            red, green, blue = (
                np.int32(pixel >> 16 & 255),
                np.int32(pixel >> 8 & 255),
                np.int32(pixel & 255),
            )
            level = rule.red * red + rule.green * green + rule.blue * blue + rule.constant
            holds = np.int32(holds | np.int32(np.int32(level > 0) << np.int32(i)))
        at, passing = at + 1, np.int32(passing & holds)
        if rule.bit or not passing:
            for i in range(len(pixels) if passing else 0):
                lookup[np.uint32(pixels[i] & _RGB)] |= rule.bit * np.uint32(passing >> i & 1)
            at, passing = rule.skip_to, np.int32(-1)
    for i in range(len(pixels)):
        lookup[np.uint32(pixels[i] & _RGB)] |= np.uint32(ANY_COLOUR)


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


@kernel
def are_equal(pixels: Array, others: Array) -> bool:
    """Compare lines that lie far apart first, since a few settle nearly every case."""
    for first in range(_BLOCK):
        for y in range(first, len(pixels), _BLOCK):
            difference = np.uint32(0)
            for x in range(pixels.shape[1]):
                difference = np.uint32(difference | (pixels[y, x] ^ others[y, x]))
            if difference:
                return False
    return True
