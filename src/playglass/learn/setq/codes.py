"""Turn an observation into codes: the few rows of a large table that it switches on.

A code stands for one plain fact, such as "an object of class 70 is a little to the left, and
falling". An object gives the same codes in whichever slot it is, so order does not matter.
"""

import math
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record, uniform
from playglass.found import (
    ACTIONS_AT,
    CELLS_ACROSS,
    FULL,
    GROUPS,
    HEAD,
    PARTS,
    POSE_ACROSS,
    POSE_DOWN,
    READINGS,
    READINGS_AT,
    RECALLED,
    TERRAIN_AT,
    THING,
    THING_SIZE,
    THINGS_AT,
)

CODER = record(random="u8", start="i4", stop="i4", mask="i4", jitter="f4", dropout="f4")
"""The found block lies from `start` to `stop`, and `mask` + 1 is the table's length. In training,
places are moved by up to `jitter` units, and a share of the codes drops out."""

_NEAR_SLOTS = 14  # the objects after these give only their class and place
_NEIGHBOUR_UNITS, _STILL = 40, 4
_MARGIN_UNITS = 1000  # keeps a place above 0, where int() would round the other way
_CODES_EACH, _BINS = 16, 4


def most_codes(size: int, block: range) -> int:
    return 2 * (size - len(block)) + 2 * THINGS_AT + _CODES_EACH * (len(block) // THING_SIZE)


@kernel
def encode(
    coder: Record,
    seen: Array,
    at: Array,
    views: Array,
    images: Array,
    codes: Array,
    all_owners: Array,
    counts: Array,
) -> None:
    """Fill the first three of table.Codes for seen[at] (int16), each in view 0 or the mirrored 1.

    images [2, groups, actions] says what each action becomes in each view.
    """
    for n in range(len(at)):
        values, view, own, owners = seen[at[n]], views[n], codes[n], all_owners[n]
        for i in range(len(owners)):
            owners[i] = 0
        own[0], count = code_of(0, view, 0, 0, 0), 1
        for i in range(len(values) - (coder.stop - coder.start)):
            value = values[i if i < coder.start else i + coder.stop - coder.start]
            count = _feature(coder, own, count, i, value, view)
        if coder.stop > coder.start:
            block = values[coder.start : coder.stop]
            count = _context(own, count, block, view, images[view])
            count = _things(coder, own, owners, count, block, view)
        kept = 0
        for i in range(count):
            own[kept], owners[kept] = own[i] & coder.mask, owners[i]
            kept += i == 0 or not coder.dropout or uniform(coder) >= coder.dropout
        counts[n] = kept


@inline
def code_of(form: int, kind: int, a: int, b: int, c: int) -> int:
    """Hash a fact. Each form of fact has a number of its own, below 31."""
    key = np.uint64((((kind * 509 + a) * 503 + b) * 499 + c) * 31 + form)
    key = (key ^ key >> np.uint64(17)) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(key >> np.uint64(36)))


@inline
def ring_of(offset: float) -> int:
    """Return a cell from -6 to 6. They grow with distance, as what is near needs more care."""
    far = abs(offset)
    ring = (far > 2.5) + (far > 6) + (far > 11) + (far > 20) + (far > 36) + (far > 64)
    return ring if offset > 0 else -ring


@inline
def _way(speed: float) -> int:
    return 1 + (speed > 0.3) - (speed < -0.3)


@inline
def _noise(coder: Record) -> float:
    return coder.jitter * (2 * uniform(coder) - 1) if coder.jitter else 0.0


@inline
def _feature(coder: Record, codes: Array, count: int, index: int, value: int, view: int) -> int:
    """A written feature falls into a wide bin and a narrow one, both finer near 0. It is not
    mirrored, so each view has codes of its own for it."""
    if not value:
        return count
    level = _BINS * math.copysign(math.sqrt(abs(value) / FULL), value) + 0.08 * _noise(coder)
    codes[count] = code_of(1, index, round(level / 1.5), view, 0)
    codes[count + 1] = code_of(2, index, math.floor(2 * level), view, 0)
    return count + 2


