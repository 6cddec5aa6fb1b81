"""Rate actions that point at a place or in a direction, by what lies there.

Each object near the target adds weights from one small table, which all such actions share. So a
hit in one corner teaches every other corner, where a flat list would learn each place by itself.
The codes cover several leads, and the learner finds out which one fits the game's shots.
"""

import math

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record
from playglass.found import ACTIONS_AT, HEAD, PARTS, THING, THINGS_AT
from playglass.learn.setq.codes import code_of, ring_of

TARGET = record(x="f8", y="f8", form="i8", keys="i8")
"""For one action: a place in units, or a direction from the player. Actions that hold the same
keys have the same `keys`."""
NOWHERE, PLACE, DIRECTION = range(3)
TABLE_SIZE, CODES_EACH = 2**14, 6

_REACH = 20.0  # units from the target, past which an object does not count
_LEAD_STEPS = (0.0, 1.5, 4.0)
_SHOT_SPEEDS = (math.inf, 14.0, 6.0)  # units a step


@kernel
def rate_all(weights: Array, targets: Array, blocks: Array, codes: Array, rated: Array) -> None:
    """Add to each action's advantage in rated [B, 1 + actions], from B found blocks."""
    for n in range(len(blocks)):
        for action in range(len(targets)):
            for code in codes[: _write(targets[action], blocks[n], codes, 0)]:
                rated[n, 1 + action] += weights[code, 0]


@kernel
def encode_taken(targets: Array, blocks: Array, taken: Array, codes: Array, counts: Array) -> None:
    """Fill codes and counts for the actions taken [B, groups], numbered through all groups."""
    for n in range(len(taken)):
        counts[n] = 0
        for action in taken[n]:
            counts[n] = _write(targets[action], blocks[n], codes[n], counts[n])


@inline
def _write(target: Record, block: Array, codes: Array, count: int) -> int:
    if target.form == NOWHERE:
        return count
    things = block[THINGS_AT:].view(THING)
    own = things[0]
    for thing in things[1 : 1 + max(0, block[:ACTIONS_AT].view(HEAD)[0].count)]:
        vx, vy = thing.vx / PARTS, thing.vy / PARTS
        if target.form == PLACE:
            dx, dy = thing.x / PARTS - target.x, thing.y / PARTS - target.y
            for lead in range(len(_LEAD_STEPS) if max(abs(dx), abs(dy)) < 2 * _REACH else 0):
                across, down = abs(dx + _LEAD_STEPS[lead] * vx), abs(dy + _LEAD_STEPS[lead] * vy)
                if max(across, down) < _REACH:
                    count = _add(codes, count, target, thing, lead, ring_of(across), ring_of(down))
            continue
        dx, dy = (thing.x - own.x) / PARTS, (thing.y - own.y) / PARTS
        ahead, aside = dx * target.x + dy * target.y, dx * target.y - dy * target.x
        drift = vx * target.y - vy * target.x
        for lead in range(len(_SHOT_SPEEDS) if ahead > 0 else 0):
            miss = abs(aside + drift * ahead / _SHOT_SPEEDS[lead])
            if miss < _REACH:
                count = _add(
                    codes, count, target, thing, 3 + lead, ring_of(miss), ring_of(ahead / 4)
                )
    return count


@inline
def _add(codes: Array, count: int, target: Record, thing: Record, lead: int, a: int, b: int) -> int:
    """One code is the class's own. The other serves any class of that size that moves, or not."""
    sort = 2 * int(np.log2(1 + abs(thing.width * thing.height)) / 2) + (
        thing.vx != 0 or thing.vy != 0
    )
    codes[count] = code_of(lead, thing.kind, a, b, target.keys) % TABLE_SIZE
    codes[count + 1] = code_of(6 + lead, sort, a, b, target.keys) % TABLE_SIZE
    return count + 2
