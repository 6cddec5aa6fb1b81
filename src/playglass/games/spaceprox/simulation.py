"""SpaceProx behind the interface of games.contract."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from playglass.compiled import Array, Record
from playglass.games.contract import Game, Paint
from playglass.games.spaceprox import rules, view
from playglass.scene import Scene

if TYPE_CHECKING:
    import pygame


class Simulation(Game):
    size = (rules.WIDTH, rules.HEIGHT)
    frame_s = rules.FRAME_S
    buttons: ClassVar = {
        **dict.fromkeys(("w", "up"), rules.UP),
        **dict.fromkeys(("s", "down"), rules.DOWN),
        **dict.fromkeys(("a", "left"), rules.LEFT),
        **dict.fromkeys(("d", "right"), rules.RIGHT),
        "space": rules.FIRE,
    }
    objects, screens, readings = view.OBJECTS, view.SCREENS, view.READINGS
    layers, fixed_terrain = ("wall",), True
    hard = False

    def __init__(self, copies: int, seats: int) -> None:
        super().__init__(copies, seats)
        self.players = np.zeros(copies, rules.PLAYER)
        self.enemies = np.zeros((copies, len(rules.STARTS)), rules.ENEMY)
        self.bullets = np.zeros((copies, rules.MAX_BULLETS), rules.BULLET)
        self.walls = np.tile(rules.WALLS, (copies, 1, 1))
        self.players["hard"] = self.hard
        self._parts = self.players, self.enemies, self.bullets, self.walls
        self.state |= zip(("players", "enemies", "bullets", "walls"), self._parts, strict=True)

    def begin(self, copy: int, seed: int) -> None:
        rules.begin(*self._copy(copy), seed)

    def advance(self, inputs: Array) -> None:
        rules.advance(*self._parts, inputs)

    def is_over(self, copy: int) -> bool:
        return bool(self.players[copy].health == 0)

    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        view.show(*self._parts, scene, sights, screens, readings)

    def terrain(self, row: int, layer: str) -> Array:
        return self.walls[row]

    def title(self, row: int, paused: bool = False) -> str:
        player = self.players[row]
        state = " | WASTED" if player.title_health == 0 else " | PAUSED" if paused else ""
        return (
            f"SpaceProx — playglass | HP {player.title_health} | Ammo {player.title_ammo} | "
            f"Score {player.title_score} | Best {player.title_best}{state} | "
            "WASD move, mouse aim, Space fire, P pause, R retry, Esc quit"
        )

    def painter(self, surface: "pygame.Surface") -> Paint:
        from playglass.games.spaceprox.drawing import Painter

        paint = Painter(surface).paint
        return lambda n, paused: paint(*self._copy(n), paused)

    def _copy(self, n: int) -> tuple[Record, Array, Array, Array]:
        return self.players[n], self.enemies[n], self.bullets[n], self.walls[n]