@inline
def _context(codes: Array, count: int, block: Array, view: int, images: Array) -> int:
    for group in range(min(GROUPS, len(images))):
        for step in range(RECALLED):
            action = min(block[ACTIONS_AT + step * GROUPS + group], images.shape[1] - 1)
            codes[count] = code_of(3, group, step, images[group, max(0, action)], 0)
            count += 1
    for i in range(READINGS):
        codes[count] = code_of(4, i, block[READINGS_AT + i], 0, 0)
        count += block[READINGS_AT + i] != 0
    for y in range(CELLS_ACROSS):
        for x in range(CELLS_ACROSS):
            cell = block[TERRAIN_AT + y * CELLS_ACROSS + x]
            codes[count] = code_of(5, cell, CELLS_ACROSS - 1 - x if view else x, y, 0)
            count += cell != 0
    return count


class _Sight(NamedTuple):
    """How one sample is seen: from where, mirrored or not, and turned how far."""

    x: float
    y: float
    shift_x: float
    shift_y: float
    across: float
    cos: float
    sin: float


@inline
def _sight(coder: Record, head: Record, own: Record, view: int) -> _Sight:
    """A player that turns sees the others as if it pointed up."""
    across, shift_x, shift_y = 1.0 - 2 * view, _noise(coder), _noise(coder)
    x = _MARGIN_UNITS + 2 * shift_x + view * head.width + across * own.x / PARTS
    y = _MARGIN_UNITS + 2 * shift_y + own.y / PARTS
    turn = math.radians(head.heading + 90) if head.heading else 0.0
    return _Sight(x, y, shift_x, shift_y, across, math.cos(turn), math.sin(turn))


@inline
def _seen(sight: _Sight, x: int, y: int) -> tuple[float, float]:
    """Return an offset or a speed in units, as this sample shows it."""
    right, down = sight.cos * x + sight.sin * y, sight.cos * y - sight.sin * x
    return sight.across * right / PARTS, down / PARTS


@inline
def _things(coder: Record, codes: Array, owners: Array, count: int, block: Array, view: int) -> int:
    head, things = block[:ACTIONS_AT].view(HEAD)[0], block[THINGS_AT:].view(THING)
    own, listed = things[0], things[1 : 1 + max(0, head.count)]
    sight = _sight(coder, head, own, view)
    count = _pose(codes, _player(codes, count, own, sight), head.pose, view)
    for slot in range(len(listed)):
        thing, first = listed[slot], count
        if coder.dropout and uniform(coder) < 0.3 * coder.dropout:
            continue
        dx, dy = _seen(sight, thing.x - own.x, thing.y - own.y)
        dx, dy = dx + sight.shift_x, dy + sight.shift_y
        x, y = (
            sight.x + sight.across * (thing.x - own.x) / PARTS,
            sight.y + (thing.y - own.y) / PARTS,
        )
        codes[count] = code_of(12, thing.kind, int(x / 16), int(y / 20), 0)
        codes[count + 1] = code_of(13, thing.kind, ring_of(dx), ring_of(dy), 0)
        codes[count + 2] = code_of(22, thing.kind, 0, 0, 0)
        codes[count + 3] = code_of(23, 0, ring_of(dx), 0, 0)
        codes[count + 4] = code_of(24, 0, ring_of(dy), 0, 0)
        count += 5
        if slot < _NEAR_SLOTS:
            count = _looks(codes, count, thing, x, y, sight)
            count = _approach(codes, count, thing, own, dx, dy, sight)
            count = _neighbour(codes, count, thing, listed, sight)
        for i in range(first, count):
            owners[i] = 1 + slot
    return count


