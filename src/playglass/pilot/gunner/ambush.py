"""Lie in wait for targets that come back, at the places where the picture shows them appearing."""

import math

from playglass.compiled import Array, Record, inline, length

UNUSED = -math.inf
"""The `due_s` of an AWAITED slot that holds nothing."""

_SAME_PLACE_PX = 20.0
_LEAST_VISITS = 2  # one appearance may only be a target coming out of cover
_PATIENCE_S = 0.5  # after this, one that is due but unseen could be anywhere
_MOST_UNSEEN = 8  # a well-timed shot hits before the target has been in any frame
_LULL_S = 0.25  # long enough for a shot that is not needed


@inline
def note_losses(
    seat: Record, gun: Record, old: Array, places: Array, awaited: Array, dt_s: float
) -> None:
    """Await each target that vanished under fire. Tracking has marked those that it found again."""
    for j, gone in enumerate(old):
        shot = gone.doomed_until_s > seat.time_s - dt_s or j == seat.target
        if shot and gone.x != math.inf and places[gone.home].visits >= _LEAST_VISITS:
            slot = awaited[0]
            for each in awaited:
                slot = each if each.due_s < slot.due_s else slot
            slot.x, slot.y = places[gone.home].x, places[gone.home].y
            slot.speed_x, slot.speed_y = gone.speed_x, gone.speed_y
            slot.due_s = seat.time_s - dt_s / 2 + gun.return_s
            slot.doomed_until_s, slot.unseen = 0.0, 0


@inline
def note_arrivals(seat: Record, tracks: Array, places: Array, awaited: Array, dt_s: float) -> None:
    for track in tracks:
        if track.previous >= 0:
            continue
        track.home = _visit(places, track)
        for each in awaited:
            is_due = UNUSED < each.due_s < seat.time_s + 2 * dt_s
            if is_due and length(track.x - each.x, track.y - each.y) < 2 * _SAME_PLACE_PX:
                track.doomed_until_s, each.due_s = each.doomed_until_s, UNUSED
                break


@inline
def expire(seat: Record, gun: Record, awaited: Array, margin_s: float) -> None:
    """One that was shot at and never showed is taken as hit, and is awaited again."""
    for each in awaited:
        if each.due_s == UNUSED:
            continue
        if 0 < each.doomed_until_s < seat.time_s:
            each.unseen += 1
            again_s = each.doomed_until_s - margin_s + gun.return_s
            each.due_s, each.doomed_until_s = again_s if each.unseen <= _MOST_UNSEEN else UNUSED, 0
        elif not each.doomed_until_s and seat.time_s > each.due_s + _PATIENCE_S:
            each.due_s = UNUSED


@inline
def next_shot(seat: Record, gun: Record, awaited: Array) -> tuple[int, float]:
    """Return which awaited target must be fired at first, and in how long."""
    first, least_s, per_px = -1, math.inf, 1 / gun.shot_speed
    for i, each in enumerate(awaited):
        flight_s = (length(each.x - seat.x, each.y - seat.y) - gun.muzzle_px) * per_px
        wait_s = each.due_s - flight_s - seat.time_s
        wait_s = wait_s if (each.due_s != UNUSED) & (each.doomed_until_s == 0) else math.inf
        first, least_s = i if wait_s < least_s else first, min(wait_s, least_s)
    return first, least_s


@inline
def should_waste(rounds: float, tracks: Array, awaited: Array, lull_s: float) -> bool:
    """Whether to fire at nothing, so that the gun runs dry after a wave and not in the next."""
    wave = len(tracks)
    for each in awaited:
        wave += each.due_s != UNUSED
    return lull_s > _LULL_S and (0 < rounds < wave / 2 or wave < rounds < 2 * wave)


@inline
def _visit(places: Array, track: Record) -> int:
    """Count an appearance. A new place takes the slot of the least visited, each in its turn."""
    least = 0
    for i, place in enumerate(places):
        if place.visits and length(place.x - track.x, place.y - track.y) < _SAME_PLACE_PX:
            place.visits += 1
            place.x += (track.x - place.x) / place.visits
            place.y += (track.y - place.y) / place.visits
            return i
        if (place.visits, place.turn) < (places[least].visits, places[least].turn):
            least = i
    place = places[least]
    place.x, place.y, place.visits, place.turn = track.x, track.y, 1, place.turn + 1
    return least
