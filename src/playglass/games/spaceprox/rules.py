"""The rules of SpaceProx and of its hard variant, in fixed frames of 1/60 s."""

import math

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, kernel, length, record, uniform

WIDTH, HEIGHT = 960, 640
FRAME_S = 1 / 60
UP, DOWN, LEFT, RIGHT, FIRE = 1, 2, 4, 8, 16

WALLS = np.array([(330, 150, 630, 190), (170, 350, 410, 390), (650, 385, 790, 425)], np.float64)
STARTS = np.array(
    [  # x, y, speed x, speed y, radius, value
        (100, 120, 68, 42, 16, 100),
        (745, 105, -60, 55, 18, 150),
        (870, 255, -72, -34, 15, 100),
        (115, 515, 54, -66, 17, 150),
        (545, 285, 75, 31, 16, 200),
        (700, 535, -51, -59, 18, 200),
        (290, 250, 63, -48, 15, 250),
    ],
    np.float64,
)
ENEMIES, WALL_COUNT = len(STARTS), len(WALLS)  # loops of a known length are unrolled
HEADING_SPREAD_RAD = 0.3

PLAYER_SPEED, PLAYER_RADIUS, FULL_HEALTH, CONTACT_DAMAGE = 240.0, 18.0, 100, 8
BULLET_SPEED, BULLET_RADIUS, MUZZLE_PX, MAGAZINE = 560.0, 4.0, 27.0, 24
# Durations in whole frames, rounded up from 0.16, 1.3, 1.2, 2.1, 1/3 and 1/4 s.
SHOT_FRAMES, RELOAD_FRAMES, BULLET_FRAMES = 10, 78, 72
RETURN_FRAMES, IMMUNE_FRAMES, TITLE_FRAMES = 126, 20, 15
MAX_BULLETS = BULLET_FRAMES // SHOT_FRAMES + 1

# The hard variant. Enemy i hunts at HUNT_SPEED + i·HUNT_SPEED_STEP.
HUNT_SPEED, HUNT_SPEED_STEP, HUNT_THRUST, HUNTER_HITS = 100.0, 8.0, 260.0, 3
HUNTER_RETURN_FRAMES, HUNTER_RETURN_PX = 60, 300.0

PLAYER = record(
    random="u8",
    x="f8",
    y="f8",
    aim_x="f8",
    aim_y="f8",
    frame="i8",
    score="i8",
    best="i8",
    health="i4",
    ammo="i4",
    shot_wait="i4",
    reload_wait="i4",
    immune_wait="i4",
    title_health="i4",
    title_ammo="i4",
    title_score="i8",
    title_best="i8",
    hard="?",
)
ENEMY = record(
    x="f8", y="f8", speed_x="f8", speed_y="f8", radius="f8", value="i4", away="i4", hits_left="i4"
)
BULLET = record(x="f8", y="f8", step_x="f8", step_y="f8", frames_left="i4")


@kernel
def begin(player: Record, enemies: Array, bullets: Array, walls: Array, seed: int) -> None:
    """Start a life in one copy. The best score is kept."""
    player.random = np.uint64(seed)
    player.x, player.y, player.aim_x, player.aim_y = 480.0, 520.0, 0.0, -1.0
    player.health, player.ammo, player.score, player.frame = FULL_HEALTH, MAGAZINE, 0, 0
    player.shot_wait = player.reload_wait = player.immune_wait = 0
    for i in range(len(enemies)):
        enemy, start = enemies[i], STARTS[i]
        turn = (2 * uniform(player) - 1) * HEADING_SPREAD_RAD
        enemy.x, enemy.y, enemy.radius, enemy.value = start[0], start[1], start[4], start[5]
        enemy.speed_x = start[2] * math.cos(turn) - start[3] * math.sin(turn)
        enemy.speed_y = start[2] * math.sin(turn) + start[3] * math.cos(turn)
        enemy.away, enemy.hits_left = 0, HUNTER_HITS if player.hard else 1
    for bullet in bullets:
        bullet.frames_left = 0
    for i in range(len(walls) if player.hard else 0):
        _raise_wall(player, walls[i], 60.0 + 290 * i)
    _refresh_title(player)


