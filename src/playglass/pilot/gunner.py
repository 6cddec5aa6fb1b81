"""Choose a target, lead it, and fire."""

import math

from playglass.compiled import Array, Record, clamp, inline, length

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
def aim(seat: Record, settings: Record, gun: Record, tracks: Array, controls: Record) -> None:
    """Point and fire at the nearest of tracks that is worth a shot."""
    for i in range(len(tracks)):
        track = tracks[i]
        reach_px = gun.range_px if track.age else min(gun.range_px, gun.blind_range_px)
        if track.distance > reach_px or track.doomed_until_s > seat.time_s:
            continue
        x, y = track.x - seat.x, track.y - seat.y
        flight_s = intercept_s(x, y, track.speed_x, track.speed_y, gun.shot_speed, gun.muzzle_px)
        lead_s = min(flight_s, gun.max_lead_s)
        seat.target, seat.flight_s = i, flight_s
        seat.aim_x = clamp(track.x + track.speed_x * lead_s, 0.0, settings.width - 1)
        seat.aim_y = clamp(track.y + track.speed_y * lead_s, 0.0, settings.height - 1)
        controls.x, controls.y, controls.pointing = seat.aim_x, seat.aim_y, True
        controls.keys |= gun.fire
        return


@inline
def point_along(seat: Record, settings: Record, dx: float, dy: float, controls: Record) -> None:
    """Point from the player along a unit vector, as far as the picture goes."""
    reach_x = (settings.width - 1 - seat.x if dx > 0 else seat.x) / max(abs(dx), 1e-9)
    reach_y = (settings.height - 1 - seat.y if dy > 0 else seat.y) / max(abs(dy), 1e-9)
    reach = max(0.0, min(reach_x, reach_y))
    controls.x, controls.y, controls.pointing = seat.x + dx * reach, seat.y + dy * reach, True


@inline
def note_shot(
    seat: Record, settings: Record, gun: Record, shots: Array, tracks: Array, dt_s: float
) -> None:
    """If a new shot is seen leaving for the last target, leave that target to it.

    Going by the picture needs no model of the gun's cool-down, magazine or input lag.
    """
    reach_px = gun.muzzle_px + gun.shot_speed * dt_s * 1.25
    aim_x, aim_y = seat.aim_x - seat.x, seat.aim_y - seat.y
    for shot in shots:
        x, y = shot.x - seat.x, shot.y - seat.y
        along, across = x * aim_x + y * aim_y, x * aim_y - y * aim_x
        if length(x, y) <= reach_px and abs(across) < _SPREAD * along:
            for track in tracks:
                if track.previous == seat.target:
                    wait_s = seat.flight_s + _MARGIN_STEPS * settings.step_s - dt_s
                    track.doomed_until_s = seat.time_s + wait_s
            return
