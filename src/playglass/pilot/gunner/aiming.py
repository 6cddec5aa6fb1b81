"""Choose a target, lead it, and fire."""

import math

from playglass.compiled import Array, Record, clamp, inline, length
from playglass.pilot.gunner import ambush
from playglass.pilot.state import Memory, Tables
from playglass.scene import Scene

_MARGIN_STEPS = 1.5  # how long after a shot should have landed its target is left alone
_SPREAD = 0.5  # how far a new shot may lie off the line of fire, per pixel along it


@inline
def intercept_s(
    x: float, y: float, speed_x: float, speed_y: float, shot_speed: float, muzzle_px: float
) -> float:
    """Return the least t > 0 with |(x, y) + speed·t| = muzzle_px + shot_speed·t, or else 0."""
    a = speed_x**2 + speed_y**2 - shot_speed**2
    half_b = x * speed_x + y * speed_y - muzzle_px * shot_speed
    c = x**2 + y**2 - muzzle_px**2
    discriminant = half_b**2 - a * c
    if c <= 0 or discriminant < 0:
        return 0.0
    # This form of the smaller root also holds when a is 0, for a target as fast as the shot.
    divisor = math.sqrt(discriminant) - half_b
    return c / divisor if divisor > 0 else 0.0


@inline
def begin(memory: Memory, n: int) -> None:
    """Forget the last life."""
    memory.seats[n].target = memory.seats[n].ambush = -1
    for place in memory.places[n]:
        place.visits = place.turn = 0
    for each in memory.awaited[n]:
        each.due_s = ambush.UNUSED


@inline
def aim(tables: Tables, memory: Memory, n: int, controls: Record) -> None:
    """Point and fire at the nearest target that is worth a shot, or else at one that is due."""
    settings, gun = tables.settings[0], tables.gun[0]
    seat, awaited = memory.seats[n], memory.awaited[n]
    tracks = memory.tracks[n, gun.target, : memory.track_counts[n, gun.target]]
    for i, track in enumerate(tracks):
        reach_px = gun.range_px if track.age else min(gun.range_px, gun.blind_range_px)
        if track.distance <= reach_px and track.doomed_until_s <= seat.time_s:
            seat.target = i
            _fire(seat, settings, gun, track, 0.0, controls)
            return
    first, wait_s = ambush.next_shot(seat, gun, awaited)
    if wait_s <= settings.step_s / 2:
        seat.ambush = first
        _fire(seat, settings, gun, awaited[first], seat.time_s - awaited[first].due_s, controls)
    elif gun.ammo >= 0 and ambush.should_waste(
        memory.readings[n, gun.ammo], tracks, awaited, wait_s
    ):
        controls.keys |= gun.fire


@inline
def follow_up(
    tables: Tables, memory: Memory, scene: Scene, n: int, old: Array, dt_s: float
) -> None:
    """See what came of the last shot, once the targets have been tracked on from `old`."""
    settings, gun = tables.settings[0], tables.gun[0]
    seat, awaited = memory.seats[n], memory.awaited[n]
    tracks = memory.tracks[n, gun.target, : memory.track_counts[n, gun.target]]
    margin_s = _MARGIN_STEPS * settings.step_s
    if gun.shot >= 0 and seat.found and max(seat.target, seat.ambush) >= 0:
        shots = scene.objects[n, gun.shot, : scene.counts[n, gun.shot]]
        if _has_left(seat, gun, shots, dt_s):
            until_s = seat.time_s + seat.flight_s + margin_s - dt_s
            if seat.ambush >= 0:
                awaited[seat.ambush].doomed_until_s = until_s
            for track in tracks:
                if track.previous == seat.target >= 0:
                    track.doomed_until_s = until_s
    if gun.return_s:
        ambush.note_losses(seat, gun, old, memory.places[n], awaited, dt_s)
        ambush.note_arrivals(seat, tracks, memory.places[n], awaited, dt_s)
        ambush.expire(seat, gun, awaited, margin_s)


@inline
def _fire(
    seat: Record, settings: Record, gun: Record, target: Record, ago_s: float, controls: Record
) -> None:
    """Lead a target that was at its (x, y) so long ago."""
    speed_x, speed_y = target.speed_x, target.speed_y
    x, y = target.x + speed_x * ago_s, target.y + speed_y * ago_s
    seat.flight_s = intercept_s(
        x - seat.x, y - seat.y, speed_x, speed_y, gun.shot_speed, gun.muzzle_px
    )
    lead_s = min(seat.flight_s, gun.max_lead_s)
    seat.aim_x = clamp(x + speed_x * lead_s, 0.0, settings.width - 1)
    seat.aim_y = clamp(y + speed_y * lead_s, 0.0, settings.height - 1)
    controls.x, controls.y, controls.pointing = seat.aim_x, seat.aim_y, True
    controls.keys |= gun.fire


@inline
def _has_left(seat: Record, gun: Record, shots: Array, dt_s: float) -> bool:
    """Whether a new shot is seen leaving along the last aim.

    Going by the picture needs no model of the gun's cool-down, magazine or input lag.
    """
    reach_px = gun.muzzle_px + gun.shot_speed * dt_s * 1.25
    aim_x, aim_y = seat.aim_x - seat.x, seat.aim_y - seat.y
    for shot in shots:
        x, y = shot.x - seat.x, shot.y - seat.y
        along, across = x * aim_x + y * aim_y, x * aim_y - y * aim_x
        if length(x, y) <= reach_px and abs(across) < _SPREAD * along:
            return True
    return False