@kernel
def advance(players: Array, enemies: Array, bullets: Array, walls: Array, inputs: Array) -> None:
    """Play inputs (INPUT [N, K]) on PLAYER [N], ENEMY [N, 7], BULLET [N, B] and walls [N, 3, 4]."""
    for n in range(len(players)):
        player = players[n]
        for held in inputs[n]:
            for _ in range(held.frames):
                if player.health > 0:
                    _move_player(player, walls[n], held)
                    _work_gun(player, bullets[n], held)
                    _move_enemies(player, enemies[n], walls[n])
                    _move_bullets(player, enemies[n], bullets[n])
                player.frame += 1
                if player.frame % TITLE_FRAMES == 0:
                    _refresh_title(player)


@inline
def in_sight(player: Record, enemy: Record, walls: Array) -> bool:
    """Whether an enemy is drawn: it is there, and no wall crosses the line to it."""
    if enemy.away > 0:
        return False
    half_x, half_y = (enemy.x - player.x) / 2, (enemy.y - player.y) / 2
    for wall in walls:
        left, top, right, bottom = wall[0], wall[1], wall[2], wall[3]
        # A segment misses a box if the x axis, the y axis or its own normal separates them.
        reach_x, reach_y = (right - left) / 2, (bottom - top) / 2
        gap_x, gap_y = player.x + half_x - left - reach_x, player.y + half_y - top - reach_y
        if (
            (abs(gap_x) <= reach_x + abs(half_x))
            & (abs(gap_y) <= reach_y + abs(half_y))
            & (
                abs(gap_x * half_y - gap_y * half_x)
                <= reach_x * abs(half_y) + reach_y * abs(half_x)
            )
        ):
            return False
    return True


@inline
def _refresh_title(player: Record) -> None:
    player.title_health, player.title_ammo = player.health, player.ammo
    player.title_score, player.title_best = player.score, player.best


@inline
def _raise_wall(player: Record, wall: Array, strip_left: float) -> None:
    """Place a wall, lying or standing, in a strip 260 px wide and above the player's start."""
    long = 100 + 140 * uniform(player)
    width, height = (long, 40.0) if uniform(player) < 0.5 else (40.0, long)
    wall[0] = round(strip_left + (260 - width) * uniform(player))
    wall[1] = round(130 + (350 - height) * uniform(player))
    wall[2], wall[3] = wall[0] + round(width), wall[1] + round(height)


@inline
def _in_wall(wall: Array, x: float, y: float) -> bool:
    return bool((wall[0] <= x) & (x <= wall[2]) & (wall[1] <= y) & (y <= wall[3]))


@inline
def _in_any_wall(walls: Array, x: float, y: float) -> bool:
    inside = False
    for i in range(WALL_COUNT):
        inside |= _in_wall(walls[i], x, y)
    return inside


@inline
def _walk(x: float, y: float, walls: Array) -> tuple[float, float]:
    """Keep a place in the arena, and put it just outside the nearest side of a wall it is in."""
    x, y = clamp(x, 24.0, 936.0), clamp(y, 70.0, 616.0)
    for i in range(WALL_COUNT):
        wall = walls[i]
        if _in_wall(wall, x, y):
            left, top, right, bottom = wall[0], wall[1], wall[2], wall[3]
            nearest = min(x - left, right - x, y - top, bottom - y)
            if nearest == x - left:
                x = left - 1
            elif nearest == right - x:
                x = right + 1
            elif nearest == y - top:
                y = top - 1
            else:
                y = bottom + 1
    return x, y


@inline
def _move_player(player: Record, walls: Array, held: Record) -> None:
    dx = int(held.buttons & RIGHT != 0) - int(held.buttons & LEFT != 0)
    dy = int(held.buttons & DOWN != 0) - int(held.buttons & UP != 0)
    stride = PLAYER_SPEED * FRAME_S * (math.sqrt(0.5) if dx and dy else 1.0)
    player.x, player.y = x, y = _walk(player.x + dx * stride, player.y + dy * stride, walls)
    distance = length(held.x - x, held.y - y)
    if held.pointing and distance > 1e-3:
        player.aim_x, player.aim_y = (held.x - x) / distance, (held.y - y) / distance


@inline
def _work_gun(player: Record, bullets: Array, held: Record) -> None:
    player.shot_wait = max(0, player.shot_wait - 1)
    if player.reload_wait > 0:
        player.reload_wait -= 1
        if player.reload_wait == 0:
            player.ammo = MAGAZINE
    if not held.buttons & FIRE or player.shot_wait > 0 or player.ammo == 0:
        return
    player.shot_wait = SHOT_FRAMES
    player.ammo -= 1
    if player.ammo == 0:
        player.reload_wait = RELOAD_FRAMES
    for bullet in bullets:
        if bullet.frames_left == 0:
            bullet.x = player.x + MUZZLE_PX * player.aim_x
            bullet.y = player.y + MUZZLE_PX * player.aim_y
            bullet.step_x = player.aim_x * BULLET_SPEED * FRAME_S
            bullet.step_y = player.aim_y * BULLET_SPEED * FRAME_S
            bullet.frames_left = BULLET_FRAMES
            break


