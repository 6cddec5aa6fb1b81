"""The rules of SpaceProx, in fixed frames of 1/60 s."""

import math

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, kernel, length, record, uniform

WIDTH, HEIGHT = 960, 640
FRAME_S = 1 / 60
UP, DOWN, LEFT, RIGHT, FIRE = 1, 2, 4, 8, 16

WALLS = ((330.0, 150.0, 630.0, 190.0), (170.0, 350.0, 410.0, 390.0), (650.0, 385.0, 790.0, 425.0))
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
HEADING_SPREAD_RAD = 0.3

PLAYER_SPEED, PLAYER_RADIUS, FULL_HEALTH, CONTACT_DAMAGE = 240.0, 18.0, 100, 8
BULLET_SPEED, BULLET_RADIUS, MUZZLE_PX, MAGAZINE = 560.0, 4.0, 27.0, 24
# Durations in whole frames, rounded up from 0.16, 1.3, 1.2, 2.1, 1/3 and 1/4 s.
SHOT_FRAMES, RELOAD_FRAMES, BULLET_FRAMES = 10, 78, 72
RETURN_FRAMES, IMMUNE_FRAMES, TITLE_FRAMES = 126, 20, 15
MAX_BULLETS = BULLET_FRAMES // SHOT_FRAMES + 1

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
)
ENEMY = record(x="f8", y="f8", speed_x="f8", speed_y="f8", radius="f8", value="i4", away="i4")
BULLET = record(x="f8", y="f8", step_x="f8", step_y="f8", frames_left="i4")


@kernel
def begin(player: Record, enemies: Array, bullets: Array, seed: int) -> None:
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
        enemy.away = 0
    for bullet in bullets:
        bullet.frames_left = 0
    _refresh_title(player)


@kernel
def advance(players: Array, enemies: Array, bullets: Array, inputs: Array) -> None:
    """Play inputs (INPUT [N, K]) on PLAYER [N], ENEMY [N, 7] and BULLET [N, MAX_BULLETS]."""
    for n in range(len(players)):
        player = players[n]
        for held in inputs[n]:
            for _ in range(held.frames):
                if player.health > 0:
                    _move_player(player, held)
                    _work_gun(player, bullets[n], held)
                    _move_enemies(player, enemies[n])
                    _move_bullets(player, enemies[n], bullets[n])
                player.frame += 1
                if player.frame % TITLE_FRAMES == 0:
                    _refresh_title(player)


@inline
def in_sight(player: Record, enemy: Record) -> bool:
    """Whether an enemy is drawn: it is there, and no wall crosses the line to it."""
    if enemy.away > 0:
        return False
    half_x, half_y = (enemy.x - player.x) / 2, (enemy.y - player.y) / 2
    for left, top, right, bottom in WALLS:
        # A segment misses a box if the x axis, the y axis or its own normal separates them.
        reach_x, reach_y = (right - left) / 2, (bottom - top) / 2
        gap_x, gap_y = player.x + half_x - left - reach_x, player.y + half_y - top - reach_y
        if (
            abs(gap_x) <= reach_x + abs(half_x)
            and abs(gap_y) <= reach_y + abs(half_y)
            and abs(gap_x * half_y - gap_y * half_x)
            <= reach_x * abs(half_y) + reach_y * abs(half_x)
        ):
            return False
    return True


@inline
def _refresh_title(player: Record) -> None:
    player.title_health, player.title_ammo = player.health, player.ammo
    player.title_score, player.title_best = player.score, player.best


@inline
def _move_player(player: Record, held: Record) -> None:
    dx = int(held.buttons & RIGHT != 0) - int(held.buttons & LEFT != 0)
    dy = int(held.buttons & DOWN != 0) - int(held.buttons & UP != 0)
    stride = PLAYER_SPEED * FRAME_S * (math.sqrt(0.5) if dx and dy else 1.0)
    x, y = clamp(player.x + dx * stride, 24.0, 936.0), clamp(player.y + dy * stride, 70.0, 616.0)
    for left, top, right, bottom in WALLS:
        if left <= x <= right and top <= y <= bottom:
            nearest = min(x - left, right - x, y - top, bottom - y)
            if nearest == x - left:
                x = left - 1
            elif nearest == right - x:
                x = right + 1
            elif nearest == y - top:
                y = top - 1
            else:
                y = bottom + 1
    player.x, player.y = x, y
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
def _move_enemies(player: Record, enemies: Array) -> None:
    player.immune_wait = max(0, player.immune_wait - 1)
    stride_s = FRAME_S * (1 + 0.00003 * min(player.score, 4000))
    for enemy in enemies:
        if enemy.away > 0:
            enemy.away -= 1
            if enemy.away == 0:
                enemy.x, enemy.y = 80 + 37 * enemy.value % 780, 90 + 71 * enemy.value % 440
            continue
        enemy.x += enemy.speed_x * stride_s
        enemy.y += enemy.speed_y * stride_s
        _bounce(enemy)
        if player.immune_wait == 0 and _touch(enemy, player.x, player.y, PLAYER_RADIUS):
            player.health = max(0, player.health - CONTACT_DAMAGE)
            player.immune_wait = IMMUNE_FRAMES
            enemy.speed_x, enemy.speed_y = -enemy.speed_x, -enemy.speed_y


@inline
def _bounce(enemy: Record) -> None:
    if not enemy.radius + 18 <= enemy.x <= 942 - enemy.radius:
        enemy.speed_x = -enemy.speed_x
    if not enemy.radius + 62 <= enemy.y <= 622 - enemy.radius:
        enemy.speed_y = -enemy.speed_y
    for left, top, right, bottom in WALLS:
        if left <= enemy.x <= right and top <= enemy.y <= bottom:
            enemy.speed_x, enemy.speed_y = -enemy.speed_x, -enemy.speed_y
            enemy.x += 2 * FRAME_S * enemy.speed_x
            enemy.y += 2 * FRAME_S * enemy.speed_y


@inline
def _move_bullets(player: Record, enemies: Array, bullets: Array) -> None:
    for bullet in bullets:
        if bullet.frames_left == 0:
            continue
        bullet.frames_left -= 1
        bullet.x += bullet.step_x
        bullet.y += bullet.step_y
        for enemy in enemies:
            if enemy.away == 0 and _touch(enemy, bullet.x, bullet.y, BULLET_RADIUS):
                enemy.away, bullet.frames_left = RETURN_FRAMES, 0
                player.score += enemy.value
                player.best = max(player.best, player.score)
                break


@inline
def _touch(enemy: Record, x: float, y: float, radius: float) -> bool:
    return (enemy.x - x) ** 2 + (enemy.y - y) ** 2 < (enemy.radius + radius) ** 2
