"""A bundled game in a window, for a person or for the `window` source.

python -m playglass.games.app GAME SEED
"""

import os
import sys
import time
from collections.abc import Callable

import numpy as np
import pygame

from playglass.compiled import Array
from playglass.games import new_game
from playglass.games.contract import INPUT, Game

MAX_CATCH_UP_FRAMES = 3
RETRY_KEYS = (pygame.K_r, pygame.K_RETURN)

Rival = Callable[[Array, bool], None]
"""Called before each frame with the INPUT [2, 1], and whether it is the first of a life."""


class App:
    def __init__(self, game: Game, seed: int, rival: Rival | None = None) -> None:
        self._game, self._seed, self._rival = game, seed, rival
        warm_up(game)
        self._begin()
        # SDL would otherwise push the whole picture through OpenGL, in software on Xvfb.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.init()
        self._paint = game.painter(pygame.display.set_mode(game.size))
        self._click = game.buttons.get("mouse_left", 0)
        keys = game.buttons.keys() - {"mouse_left"}
        self._codes = {pygame.key.key_code(key): game.buttons[key] for key in keys}
        self._inputs = np.zeros((game.seats, 1), INPUT)
        self._inputs["frames"] = 1
        self._title = ""
        self._paused = self._veiled = False
        self._running = True

    def run(self) -> None:
        due, frame_s = time.perf_counter(), self._game.frame_s
        while self._running:
            time.sleep(max(0.0, due - time.perf_counter()))
            frames = 1 + max(0, int((time.perf_counter() - due) / frame_s))
            due += frames * frame_s
            for event in pygame.event.get():
                self._handle(event)
            for _ in range(0 if self._paused else min(frames, MAX_CATCH_UP_FRAMES)):
                self._play()
            self._present()
        pygame.display.quit()

    def _begin(self) -> None:
        self._game.begin(0, self._seed)
        self._seed, self._first_frame = self._seed + 1, True

    def _handle(self, event: pygame.Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
            self._running = False
        elif event.type == pygame.MOUSEMOTION:
            held = self._inputs[0, 0]
            (held.x, held.y), held.pointing = event.pos, True
        elif event.type == pygame.WINDOWEXPOSED:
            pygame.display.flip()
        elif key == pygame.K_p and not self._game.is_over(0):
            self._paused = not self._paused
        elif key in RETRY_KEYS and self._game.is_over(0):
            self._begin()

    def _play(self) -> None:
        pressed = pygame.key.get_pressed()
        bits = {bit for code, bit in self._codes.items() if pressed[code]}
        self._inputs[0, 0].buttons = sum(bits | {self._click * pygame.mouse.get_pressed()[0]})
        if self._rival is not None:
            self._rival(self._inputs, self._first_frame)
        self._game.advance(self._inputs)
        self._first_frame = False

    def _present(self) -> None:
        veiled = self._paused or self._game.is_over(0)
        if not (veiled and self._veiled):
            pygame.display.update(self._paint(0, self._paused))
        self._veiled = veiled
        if (title := self._game.title(0, self._paused)) != self._title:
            pygame.display.set_caption(title)
            self._title = title


def warm_up(game: Game) -> None:
    """Compile all that the app runs, so that it never stalls with its window open."""
    game.begin(0, 0)
    game.advance(np.zeros((game.seats, 1), INPUT))
    game.draw(0)


if __name__ == "__main__":
    App(new_game(sys.argv[1]), int(sys.argv[2])).run()
