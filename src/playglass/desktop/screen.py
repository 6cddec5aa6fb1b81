"""Whether the user has a screen on which we can show a window."""

import os

from playglass.errors import GameError


def require_screen(fix: str) -> None:
    import pygame

    try:
        pygame.display.init()
        driver = pygame.display.get_driver()
    except pygame.error:
        driver = None
    # With no desktop, SDL quietly draws into memory instead, unless told which driver to use.
    if driver is None or (driver in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ):
        raise GameError(f"There is no screen to open a window on. {fix}")
