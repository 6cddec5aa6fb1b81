"""SpaceProx behind the interface of games.contract."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from playglass.compiled import Array
from playglass.games.spaceprox import rules, view
from playglass.scene import Scene


class Simulation:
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
    terrain: ClassVar = {"wall": rules.WALLS}

    def __init__(self, copies: int) -> None:
        self.players = np.zeros(copies, rules.PLAYER)
        self.enemies = np.zeros((copies, len(rules.STARTS)), rules.ENEMY)
        self.bullets = np.zeros((copies, rules.MAX_BULLETS), rules.BULLET)
        self.state = {"players": self.players, "enemies": self.enemies, "bullets": self.bullets}

    def begin(self, row: int, seed: int) -> None:
        rules.begin(self.players[row], self.enemies[row], self.bullets[row], seed)

    def advance(self, inputs: Array) -> None:
        rules.advance(self.players, self.enemies, self.bullets, inputs)

    def show(self, scene: Scene, sights: Array, screens: Array, readings: Array) -> None:
        view.show(self.players, self.enemies, self.bullets, scene, sights, screens, readings)

    def draw(self, row: int) -> Array:
        paint, picture = self._easel
        paint(self.players[row], self.enemies[row], self.bullets[row])
        return picture

    def title(self, row: int, paused: bool = False) -> str:
        player = self.players[row]
        state = " | WASTED" if player.title_health == 0 else " | PAUSED" if paused else ""
        return (
            f"SpaceProx — playglass | HP {player.title_health} | Ammo {player.title_ammo} | "
            f"Score {player.title_score} | Best {player.title_best}{state} | "
            "WASD move, mouse aim, Space fire, P pause, R retry, Esc quit"
        )

    @cached_property
    def _easel(self) -> tuple[Callable[..., object], Array]:
        import pygame  # the `sim` source never draws

        from playglass.games.spaceprox.drawing import Painter

        picture = np.full((rules.HEIGHT, rules.WIDTH, 4), 255, np.uint8)
        return Painter(pygame.image.frombuffer(picture.data, self.size, "BGRA")).paint, picture
