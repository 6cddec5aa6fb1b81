"""Feature blocks: the parts of an observation."""

import math

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, length
from playglass.pilot.occupancy import write_grid
from playglass.pilot.state import Memory, Tables
from playglass.scene import Scene

KINDS = (
    *("position", "edges", "count", "nearest", "places", "miss"),
    *("motion", "clearance", "spread", "last_action", "reading"),
    *("heading", "pointer", "camera", "grid", "aim", "python"),
)
POSITION, EDGES, COUNT, NEAREST, PLACES, MISS = range(6)
MOTION, CLEARANCE, SPREAD, LAST_ACTION, READING = range(6, 11)
HEADING, POINTER, CAMERA, GRID, AIM, PYTHON = range(11, len(KINDS))

SLOT_SIZE = 6
_ONE = np.float32(1)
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
def write_features(tables: Tables, memory: Memory, scene: Scene, n: int, out: Array) -> None:
    """Write row n's observation, clipped to ±1; all zero if the player is not in sight."""
    settings, seat = tables.settings[0], memory.seats[n]
    for i in range(len(out)):
        out[i] = 0.0
    if not seat.found:
        return
    at = 0
    for block in tables.blocks:
        part = out[at : at + block.size]
        at += block.size
        if block.kind == POSITION:
            part[0], part[1] = _across_picture(settings, seat)
            part[2] = 1.0
            part[3] = seat.dx / (_MOTION_SHARE * settings.width)
            part[4] = seat.dy / (_MOTION_SHARE * settings.height)
        elif block.kind == EDGES:
            part[0], part[1], part[2], part[3] = edge_nearness(seat, block)
        elif block.kind == COUNT:
            part[0] = memory.track_counts[n, block.subject] / block.scale
        elif block.kind == NEAREST:
            tracks = memory.tracks[n, block.subject, : memory.track_counts[n, block.subject]]
            _write_slots(seat, settings, block, tracks, part)
        elif block.kind == PLACES:
            if memory.track_counts[n, block.other]:
                tracks = memory.tracks[n, block.subject, : memory.track_counts[n, block.subject]]
                _write_places(settings, memory.tracks[n, block.other, 0], tracks, part)
        elif block.kind == MISS:
            tracks = memory.tracks[n, block.subject, : memory.track_counts[n, block.subject]]
            part[0] = _miss(seat, block, tracks, 0.0, 0.0)
            for i in range(len(tables.directions)):
                part[1 + i] = _miss(
                    seat, block, tracks, tables.directions[i, 0], tables.directions[i, 1]
                )
        elif block.kind == MOTION:
            if memory.track_counts[n, block.subject]:
                track = memory.tracks[n, block.subject, 0]
                part[0], part[1] = _across_picture(settings, track)
                part[2], part[3] = track.speed_x / block.scale, track.speed_y / block.scale
        elif block.kind == CLEARANCE:
            for i in range(block.size):
                part[i] = memory.clearances[n, i]
        elif block.kind == SPREAD:
            part[0] = seat.spread_before / block.scale
        elif block.kind == LAST_ACTION:
            _write_one_hots(memory.actions[n], memory.earlier_actions[n], tables.action_sizes, part)
        elif block.kind == HEADING:
            part[0], part[1] = cos, sin = math.cos(seat.heading), math.sin(seat.heading)
            part[2], per_px = math.sin(seat.turn), 1 / (_MOTION_SHARE * settings.width)
            part[3], part[4] = _turned(seat.dx * per_px, seat.dy * per_px, cos, sin)
        elif block.kind == POINTER:
            part[0] = 2 * seat.pointer_x / settings.width - 1
            part[1] = 2 * seat.pointer_y / settings.height - 1
        elif block.kind == CAMERA:
            part[0] = seat.pan_x / (_MOTION_SHARE * settings.width)
            part[1] = seat.pan_y / (_MOTION_SHARE * settings.height)
        elif block.kind == AIM:
            tracks = memory.tracks[n, block.subject, : memory.track_counts[n, block.subject]]
            _write_aims(seat, block, tracks, part)
        elif block.kind == GRID:
            write_grid(block, seat, settings, scene, n, part)
        elif block.kind == READING and not math.isnan(memory.readings[n, block.subject]):
            part[0] = memory.readings[n, block.subject] / block.scale
    for i in range(len(out)):
        out[i] = clamp(out[i], -_ONE, _ONE)


