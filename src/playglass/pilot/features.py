"""Feature blocks: the parts of an observation."""

import math

from playglass.compiled import Array, Record, clamp, inline, length
from playglass.pilot.state import Memory

KINDS = ("position", "edges", "count", "nearest", "clearance", "spread", "last_action", "reading")
POSITION, EDGES, COUNT, NEAREST, CLEARANCE, SPREAD, LAST_ACTION, READING = range(len(KINDS))

POSITION_SIZE, EDGES_SIZE, SLOT_SIZE = 5, 4, 6
_MOTION_SHARE = 0.05  # of the picture's side in one step, for a value of 1


@inline
def edge_nearness(seat: Record, rule: Record) -> tuple[float, float, float, float]:
    """Return the nearness, 0 to 1, to the left, right, top and bottom of a rule's region."""
    return (
        clamp(1 - (seat.x - rule.left) / rule.fade_x, 0.0, 1.0),
        clamp(1 - (rule.right - seat.x) / rule.fade_x, 0.0, 1.0),
        clamp(1 - (seat.y - rule.top) / rule.fade_y, 0.0, 1.0),
        clamp(1 - (rule.bottom - seat.y) / rule.fade_y, 0.0, 1.0),
    )


@inline
def write_features(
    settings: Record, blocks: Array, action_sizes: Array, memory: Memory, n: int, out: Array
) -> None:
    """Write row n's observation, clipped to ±1; all zero if the player is not in sight."""
    seat = memory.seats[n]
    for i in range(len(out)):
        out[i] = 0.0
    if not seat.found:
        return
    at = 0
    for block in blocks:
        part = out[at : at + block.size]
        at += block.size
        if block.kind == POSITION:
            part[0], part[1] = 2 * seat.x / settings.width - 1, 2 * seat.y / settings.height - 1
            part[2] = 1.0
            part[3] = seat.dx / (_MOTION_SHARE * settings.width)
            part[4] = seat.dy / (_MOTION_SHARE * settings.height)
        elif block.kind == EDGES:
            part[0], part[1], part[2], part[3] = edge_nearness(seat, block)
        elif block.kind == COUNT:
            part[0] = memory.track_counts[n, block.subject] / block.scale
        elif block.kind == NEAREST:
            count = min(memory.track_counts[n, block.subject], block.size // SLOT_SIZE)
            _write_slots(seat, settings, memory.tracks[n, block.subject, :count], part)
        elif block.kind == CLEARANCE:
            for i in range(block.size):
                part[i] = memory.clearances[n, i]
        elif block.kind == SPREAD:
            part[0] = seat.spread_before / block.scale
        elif block.kind == LAST_ACTION:
            _write_one_hots(memory.actions[n], action_sizes, part)
        elif not math.isnan(memory.readings[n, block.subject]):
            part[0] = memory.readings[n, block.subject] / block.scale
    for i in range(len(out)):
        out[i] = clamp(out[i], -1.0, 1.0)


@inline
def _write_slots(seat: Record, settings: Record, tracks: Array, out: Array) -> None:
    per_x, per_y = 1 / settings.width, 1 / settings.height
    per_diagonal = 1 / length(settings.width, settings.height)
    motion = settings.step_s / _MOTION_SHARE
    for i in range(len(tracks)):
        track, slot = tracks[i], out[i * SLOT_SIZE :]
        slot[0], slot[1] = 2 * (track.x - seat.x) * per_x, 2 * (track.y - seat.y) * per_y
        slot[2] = track.distance * per_diagonal
        slot[3], slot[4] = track.speed_x * motion * per_x, track.speed_y * motion * per_y
        slot[5] = 1.0


@inline
def _write_one_hots(actions: Array, sizes: Array, out: Array) -> None:
    at = 0
    for group in range(len(sizes)):
        out[at + actions[group]] = 1.0
        at += sizes[group]
