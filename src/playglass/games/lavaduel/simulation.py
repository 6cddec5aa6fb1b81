"""Lava duel behind the interface of games.contract."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from playglass.compiled import Array
from playglass.games.contract import Game, Paint
from playglass.games.lavaduel import rules, view
from playglass.scene import Scene

if TYPE_CHECKING:
    import pygame

_LAYERS = {"lava": rules.LAVA, "ice": rules.ICE}
_TILE_BOXES = rules.TILE_PX * np.array(
    [(x, y, x + 1.0, y + 1.0) for y in range(rules.ROWS) for x in range(rules.COLUMNS)]
)


class Simulation(Game):
    size = (rules.WIDTH, rules.HEIGHT + view.HUD_PX)
    frame_s = rules.FRAME_S
    max_seats = 2
    buttons: ClassVar = {
        **dict.fromkeys(("w", "up"), rules.UP),
        **dict.fromkeys(("s", "down"), rules.DOWN),
        **dict.fromkeys(("a", "left"), rules.LEFT),
        **dict.fromkeys(("d", "right"), rules.RIGHT),
        **dict.fromkeys(("space", "mouse_left"), rules.FIRE),
    }
    objects, screens, readings = view.OBJECTS, view.SCREENS, view.READINGS
    layers, fixed_terrain = tuple(_LAYERS), False

    def __init__(self, copies: int, seats: int) -> None:
        super().__init__(copies, seats)
        self.duels = np.zeros(copies, rules.DUEL)
        self.tiles = np.zeros((copies, rules.ROWS, rules.COLUMNS), np.uint8)
        self.units = np.zeros((copies, 2), rules.UNIT)
        self.bullets = np.zeros((copies, 2, rules.MAX_BULLETS), rules.BULLET)
        self.state |= {name: getattr(self, name) for name in ("duels", "tiles", "units", "bullets")}

    def begin(self, copy: int, seed: int) -> None:
        rules.begin(self.duels[copy], self.tiles[copy], self.units[copy], self.bullets[copy], seed)

    def advance(self, inputs: Array) -> None:
        rules.advance(self.duels, self.tiles, self.units, self.bullets, self.bots, inputs)

    def is_over(self, copy: int) -> bool:
        return bool(self.duels[copy].outcome != rules.PLAYING)

    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        view.show(self.duels, self.units, self.bullets, scene, sights, screens, readings)

    def terrain(self, row: int, layer: str) -> Array:
        return _TILE_BOXES.compress((self._tiles_seen(row) == _LAYERS[layer]).ravel(), axis=0)

    def title(self, row: int, paused: bool = False) -> str:
        return (
            "Lava duel — playglass | WASD move, mouse aim, click or Space fire, P pause, Esc quit"
        )

    def painter(self, surface: "pygame.Surface") -> Paint:
        from playglass.games.lavaduel.drawing import Painter

        painter = Painter(surface)

        def paint(row: int, paused: bool) -> "list[pygame.Rect]":
            seat, n = divmod(row, self.copies)
            tiles = self._tiles_seen(row)
            return painter.paint(self.duels[n], tiles, self.units[n], self.bullets[n], seat, paused)

        return paint

    def _tiles_seen(self, row: int) -> Array:
        seat, copy = divmod(row, self.copies)
        return self.tiles[copy, :, :: -1 if seat else 1]
