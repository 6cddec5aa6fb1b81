"""Draw one seat's view of Lava duel: its own unit is blue and starts on the left."""

from functools import cache

import pygame

from playglass.compiled import Array, Record
from playglass.games.lavaduel import rules, view
from playglass.scene import NO_SCREEN

GROUND = {
    rules.GRASS: ((52, 112, 62), (47, 104, 57)),
    rules.ICE: ((168, 214, 232), (176, 220, 236)),
    rules.LAVA: ((176, 48, 16), (188, 58, 16)),
}
"""Two shades of each, laid like a chessboard."""
BODIES, EYES = ((24, 60, 150), (88, 24, 96)), ((120, 255, 255), (255, 130, 255))
BULLETS, OUTLINE, SWORD = ((40, 150, 255), (255, 230, 40)), (12, 14, 20), (255, 255, 255)
PANEL, TRACK, LABEL = (18, 20, 28), (44, 48, 62), (170, 176, 192)
BAR_COLOURS = ((70, 220, 110), (240, 160, 60), (150, 130, 250), (255, 80, 60))
BAR_LEFTS, BAR_TOP, BAR_PX, BAR_HEIGHT, BAR_PITCH = (70, 550), rules.HEIGHT + 5, 400, 10, 14
BANNER = pygame.Rect(0, 0, rules.WIDTH, 56)
BANNERS = {
    "won": ((20, 150, 130), "You win.  R plays again"),
    "lost": ((110, 20, 40), "You lose.  R plays again"),
    "tie": ((110, 90, 30), "Both burned.  R plays again"),
    "time_up": ((70, 80, 110), "Time is up: a draw.  R plays again"),
    "paused": ((60, 60, 60), "Paused.  P goes on"),
}


class Painter:
    """Keeps a surface up to date, touching only what changes while the map stays the same."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface, self._backdrop = surface, surface.copy()
        self._backdrop.set_alpha(None)  # copied back, not blended
        self._tiles = b""
        self._stale: list[pygame.Rect] = []

    def paint(
        self, duel: Record, tiles: Array, units: Array, bullets: Array, seat: int, paused: bool
    ) -> list[pygame.Rect]:
        """Draw a copy from one seat, and return the areas that changed."""
        surface, erased = self._surface, self._stale
        if tiles.tobytes() != self._tiles:
            self._tiles, erased = tiles.tobytes(), [surface.get_rect()]
            _paint_backdrop(self._backdrop, tiles)
        for area in erased:
            surface.blit(self._backdrop, area, area)
        order = [seat, 1 - seat]
        surface.set_clip((0, 0, rules.WIDTH, rules.HEIGHT))
        self._stale = []
        screen = view.screen_of(duel.outcome, seat)
        if paused or screen != NO_SCREEN:
            banner = _banner("paused" if paused else view.SCREENS[screen])
            self._stale.append(surface.blit(banner, BANNER))
        self._stale += self._paint_actors(duel, units[order], bullets[order], seat)
        surface.set_clip(None)
        for left, unit in zip(BAR_LEFTS, units[order], strict=True):
            shares = zip(view.gauges(unit), view.GAUGES.values(), BAR_COLOURS, strict=True)
            for line, (value, full, colour) in enumerate(shares):
                bar = left, BAR_TOP + line * BAR_PITCH, round(BAR_PX * value / full), BAR_HEIGHT
                self._stale.append(surface.fill(colour, bar))
        return [area for area in erased + self._stale if area]

    def _paint_actors(
        self, duel: Record, units: Array, bullets: Array, seat: int
    ) -> list[pygame.Rect]:
        surface, draw = self._surface, pygame.draw

        def at(x: float, y: float) -> tuple[int, int]:
            return round(rules.WIDTH - x if seat else x), round(y)

        x, y = at(duel.sword_x, duel.sword_y)
        areas = [draw.circle(surface, OUTLINE, (x, y), rules.SWORD_RADIUS + 2)]
        surface.fill(SWORD, (x - 2, y - 12, 4, 22))
        surface.fill(SWORD, (x - 7, y + 1, 14, 4))
        for unit, body in zip(units, BODIES, strict=True):
            centre = at(unit.x, unit.y)
            muzzle = at(unit.x + 21 * unit.aim_x, unit.y + 21 * unit.aim_y)
            areas.append(draw.line(surface, OUTLINE, centre, muzzle, width=7))
            areas.append(draw.circle(surface, OUTLINE, centre, rules.UNIT_RADIUS))
            draw.circle(surface, body, centre, rules.UNIT_RADIUS - 2)
        for own, colour in zip(bullets.tolist(), BULLETS, strict=True):
            flying = [at(x, y) for x, y, _, _, mass in own if mass]
            areas += [draw.circle(surface, colour, each, rules.BULLET_RADIUS) for each in flying]
        for other in (1, 0):
            draw.circle(
                surface, EYES[other], at(units[other].x, units[other].y), view.EYE_RADII[other]
            )
        return areas


def _paint_backdrop(backdrop: pygame.Surface, tiles: Array) -> None:
    backdrop.fill(PANEL)
    for row, kinds in enumerate(tiles.tolist()):
        for column, kind in enumerate(kinds):
            tile = column * rules.TILE_PX, row * rules.TILE_PX, rules.TILE_PX, rules.TILE_PX
            backdrop.fill(GROUND[kind][(row + column) % 2], tile)
    for left in BAR_LEFTS:
        for line, label in enumerate(("health", "hit factor", "shot mass", "burning")):
            top = BAR_TOP + line * BAR_PITCH
            backdrop.fill(TRACK, (left, top, BAR_PX, BAR_HEIGHT))
            backdrop.blit(_text(label, 17, LABEL), (left - 62, top - 1))


@cache
def _text(words: str, size: int, colour: tuple[int, int, int]) -> pygame.Surface:
    pygame.font.init()
    return pygame.font.Font(None, size).render(words, True, colour)


@cache
def _banner(screen: str) -> pygame.Surface:
    colour, words = BANNERS[screen]
    banner, text = pygame.Surface(BANNER.size), _text(words, 44, (225, 225, 215))
    banner.fill(colour)
    banner.blit(text, text.get_rect(center=BANNER.center))
    return banner
