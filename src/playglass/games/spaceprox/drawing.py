"""Draw SpaceProx, touching only the parts of the picture that change."""

from functools import cache

import pygame

from playglass.compiled import Array, Record
from playglass.games.spaceprox import rules, view

BACKGROUND, ARENA, GRID, FRAME = (2, 5, 11), (3, 6, 14), (7, 14, 25), (30, 134, 196)
WALL, WALL_EDGE = (46, 61, 84), (82, 164, 209)
HULL, CORE, BULLET = (31, 250, 107), (235, 255, 242), (255, 199, 46)
ENEMY, HALO, GLINT = (230, 41, 61), (230, 41, 61, 56), (255, 235, 235)
PANEL, HEALTHY, HURT = (8, 19, 35), (26, 242, 94), (242, 46, 56)
SCORE, SCORE_TRACK, PIP, SPENT_PIP = (102, 84, 250), (18, 29, 48), (255, 184, 46), (38, 48, 66)
HALO_PX = 8
HUD = pygame.Rect(0, 0, rules.WIDTH, 55)


class Painter:
    """Keeps a 960×640 surface up to date with one copy of the game after another."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = surface
        self._backdrop, self._walls = surface, b""
        self._stale: list[pygame.Rect] = []
        self._hud: tuple[int, int, int] | None = None

    def paint(
        self, player: Record, enemies: Array, bullets: Array, walls: Array, paused: bool
    ) -> list[pygame.Rect]:
        """Draw one copy and return the areas that changed."""
        if walls.tobytes() != self._walls:
            self._backdrop, self._walls = _backdrop(self._surface, walls), walls.tobytes()
            self._stale = [self._surface.get_rect()]
        surface, erased = self._surface, self._stale
        for area in erased:
            surface.blit(self._backdrop, area, area)
        self._stale = self._paint_actors(player, enemies, bullets, walls)
        changed = erased + self._stale
        hud = int(player.health), int(player.score), int(player.ammo)
        if hud != self._hud or HUD.collidelist(changed) >= 0:
            self._hud = hud
            changed.append(self._paint_hud(*hud))
        if player.health == 0 or paused:
            surface.blit(_veil(game_over=bool(player.health == 0)), (0, 0))
            changed = self._stale = [surface.get_rect()]
        return changed

    def _paint_actors(
        self, player: Record, enemies: Array, bullets: Array, walls: Array
    ) -> list[pygame.Rect]:
        surface, circle = self._surface, pygame.draw.circle
        visible = view.visible_enemies(player, enemies, walls)
        shown = [
            (round(x), round(y), round(radius))
            for i, (x, y, _, _, radius, *_) in enumerate(enemies.tolist())
            if visible >> i & 1
        ]
        # All halos first, so that none dims another enemy.
        areas = [surface.blit(_halo(r), (x - r - HALO_PX, y - r - HALO_PX)) for x, y, r in shown]
        for x, y, radius in shown:
            circle(surface, ENEMY, (x, y), radius)
            circle(surface, GLINT, (x - 4, y - 3), 3)
        for x, y, _, _, frames_left in bullets.tolist():
            if frames_left:
                areas.append(circle(surface, BULLET, (round(x), round(y)), rules.BULLET_RADIUS))
        areas.append(pygame.draw.polygon(surface, HULL, view.hull(player)))
        areas.append(circle(surface, CORE, (round(player.x), round(player.y)), view.CORE_RADIUS))
        return [area for area in areas if area]

    def _paint_hud(self, health: int, score: int, ammo: int) -> pygame.Rect:
        fill = self._surface.fill
        fill(PANEL, (16, 15, 239, 28))
        fill(HEALTHY if health > 50 else HURT, (20, 20, 2 * health, 11))
        fill(SCORE_TRACK, (340, 20, 280, 8))
        fill(SCORE, (340, 20, 280 * (score % view.SCORE_BAR_FULL) // view.SCORE_BAR_FULL, 8))
        fill(PANEL, (734, 15, 210, 28))
        for pip in range(12):
            fill(PIP if 2 * pip < ammo else SPENT_PIP, (round(742 + 16.45 * pip), 20, 11, 16))
        return HUD


def _backdrop(like: pygame.Surface, walls: Array) -> pygame.Surface:
    backdrop = like.copy()
    backdrop.set_alpha(None)  # copied back, not blended
    arena = pygame.Rect(16, 58, 928, 566)
    backdrop.fill(BACKGROUND)
    backdrop.fill(ARENA, arena)
    for x in range(20, arena.right, 40):
        backdrop.fill(GRID, (x, arena.top, 1, arena.height))
    for y in range(80, arena.bottom, 40):
        backdrop.fill(GRID, (arena.left, y, arena.width, 1))
    pygame.draw.rect(backdrop, FRAME, arena.inflate(2, 2), width=2)
    for left, top, right, bottom in walls.tolist():
        backdrop.fill(WALL, (left, top, right - left, bottom - top))
        backdrop.fill(WALL_EDGE, (left, top, right - left, 2))
    return backdrop


@cache
def _halo(radius: int) -> pygame.Surface:
    reach = radius + HALO_PX
    halo = pygame.Surface((2 * reach, 2 * reach), pygame.SRCALPHA)
    pygame.draw.circle(halo, HALO, (reach, reach), reach)
    return halo


@cache
def _veil(game_over: bool) -> pygame.Surface:
    """Return what is laid over the picture at game over, or else in a pause."""
    pygame.font.init()
    veil = pygame.Surface((rules.WIDTH, rules.HEIGHT), pygame.SRCALPHA)
    veil.fill((0, 0, 0, round(255 * (0.70 if game_over else 0.58))))
    if game_over:
        border = pygame.Surface(veil.get_size(), pygame.SRCALPHA)
        pygame.draw.rect(border, (255, 20, 36, round(255 * 0.55)), border.get_rect(), width=12)
        veil.blit(border, (0, 0))
        words = pygame.font.Font(None, 190).render("GAME OVER", True, HURT)
    else:
        words = pygame.font.Font(None, 120).render("PAUSED", True, (170, 180, 190))
    veil.blit(words, words.get_rect(center=(rules.WIDTH // 2, 270)))
    return veil