@inline
def _lean(thing: Record, sight: _Sight) -> int:
    return 3 * _way(sight.across * (thing.lean // 3 - 1)) + thing.lean % 3


@inline
def _player(codes: Array, count: int, own: Record, sight: _Sight) -> int:
    (vx, vy), lean = _seen(sight, own.vx, own.vy), _lean(own, sight)
    codes[count] = code_of(6, 0, int(sight.x / 6), 0, 0)
    codes[count + 1] = code_of(7, 0, int(sight.y / 6), 0, 0)
    codes[count + 2] = code_of(8, 0, int(sight.x / 16), int(sight.y / 20), 0)
    codes[count + 3] = code_of(9, 0, ring_of(3 * vx), ring_of(3 * vy), 0)
    codes[count + 4] = code_of(10, 0, own.width // PARTS, own.height // PARTS, lean)
    codes[count + 5] = code_of(11, own.kind, lean, 0, 0)
    return count + 6


@inline
def _pose(codes: Array, count: int, pose: int, view: int) -> int:
    """One code for the whole shape, and one for each row of it."""
    whole = 0
    for row in range(POSE_DOWN):
        cells = pose >> POSE_ACROSS * row & 7
        cells = (cells & 2) | cells >> 2 | (cells & 1) << 2 if view else cells
        codes[count + row], whole = code_of(29, row, cells, 0, 0), 8 * whole + cells
    codes[count + POSE_DOWN] = code_of(30, whole, 0, 0, 0)
    return count + POSE_DOWN + 1


@inline
def _looks(codes: Array, count: int, thing: Record, x: float, y: float, sight: _Sight) -> int:
    vx, vy = _seen(sight, thing.vx, thing.vy)
    width, height = ring_of(thing.width / PARTS), ring_of(thing.height / PARTS)
    codes[count] = code_of(25, 0, ring_of(3 * vx), ring_of(3 * vy), 0)
    codes[count + 1] = code_of(26, 0, width, height, _lean(thing, sight))
    codes[count + 2] = code_of(27, thing.kind, int(x / 7), 0, 0)
    codes[count + 3] = code_of(28, thing.kind, int(y / 7), 0, 0)
    return count + 4


@inline
def _approach(
    codes: Array, count: int, thing: Record, own: Record, dx: float, dy: float, sight: _Sight
) -> int:
    """Where an object is going, as the player sees it. Codes with no class serve new ones too."""
    kind, (vx, vy) = thing.kind, _seen(sight, thing.vx, thing.vy)
    a, b, way = ring_of(dx), ring_of(dy), 3 * _way(vx) + _way(vy)
    codes[count] = code_of(14, kind, a, 0, way)
    codes[count + 1] = code_of(15, kind, b, 0, way)
    codes[count + 2] = code_of(17, 0, ring_of(dx + 3 * vx), ring_of(dy + 3 * vy), way != _STILL)
    count = _crossing(codes, count + 3, 18, kind, dx, dy, vx, vy)
    count = _crossing(codes, count, 19, kind, dy, dx, vy, vx)
    vx, vy = _seen(sight, thing.vx - own.vx, thing.vy - own.vy)
    codes[count] = code_of(21, 0, ring_of(dx + 2 * vx), ring_of(dy + 2 * vy), 0)
    return count + (abs(a) < 5 and abs(b) < 5)


@inline
def _neighbour(codes: Array, count: int, thing: Record, listed: Array, sight: _Sight) -> int:
    """What a moving object is nearest to, such as a shot's target."""
    if 3 * _way(thing.vx / PARTS) + _way(thing.vy / PARTS) == _STILL:
        return count
    best, least = -1, _NEIGHBOUR_UNITS * PARTS
    for index in range(len(listed)):
        gap = abs(listed[index].x - thing.x) + abs(listed[index].y - thing.y)
        if gap < least and listed[index].kind != thing.kind:
            best, least = index, gap
    if best < 0:
        return count
    dx, dy = _seen(sight, listed[best].x - thing.x, listed[best].y - thing.y)
    codes[count] = code_of(20, thing.kind, listed[best].kind, ring_of(dx / 2), ring_of(dy / 2))
    return count + 1


@inline
def _crossing(
    codes: Array,
    count: int,
    form: int,
    kind: int,
    aside: float,
    ahead: float,
    drift: float,
    speed: float,
) -> int:
    """If an object is coming toward the player's line: where it will cross that, and how soon."""
    if abs(speed) < 0.5 or ahead * speed >= 0:
        return count
    steps = -ahead / speed
    codes[count] = code_of(form, kind, ring_of(aside + drift * steps), ring_of(1.5 * steps), 0)
    return count + (steps < 40)
