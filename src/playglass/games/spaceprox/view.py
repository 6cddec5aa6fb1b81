"""What is on show in SpaceProx, for the drawing and for Scenes filled straight from state."""

import math

from playglass.compiled import Array, Record, kernel
from playglass.games.contract import show_object, start_showing
from playglass.games.spaceprox.rules import BULLET_RADIUS, in_sight
from playglass.scene import NO_SCREEN, Scene

OBJECTS = ("player", "enemy", "bullet")
SCREENS = ("game_over", "paused")
READINGS = (
    ("health", "title"),
    ("ammo", "title"),
    ("score", "title"),
    ("best", "title"),
    ("health", "bar"),
    ("score", "bar"),
)
SCORE_BAR_FULL = 1000
NOSE_PX, TAIL_PX, WING_PX, CORE_RADIUS = 24.0, 13.0, 16.0, 7
HULL_AREA = (NOSE_PX + TAIL_PX) * WING_PX - math.pi * CORE_RADIUS**2

Point = tuple[float, float]


@kernel
def hull(player: Record) -> tuple[Point, Point, Point]:
    """Return the corners of the player's triangle."""
    tail_x, tail_y = player.x - TAIL_PX * player.aim_x, player.y - TAIL_PX * player.aim_y
    return (
        (player.x + NOSE_PX * player.aim_x, player.y + NOSE_PX * player.aim_y),
        (tail_x - WING_PX * player.aim_y, tail_y + WING_PX * player.aim_x),
        (tail_x + WING_PX * player.aim_y, tail_y - WING_PX * player.aim_x),
    )


@kernel
def visible_enemies(player: Record, enemies: Array, walls: Array) -> int:
    """Return a bit for each enemy that is drawn."""
    bits = 0
    for i in range(len(enemies)):
        bits |= int(in_sight(player, enemies[i], walls)) << i
    return bits


@kernel
def show(
    players: Array,
    enemies: Array,
    bullets: Array,
    walls: Array,
    scene: Scene,
    sights: Array,
    screens: Array,
    readings: Array,
) -> None:
    """See `Game.show`."""
    for n in range(len(players)):
        player, slots, counts = players[n], scene.objects[n], scene.counts[n]
        values = (
            float(player.title_health),
            float(player.title_ammo),
            float(player.title_score),
            float(player.title_best),
            float(player.health),
            float(player.score % SCORE_BAR_FULL) if player.health else math.nan,
        )
        start_showing(scene, n, readings, values)
        scene.rows[n].screen = NO_SCREEN if player.health > 0 else screens[0]
        if player.health == 0:
            continue  # dimmed past recognition
        (ax, ay), (bx, by), (cx, cy) = hull(player)
        width, height = max(ax, bx, cx) - min(ax, bx, cx), max(ay, by, cy) - min(ay, by, cy)
        show_object(slots, counts, sights[0], player.x, player.y, width, height, HULL_AREA)
        for enemy in enemies[n]:
            if in_sight(player, enemy, walls[n]):
                side, area = 2 * enemy.radius, math.pi * enemy.radius**2
                show_object(slots, counts, sights[1], enemy.x, enemy.y, side, side, area)
        for bullet in bullets[n]:
            if bullet.frames_left > 0:
                side, area = 2 * BULLET_RADIUS, math.pi * BULLET_RADIUS**2
                show_object(slots, counts, sights[2], bullet.x, bullet.y, side, side, area)