@inline
def _across_picture(settings: Record, thing: Record) -> tuple[float, float]:
    return 2 * thing.x / settings.width - 1, 2 * thing.y / settings.height - 1


@inline
def _miss(seat: Record, block: Record, tracks: Array, dx: float, dy: float) -> float:
    """Return how near any track would come if the player went one way: 1 on it, 0 out of range."""
    least = block.scale**2
    for track in tracks:
        x, y = track.x - seat.x, track.y - seat.y
        speed_x, speed_y = track.speed_x - dx * block.speed, track.speed_y - dy * block.speed
        closest_s = -(x * speed_x + y * speed_y) / (speed_x**2 + speed_y**2 + 1e-9)
        closest_s = clamp(closest_s, 0.0, block.horizon_s)
        least = min(least, (x + speed_x * closest_s) ** 2 + (y + speed_y * closest_s) ** 2)
    return 1 - math.sqrt(least) / block.scale


@inline
def _write_aims(seat: Record, block: Record, tracks: Array, out: Array) -> None:
    cos, sin = math.cos(seat.heading + block.angle), math.sin(seat.heading + block.angle)
    for track in tracks:
        ahead, aside = _turned(track.x - seat.x, track.y - seat.y, cos, sin)
        away, across = _turned(track.speed_x, track.speed_y, cos, sin)
        if ahead <= 0 or away >= block.speed:
            continue
        passing_s = ahead / (block.speed - away)
        miss, at = (aside + across * passing_s) / block.scale, len(out)
        while at and (out[at - 1] == 0 or abs(out[at - 3]) > abs(miss)):
            at -= 3
            if at + 3 < len(out):
                out[at + 3], out[at + 4], out[at + 5] = out[at], out[at + 1], out[at + 2]
        if at < len(out):
            out[at], out[at + 1], out[at + 2] = miss, passing_s, 1.0


@inline
def _write_places(settings: Record, origin: Record, tracks: Array, out: Array) -> None:
    """Write where the tracks are in the picture, those nearest to the origin first."""
    for i in range(len(tracks)):
        own, rank = length(tracks[i].x - origin.x, tracks[i].y - origin.y), 0
        for j in range(len(tracks)):
            theirs = length(tracks[j].x - origin.x, tracks[j].y - origin.y)
            rank += theirs < own or (theirs == own and j < i)
        if 2 * rank < len(out):
            out[2 * rank], out[2 * rank + 1] = _across_picture(settings, tracks[i])


@inline
def _turned(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    """Return a vector's parts along a heading and to the right of it."""
    return x * cos + y * sin, y * cos - x * sin


@inline
def _write_slots(seat: Record, settings: Record, block: Record, tracks: Array, out: Array) -> None:
    range_px, size = block.scale, SLOT_SIZE + 2 * block.headings
    facing = seat.heading if block.turned else 0.0
    per_x, per_y = 1 / settings.width, 1 / settings.height
    per_diagonal = 1 / length(settings.width, settings.height)
    motion = settings.step_s / _MOTION_SHARE
    for i in range(min(len(tracks), len(out) // size)):
        track, slot = tracks[i], out[i * size :]
        dx, dy, speed_x, speed_y = track.x - seat.x, track.y - seat.y, track.speed_x, track.speed_y
        if block.turned:
            cos, sin = math.cos(facing), math.sin(facing)
            own_x, own_y = seat.dx / settings.step_s, seat.dy / settings.step_s
            dx, dy = _turned(dx, dy, cos, sin)
            speed_x, speed_y = _turned(speed_x - own_x, speed_y - own_y, cos, sin)
        if range_px:  # beyond it the direction is kept, which clipping each axis would lose
            per_px = 1 / max(range_px, track.distance)
            slot[0], slot[1], slot[2] = dx * per_px, dy * per_px, track.distance * per_px
        else:
            slot[0], slot[1], slot[2] = (
                2 * dx * per_x,
                2 * dy * per_y,
                track.distance * per_diagonal,
            )
        slot[3], slot[4] = speed_x * motion * per_x, speed_y * motion * per_y
        slot[5] = 1.0
        if block.headings:
            slot[6], slot[7] = math.cos(track.heading - facing), math.sin(track.heading - facing)


@inline
def _write_one_hots(last: Array, earlier: Array, sizes: Array, out: Array) -> None:
    at = step = 0
    while at < len(out):
        for group in range(len(sizes)):
            out[at + (earlier[step - 1, group] if step else last[group])] = 1.0
            at += sizes[group]
        step += 1