@inline
def _move_enemies(player: Record, enemies: Array, walls: Array) -> None:
    player.immune_wait = max(0, player.immune_wait - 1)
    stride_s = FRAME_S * (1 + 0.00003 * min(player.score, 4000))
    for i in range(ENEMIES):
        enemy = enemies[i]
        if enemy.away > 0:
            enemy.away -= 1
            if enemy.away == 0:
                _return(player, enemy)
            continue
        enemy.x += enemy.speed_x * stride_s
        enemy.y += enemy.speed_y * stride_s
        if player.hard:
            _hunt(player, enemy, HUNT_SPEED + i * HUNT_SPEED_STEP)
        else:
            _bounce(enemy, walls)
        if player.immune_wait == 0 and _touch(enemy, player.x, player.y, PLAYER_RADIUS):
            player.health = max(0, player.health - CONTACT_DAMAGE)
            player.immune_wait = IMMUNE_FRAMES
            enemy.speed_x, enemy.speed_y = -enemy.speed_x, -enemy.speed_y


@inline
def _return(player: Record, enemy: Record) -> None:
    enemy.x, enemy.y = 80 + 37 * enemy.value % 780, 90 + 71 * enemy.value % 440
    enemy.hits_left = HUNTER_HITS if player.hard else 1
    while player.hard:
        enemy.x, enemy.y = 40 + 880 * uniform(player), 90 + 510 * uniform(player)
        if length(enemy.x - player.x, enemy.y - player.y) >= HUNTER_RETURN_PX:
            break


@inline
def _hunt(player: Record, enemy: Record, top_speed: float) -> None:
    """Steer toward the player. Hunters fly over walls, which only hide them."""
    enemy.x, enemy.y = clamp(enemy.x, 36.0, 924.0), clamp(enemy.y, 80.0, 604.0)
    push = HUNT_THRUST * FRAME_S / max(1.0, length(player.x - enemy.x, player.y - enemy.y))
    enemy.speed_x += push * (player.x - enemy.x)
    enemy.speed_y += push * (player.y - enemy.y)
    share = top_speed / max(top_speed, length(enemy.speed_x, enemy.speed_y))
    enemy.speed_x, enemy.speed_y = enemy.speed_x * share, enemy.speed_y * share


@inline
def _bounce(enemy: Record, walls: Array) -> None:
    if not enemy.radius + 18 <= enemy.x <= 942 - enemy.radius:
        enemy.speed_x = -enemy.speed_x
    if not enemy.radius + 62 <= enemy.y <= 622 - enemy.radius:
        enemy.speed_y = -enemy.speed_y
    if _in_any_wall(walls, enemy.x, enemy.y):
        enemy.speed_x, enemy.speed_y = -enemy.speed_x, -enemy.speed_y
        enemy.x += 2 * FRAME_S * enemy.speed_x
        enemy.y += 2 * FRAME_S * enemy.speed_y


@inline
def _move_bullets(player: Record, enemies: Array, bullets: Array) -> None:
    for bullet in bullets:
        if bullet.frames_left == 0:
            continue
        bullet.frames_left -= 1
        bullet.x, bullet.y, hit = bullet.x + bullet.step_x, bullet.y + bullet.step_y, -1
        for i in range(ENEMIES - 1, -1, -1):
            struck = (enemies[i].away == 0) & _touch(enemies[i], bullet.x, bullet.y, BULLET_RADIUS)
            hit = i if struck else hit
        if hit >= 0:
            enemy, bullet.frames_left = enemies[hit], 0
            enemy.hits_left -= 1
            if enemy.hits_left <= 0:
                enemy.away = HUNTER_RETURN_FRAMES if player.hard else RETURN_FRAMES
                player.score += enemy.value
                player.best = max(player.best, player.score)


@inline
def _touch(enemy: Record, x: float, y: float, radius: float) -> bool:
    return (enemy.x - x) ** 2 + (enemy.y - y) ** 2 < (enemy.radius + radius) ** 2
