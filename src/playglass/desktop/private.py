"""One copy of a game on its own private X display."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from playglass.compiled import Array
from playglass.desktop.display import PrivateDisplay
from playglass.desktop.process import Process
from playglass.desktop.x11 import X11Window
from playglass.errors import GameError
from playglass.profile.schema import Profile

_SMALLEST_DISPLAY = 1280, 1024
_GAME_ENV = {
    # Left to choose, toolkits would open on the user's own Wayland desktop.
    "SDL_VIDEODRIVER": "x11",
    "SDL_VIDEO_DRIVER": "x11",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "XDG_SESSION_TYPE": "x11",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_FRAMEBUFFER_ACCELERATION": "0",  # OpenGL on Xvfb is software, and slow
    "OPENBLAS_NUM_THREADS": "1",
}


class PrivateDesktop:
    """See `Desktop`. Nothing is started until the first launch."""

    def __init__(self, profile: Profile, command: Sequence[str]) -> None:
        self._profile, self._command = profile, command
        self._display: PrivateDisplay | None = None
        self._window: X11Window | None = None
        self._game: Process | None = None
        self._killed: Process | None = None

    def launch(self, seed: int) -> None:
        if self._killed is not None:
            self._killed.close()
        # Waiting for the old game to go would cost the other copies part of their step.
        self._killed, self._game = self._game, None
        if self._display is None or self._window is None or not self._display.running:
            self._display, self._window = self._open_display()
        if self._killed is not None:
            self._killed.kill()
        self._window.close_windows()
        self._game = self._start(self._display, seed)

    def exit_code(self) -> int | None:
        if self._display is not None and not self._display.running:
            return (self._game and self._game.exit_code()) or 1
        return self._game.exit_code() if self._game else None

    def error_output(self) -> str:
        return self._game.error_output() if self._game else ""

    def grab(self) -> Array | None:
        return self._window.grab() if self._window else None

    def title(self) -> str:
        return self._window.title() if self._window else ""

    def hold(self, keys: frozenset[str]) -> None:
        if self._window:
            self._window.hold(keys)

    def point(self, x: int, y: int) -> None:
        if self._window:
            self._window.point(x, y)

    def close(self) -> None:
        for part in (self._killed, self._game, self._window, self._display):
            if part is not None:
                part.close()
        self._killed = self._game = self._window = self._display = None

    def _open_display(self) -> tuple[PrivateDisplay, X11Window]:
        self.close()
        (width, height), settings = self._profile.game.size, self._profile.window
        fitting = max(width, _SMALLEST_DISPLAY[0]), max(height, _SMALLEST_DISPLAY[1])
        self._display = PrivateDisplay(settings.display_size or fitting)
        return self._display, X11Window(self._display.name, self._display.authority, settings.title)

    def _start(self, display: PrivateDisplay, seed: int) -> Process:
        game = self._profile.game
        env = {**os.environ, **_GAME_ENV, **game.env}
        env |= {"DISPLAY": display.name, "XAUTHORITY": display.authority}
        env["WAYLAND_DISPLAY"] = str(Path(display.authority).with_name("none"))
        env["PATH"] = os.pathsep.join([env.get("PATH", os.defpath), "/usr/games"])
        command = [
            word.replace("{python}", sys.executable).replace("{seed}", str(seed % 2**31))
            for word in self._command
        ]
        try:
            return Process(command, env=env, cwd=game.folder)
        except (OSError, ValueError) as error:
            raise GameError(
                f"The game of {self._profile.name} cannot be started: {error}. Check game.command, "
                f"which runs in {game.folder or Path.cwd()}."
            ) from None
