"""The user's own screen: whether there is one, and the back end that drives it."""

import os
import re
import sys

from playglass.desktop.contract import Backend
from playglass.errors import GameError

_ELSEWHERE = "The bundled games run anywhere, with --source sim or pixels."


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


def desktop_name() -> str:
    """Return the same word for every process that shares a keyboard."""
    if sys.platform == "win32":
        return "windows"
    return re.sub(r"\W|^unix|\.\d+$", "", os.environ.get("DISPLAY", ""))


def open_backend() -> Backend:
    if sys.platform == "win32":
        from playglass.desktop.win32 import Win32

        return Win32()
    if sys.platform != "linux":
        raise GameError(f"playglass cannot see or drive windows on this system. {_ELSEWHERE}")
    if os.environ.get("WAYLAND_DISPLAY") or not os.environ.get("DISPLAY"):
        found = (
            "Wayland, which hides other programs' windows"
            if os.environ.get("WAYLAND_DISPLAY")
            else "not there"
        )
        raise GameError(
            f"This needs an X11 desktop, and yours is {found}. Log in to an X11 session, or give "
            f"game.command and let playglass start the game on a private display. {_ELSEWHERE}"
        )
    from playglass.desktop.x11_capture import SharedX11

    return SharedX11(os.environ["DISPLAY"])
