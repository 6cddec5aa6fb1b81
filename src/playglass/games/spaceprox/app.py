"""SpaceProx in a window, for a person or for the `window` source. Its one argument is a seed."""

import os
import sys
import time

import numpy as np
import pygame

from playglass.games.contract import INPUT
from playglass.games.spaceprox import rules, view
from playglass.games.spaceprox.drawing import Painter
from playglass.games.spaceprox.simulation import Simulation

MAX_CATCH_UP_FRAMES = 3
RETRY_KEYS = (pygame.K_r, pygame.K_RETURN)


class App:
    def __init__(self, seed: int) -> None:
        self._game, self._seed = warm_up(), seed
        self._game.begin(0, seed)
        # SDL would otherwise push the whole picture through OpenGL, in software on Xvfb.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.init()
        self._painter = Painter(pygame.display.set_mode(self._game.size))
        self._codes = {pygame.key.key_code(key): bit for key, bit in self._game.buttons.items()}
        self._input = np.zeros((1, 1), INPUT)
        self._title = ""
        self._paused = self._veiled = False
        self._running = True

    def run(self) -> None:
        due = time.perf_counter()
        while self._running:
            time.sleep(max(0.0, due - time.perf_counter()))
            frames = 1 + max(0, int((time.perf_counter() - due) / rules.FRAME_S))
            due += frames * rules.FRAME_S
            for event in pygame.event.get():
                self._handle(event)
            if not self._paused:
                self._play(min(frames, MAX_CATCH_UP_FRAMES))
            self._present()

    def _handle(self, event: pygame.Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        alive = self._game.players[0].health > 0
        if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
            self._running = False
        elif event.type == pygame.MOUSEMOTION:
            held = self._input[0, 0]
            (held.x, held.y), held.pointing = event.pos, True
        elif event.type == pygame.WINDOWEXPOSED:
            pygame.display.flip()
        elif key == pygame.K_p and alive:
            self._paused = not self._paused
        elif key in RETRY_KEYS and not alive:
            self._seed += 1
            self._game.begin(0, self._seed)

    def _play(self, frames: int) -> None:
        pressed, held = pygame.key.get_pressed(), self._input[0, 0]
        held.buttons = sum({bit for code, bit in self._codes.items() if pressed[code]})
        held.frames = frames
        self._game.advance(self._input)

    def _present(self) -> None:
        game = self._game
        veiled = self._paused or game.players[0].health == 0
        if not (veiled and self._veiled):
            pygame.display.update(
                self._painter.paint(game.players[0], game.enemies[0], game.bullets[0], self._paused)
            )
        self._veiled = veiled
        if (title := game.title(0, self._paused)) != self._title:
            pygame.display.set_caption(title)
            self._title = title


def warm_up() -> Simulation:
    """Compile all that the app runs, so that it never stalls with its window open."""
    game = Simulation(1)
    game.begin(0, 0)
    game.advance(np.zeros((1, 1), INPUT))
    view.hull(game.players[0])
    view.visible_enemies(game.players[0], game.enemies[0])
    return game


def play(seed: int) -> None:
    try:
        App(seed).run()
    finally:
        pygame.quit()


if __name__ == "__main__":
    play(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
