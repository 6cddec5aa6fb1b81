"""Follow the player and other objects from frame to frame, by the frames' own time stamps."""

import numpy as np

from playglass.compiled import Array, Record, inline, length

# A change of speed beyond this share is a turn, so older steps say nothing about the motion.
_TURN = 0.6


@inline
def _gap(settings: Record, dx: float, dy: float) -> tuple[float, float]:
    """In a picture that wraps, take the shorter way round."""
    if settings.wraps:
        dx -= settings.width * np.rint(dx / settings.width)
        dy -= settings.height * np.rint(dy / settings.height)
    return dx, dy


@inline
def follow_player(
    seat: Record,
    settings: Record,
    slots: Array,
    counts: Array,
    pan: tuple[float, float],
    dt_s: float,
) -> None:
    """Update the player's place and motion. dt_s is 0 if the last step was not seen."""
    steps = dt_s / settings.step_s if dt_s > 0 else 1.0
    seat.pan_x, seat.pan_y = pan[0] / steps, pan[1] / steps
    seat.camera_x, seat.camera_y = seat.camera_x + pan[0], seat.camera_y + pan[1]
    was_found = seat.found and dt_s > 0
    seat.found = settings.player < 0 or counts[settings.player] > 0
    seat.dx = seat.dy = seat.turn = 0.0
    if settings.player < 0:
        seat.x, seat.y = settings.width / 2, settings.height / 2
        seat.dx, seat.dy = seat.pan_x, seat.pan_y
    elif seat.found:
        seen = slots[settings.player]
        largest = 0
        for i in range(1, counts[settings.player]):
            if seen[i].area > seen[largest].area:
                largest = i
        x, y, heading = seen[largest].x, seen[largest].y, seen[largest].heading
        if was_found:
            dx, dy = _gap(settings, x - seat.x, y - seat.y)
            seat.dx, seat.dy = dx / steps + seat.pan_x, dy / steps + seat.pan_y
            seat.turn = heading - seat.heading
        seat.x, seat.y, seat.heading = x, y, heading


@inline
def extend_trail(seat: Record, trail: Array) -> None:
    """Add the player's place to trail ([H, 2]) and measure the diagonal of the box round it."""
    at = seat.positions % len(trail)
    trail[at, 0], trail[at, 1] = x, y = seat.x + seat.camera_x, seat.y + seat.camera_y
    seat.positions += 1
    left, top, right, bottom = x, y, x, y
    for i in range(min(seat.positions, len(trail))):
        left, right = min(left, trail[i, 0]), max(right, trail[i, 0])
        top, bottom = min(top, trail[i, 1]), max(bottom, trail[i, 1])
    seat.spread_before, seat.spread = seat.spread, length(right - left, bottom - top)


@inline
def follow_objects(
    seat: Record, settings: Record, seen: Array, old: Array, new: Array, dt_s: float
) -> None:
    """Make new (TRACK, nearest first) from seen (OBJECT). Each takes the nearest free old track."""
    for i in range(len(seen)):
        x, y = float(seen[i].x), float(seen[i].y)
        if settings.wraps:
            dx, dy = _gap(settings, x - seat.x, y - seat.y)
            x, y = seat.x + dx, seat.y + dy
        match, least = -1, settings.match_px**2
        for j in range(len(old)):
            dx, dy = _gap(settings, old[j].x - x, old[j].y - y)
            gap = dx**2 + dy**2
            if gap <= least:
                match, least = j, gap
        distance = length(x - seat.x, y - seat.y)
        at = i
        while at > 0 and new[at - 1].distance > distance:
            new[at] = new[at - 1]
            at -= 1
        track = new[at]
        track.x, track.y, track.distance, track.previous = x, y, distance, match
        track.speed_x = track.speed_y = track.doomed_until_s = 0.0
        track.age, track.heading = 0, seen[i].heading
        if match >= 0:
            _inherit(track, old[match], settings, dt_s)
            old[match].x = np.inf


@inline
def _inherit(track: Record, old: Record, settings: Record, dt_s: float) -> None:
    dx, dy = _gap(settings, track.x - old.x, track.y - old.y)
    change_x, change_y = dx / dt_s - old.speed_x, dy / dt_s - old.speed_y
    turned = change_x**2 + change_y**2 > _TURN**2 * (old.speed_x**2 + old.speed_y**2)
    track.age = 1 if turned else min(old.age + 1, settings.smoothing_steps)
    track.speed_x = old.speed_x + change_x / track.age
    track.speed_y = old.speed_y + change_y / track.age
    track.doomed_until_s, track.home = old.doomed_until_s, old.home
