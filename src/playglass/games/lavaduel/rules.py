"""The rules of Lava duel, in fixed frames of 1/30 s.

The second seat sees and plays the arena mirrored, so that both start on their own left.
"""

import math

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, kernel, length, record, uniform

TILE_PX, COLUMNS, ROWS, LAVA_COLUMNS, LAVA_ROWS = 32, 30, 16, 3, 2
WIDTH, HEIGHT = COLUMNS * TILE_PX, ROWS * TILE_PX
FRAME_S, DRAW_FRAMES = 1 / 30, 3600
RIGHT, LEFT, DOWN, UP, FIRE = 1, 2, 4, 8, 16
GRASS, ICE, LAVA = range(3)
PLAYING, FIRST_WON, SECOND_WON, TIE, TIME_UP = range(5)

ICE_SHARE, GRAVITY, FRICTION, ICE_FRICTION = 0.1, 9.81, 40.0, 0.5
UNIT_MASS, UNIT_RADIUS, WALK_SPEED, FULL_HEALTH, LAVA_DAMAGE_PER_S = 10.0, 16.0, 200.0, 100.0, 15.0
BULLET_SPEED, BULLET_RADIUS, SHOT_FRAMES, FIRST_BULLET_MASS = 300.0, 6.0, 18, 10.0
FORCE_PER_MASS, HIT_FACTOR_STEP = 4000.0, 0.2
SWORD_MASS, SWORD_RADIUS = 5.0, 12.0
MUZZLE_PX = UNIT_RADIUS + BULLET_RADIUS
MAX_BULLETS = math.ceil(math.hypot(WIDTH, HEIGHT) / (BULLET_SPEED * FRAME_S) / SHOT_FRAMES)

DUEL = record(random="u8", sword_x="f8", sword_y="f8", frame="i4", outcome="i4")
UNIT = record(
    x="f8",
    y="f8",
    knock_x="f8",
    knock_y="f8",
    aim_x="f8",
    aim_y="f8",
    health="f8",
    bullet_mass="f8",
    hits="i4",
    shot_wait="i4",
    burning="?",
)
BULLET = record(x="f8", y="f8", along_x="f8", along_y="f8", mass="f8")
"""Mass 0 marks an unused slot."""


@kernel
def begin(duel: Record, tiles: Array, units: Array, bullets: Array, seed: int) -> None:
    """Start a game in one copy: uint8 [ROWS, COLUMNS], UNIT [2] and BULLET [2, MAX_BULLETS]."""
    duel.random, duel.frame, duel.outcome = np.uint64(seed), 0, PLAYING
    for row in range(ROWS):
        for column in range(COLUMNS):
            inside = min(row, ROWS - 1 - row) >= LAVA_ROWS
            inside &= min(column, COLUMNS - 1 - column) >= LAVA_COLUMNS
            tiles[row, column] = LAVA if not inside else ICE if uniform(duel) < ICE_SHARE else GRASS
    for seat in range(2):
        unit = units[seat]
        unit.x, unit.y, unit.aim_x, unit.aim_y = seen_x(240.0, seat), 256.0, 1 - 2 * seat, 0.0
        unit.knock_x = unit.knock_y = 0.0
        unit.health, unit.bullet_mass = FULL_HEALTH, FIRST_BULLET_MASS
        unit.hits, unit.shot_wait, unit.burning = 0, 0, False
        for bullet in bullets[seat]:
            bullet.mass = 0.0
    _place_sword(duel)


@kernel
def advance(
    duels: Array, tiles: Array, units: Array, bullets: Array, bots: Array, inputs: Array
) -> None:
    """Play inputs (INPUT [rows, K]). Where a bot plays, the second seat needs no row."""
    for n in range(len(duels)):
        duel, frames = duels[n], 0
        for held in inputs[n]:
            frames += held.frames
        for frame in range(frames):
            if duel.outcome != PLAYING:
                break
            bot_buttons, target_x, target_y = (
                _bot_move(duel, units[n, 1]),
                units[n, 0].x,
                units[n, 0].y,
            )
            _obey(units[n, 0], bullets[n, 0], _held_at(inputs[n], frame), 0)
            if bots[n]:
                _aim(units[n, 1], target_x, target_y)
                _act(units[n, 1], bullets[n, 1], bot_buttons | FIRE, 0)
            else:
                _obey(units[n, 1], bullets[n, 1], _held_at(inputs[len(duels) + n], frame), 1)
            for seat in range(2):
                _move_bullets(bullets[n, 1 - seat], units[n, seat])
            for seat in range(2):
                _slide_and_burn(units[n, seat], tiles[n])
            _take_sword(duel, units[n])
            _judge(duel, units[n])


@inline
def seen_x(x: float, seat: int) -> float:
    """Turn an x of the arena into a seat's own, or back."""
    return WIDTH - x if seat else x


@inline
def hit_factor(unit: Record) -> float:
    return 1 + HIT_FACTOR_STEP * unit.hits


@inline
def _held_at(parts: Array, frame: int) -> Record:
    for held in parts:
        frame -= held.frames
        if frame < 0:
            return held
    return parts[-1]


