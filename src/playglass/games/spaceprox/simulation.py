"""SpaceProx behind the interface of games.contract."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from playglass.compiled import Array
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

    def __init__(self, copies: int, seats: int) -> None:
        super().__init__(copies, seats)
        self.players = np.zeros(copies, rules.PLAYER)
        self.enemies = np.zeros((copies, len(rules.STARTS)), rules.ENEMY)
        self.bullets = np.zeros((copies, rules.MAX_BULLETS), rules.BULLET)
        self.state |= {"players": self.players, "enemies": self.enemies, "bullets": self.bullets}

    def begin(self, copy: int, seed: int) -> None:
        rules.begin(self.players[copy], self.enemies[copy], self.bullets[copy], seed)

    def advance(self, inputs: Array) -> None:
        rules.advance(self.players, self.enemies, self.bullets, inputs)

    def is_over(self, copy: int) -> bool:
        return bool(self.players[copy].health == 0)

    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        view.show(self.players, self.enemies, self.bullets, scene, sights, screens, readings)

    def terrain(self, row: int, layer: str) -> Array:
        return np.array(rules.WALLS)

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
        return lambda n, paused: paint(self.players[n], self.enemies[n], self.bullets[n], paused)
