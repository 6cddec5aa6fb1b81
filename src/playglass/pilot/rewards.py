"""Reward terms. Each gives an amount, which the profile's weight multiplies."""

import math

from playglass.compiled import Array, Record, clamp, inline, length
from playglass.pilot import state
from playglass.pilot.blocks.contract import RAYS, TRAIL
from playglass.pilot.blocks.geometry import edge_nearness
from playglass.pilot.state import Memory

KINDS = (
    *("gain", "loss", "death", "living", "movement", "idle"),
    *("stagnation", "blocked", "low_clearance", "edge", "corner", "nearness", "level", "ending"),
    "net",
    "environment",
    "python",
)
GAIN, LOSS, DEATH, LIVING, MOVEMENT, IDLE = range(6)
STAGNATION, BLOCKED, LOW_CLEARANCE, EDGE, CORNER, NEARNESS, LEVEL, ENDING = range(6, 14)
NET, ENVIRONMENT, PYTHON = range(14, len(KINDS))
NEEDS = {"low_clearance": (RAYS,), "stagnation": (TRAIL,)}


@inline
def amount(
    term: Record, memory: Memory, n: int, row: Record, changes: Array, ending: int, died: bool
) -> float:
    """Measure a term over row n's last step. changes holds how far each reading moved."""
    seat = memory.seats[n]
    if term.kind in (GAIN, LOSS, NET):
        gain, loss = changes[term.subject, state.GAIN], changes[term.subject, state.LOSS]
        moved = gain if term.kind == GAIN else loss if term.kind == LOSS else gain - loss
        return clamp(moved, -term.cap, term.cap)
    if term.kind == ENVIRONMENT:
        return clamp(row.reward, -term.cap, term.cap)
    if term.kind == DEATH:
        return 1.0 if died else 0.0
    if term.kind == ENDING:
        return 1.0 if ending == term.subject else 0.0
    if term.kind == LEVEL:
        level = memory.readings[n, term.subject]
        return 0.0 if math.isnan(level) else min(level, term.scale)
    if died or not seat.found or term.kind == PYTHON:
        return 0.0
    if term.kind == LIVING:
        return 1.0
    if term.kind == STAGNATION:
        full = seat.positions >= memory.trail.shape[1]
        return 1.0 if full and seat.spread < term.scale else 0.0
    if term.kind == NEARNESS:
        if memory.track_counts[n, term.subject] == 0:
            return 0.0
        return max(0.0, 1 - memory.tracks[n, term.subject, 0].distance / term.scale)
    if term.kind in (EDGE, CORNER):
        return _edge_amount(term, seat)
    return _motion_amount(term, seat)


@inline
def _edge_amount(term: Record, seat: Record) -> float:
    left, right, top, bottom = edge_nearness(seat, term)
    across, down = max(left, right), max(top, bottom)
    if term.kind == CORNER:
        return 1.0 if min(across, down) > term.scale else 0.0
    return max(across, down) if max(across, down) > term.scale else 0.0


@inline
def _motion_amount(term: Record, seat: Record) -> float:
    if term.kind == IDLE:
        return 0.0 if seat.moving else 1.0
    if not seat.moving:
        return 0.0
    if term.kind == LOW_CLEARANCE:
        return max(0.0, 1 - seat.chosen_clearance / term.scale)
    moved = length(seat.dx, seat.dy) / term.scale
    if term.kind == MOVEMENT:
        return min(1.0, moved)
    return 1.0 if moved < 1 else 0.0