@inline
def _bot_move(duel: Record, unit: Record) -> int:
    dx, dy = duel.sword_x - unit.x, duel.sword_y - unit.y
    if abs(dx) >= abs(dy):
        return RIGHT if dx > 0 else LEFT
    return DOWN if dy > 0 else UP


@inline
def _obey(unit: Record, bullets: Array, held: Record, seat: int) -> None:
    if held.pointing:
        _aim(unit, seen_x(float(held.x), seat), float(held.y))
    _act(unit, bullets, int(held.buttons), seat)


@inline
def _aim(unit: Record, x: float, y: float) -> None:
    distance = length(x - unit.x, y - unit.y)
    if distance > 1e-3:
        unit.aim_x, unit.aim_y = (x - unit.x) / distance, (y - unit.y) / distance


@inline
def _act(unit: Record, bullets: Array, buttons: int, seat: int) -> None:
    """Fire, then walk."""
    unit.shot_wait = max(0, unit.shot_wait - 1)
    if buttons & FIRE and unit.shot_wait == 0:
        unit.shot_wait = SHOT_FRAMES
        for bullet in bullets:
            if bullet.mass == 0:
                bullet.along_x, bullet.along_y, bullet.mass = (
                    unit.aim_x,
                    unit.aim_y,
                    unit.bullet_mass,
                )
                bullet.x, bullet.y = (
                    unit.x + MUZZLE_PX * unit.aim_x,
                    unit.y + MUZZLE_PX * unit.aim_y,
                )
                break
    dx = (int(buttons & RIGHT != 0) - int(buttons & LEFT != 0)) * (1 - 2 * seat)
    dy = int(buttons & DOWN != 0) - int(buttons & UP != 0)
    stride = WALK_SPEED * FRAME_S * (math.sqrt(0.5) if dx and dy else 1.0)
    unit.x += dx * stride
    unit.y += dy * stride


@inline
def _move_bullets(bullets: Array, victim: Record) -> None:
    factor = hit_factor(victim)  # hits in one frame all meet the same factor, and their forces sum
    for bullet in bullets:
        if bullet.mass == 0:
            continue
        bullet.x += bullet.along_x * BULLET_SPEED * FRAME_S
        bullet.y += bullet.along_y * BULLET_SPEED * FRAME_S
        if (bullet.x - victim.x) ** 2 + (bullet.y - victim.y) ** 2 < MUZZLE_PX**2:
            push = FORCE_PER_MASS * bullet.mass * factor / UNIT_MASS * FRAME_S
            victim.knock_x += push * bullet.along_x
            victim.knock_y += push * bullet.along_y
            victim.hits += 1
            bullet.mass = 0.0
        elif not (0 <= bullet.x < WIDTH and 0 <= bullet.y < HEIGHT):
            bullet.mass = 0.0


@inline
def _tile_under(unit: Record, tiles: Array) -> int:
    return tiles[int(unit.y) // TILE_PX, int(unit.x) // TILE_PX]


@inline
def _slide_and_burn(unit: Record, tiles: Array) -> None:
    speed = length(unit.knock_x, unit.knock_y)
    if speed > 0:
        braking = GRAVITY * (ICE_FRICTION if _tile_under(unit, tiles) == ICE else FRICTION)
        kept = max(0.0, 1 - braking * FRAME_S / speed)
        sliding_s = (1 - kept**2) * speed / (2 * braking)  # exact for steady braking
        unit.x += unit.knock_x * sliding_s
        unit.y += unit.knock_y * sliding_s
        unit.knock_x *= kept
        unit.knock_y *= kept
    unit.x = clamp(unit.x, UNIT_RADIUS, WIDTH - UNIT_RADIUS)
    unit.y = clamp(unit.y, UNIT_RADIUS, HEIGHT - UNIT_RADIUS)
    unit.burning = _tile_under(unit, tiles) == LAVA
    if unit.burning:
        unit.health = max(0.0, unit.health - LAVA_DAMAGE_PER_S * FRAME_S)


@inline
def _take_sword(duel: Record, units: Array) -> None:
    first = length(units[0].x - duel.sword_x, units[0].y - duel.sword_y)
    second = length(units[1].x - duel.sword_x, units[1].y - duel.sword_y)
    if min(first, second) < UNIT_RADIUS + SWORD_RADIUS:
        units[int(second < first)].bullet_mass += SWORD_MASS
        _place_sword(duel)


@inline
def _place_sword(duel: Record) -> None:
    left, top = LAVA_COLUMNS * TILE_PX + SWORD_RADIUS, LAVA_ROWS * TILE_PX + SWORD_RADIUS
    duel.sword_x = left + uniform(duel) * (WIDTH - 2 * left)
    duel.sword_y = top + uniform(duel) * (HEIGHT - 2 * top)


@inline
def _judge(duel: Record, units: Array) -> None:
    duel.frame += 1
    if units[0].health == 0:
        duel.outcome = TIE if units[1].health == 0 else SECOND_WON
    elif units[1].health == 0:
        duel.outcome = FIRST_WON
    elif duel.frame >= DRAW_FRAMES:
        duel.outcome = TIME_UP
