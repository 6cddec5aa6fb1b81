"""What each seat of Lava duel is shown, for the drawing and for Scenes filled from state."""

import math

from playglass.compiled import Array, Record, kernel
from playglass.games.contract import show_object, start_showing
from playglass.games.lavaduel import rules
from playglass.games.lavaduel.rules import hit_factor, seen_x
from playglass.scene import NO_SCREEN, Scene

HUD_PX = 64
OBJECTS = ("player", "opponent", "own_bullet", "opponent_bullet", "sword")
SCREENS = ("won", "lost", "tie", "time_up", "paused")
GAUGES = {"health": 100.0, "hit_factor": 40.0, "bullet_mass": 400.0, "burning": 1.0}
"""Each unit's HUD bars, and the value that fills each."""
READINGS = tuple((f"{whose}{name}", "bar") for whose in ("", "opponent_") for name in GAUGES)
EYE_RADII = (4.0, 7.0)
"""The bright centres of the player and the opponent. Neither can hide the other."""

_MOST_FACTOR, _MOST_MASS = GAUGES["hit_factor"], GAUGES["bullet_mass"]


@kernel
def gauges(unit: Record) -> tuple[float, float, float, float]:
    factor, mass = min(hit_factor(unit), _MOST_FACTOR), min(unit.bullet_mass, _MOST_MASS)
    return unit.health, factor, mass, 1.0 if unit.burning else 0.0


@kernel
def screen_of(outcome: int, seat: int) -> int:
    """Return the place in SCREENS of what a seat sees, or NO_SCREEN."""
    if outcome in (rules.FIRST_WON, rules.SECOND_WON):
        return int(outcome != rules.FIRST_WON + seat)
    return NO_SCREEN if outcome == rules.PLAYING else outcome - 1


@kernel
def show(
    duels: Array,
    units: Array,
    bullets: Array,
    scene: Scene,
    sights: Array,
    screens: Array,
    readings: Array,
) -> None:
    """See `Game.show`."""
    for n in range(len(scene.rows)):
        seat, copy = divmod(n, len(duels))
        duel, slots, counts = duels[copy], scene.objects[n], scene.counts[n]
        start_showing(scene, n, readings, gauges(units[copy, seat]) + gauges(units[copy, 1 - seat]))
        screen = screen_of(duel.outcome, seat)
        scene.rows[n].screen = NO_SCREEN if screen == NO_SCREEN else screens[screen]
        for other in range(2):
            unit, side = units[copy, seat ^ other], 2 * EYE_RADII[other]
            x, area = seen_x(unit.x, seat), math.pi * side**2 / 4
            show_object(slots, counts, sights[other], x, unit.y, side, side, area)
            side, area = 2 * rules.BULLET_RADIUS, math.pi * rules.BULLET_RADIUS**2
            for bullet in bullets[copy, seat ^ other]:
                if bullet.mass > 0:
                    x = seen_x(bullet.x, seat)
                    show_object(slots, counts, sights[2 + other], x, bullet.y, side, side, area)
        x, side = seen_x(duel.sword_x, seat), 2 * rules.SWORD_RADIUS
        show_object(slots, counts, sights[4], x, duel.sword_y, side, side, side**2 / 4)
