"""One copy of a game on its own private X display."""

import os
from pathlib import Path

from playglass.desktop.contract import Frame, WindowInfo
from playglass.desktop.display import PrivateDisplay
from playglass.desktop.hosted import HostedGame
from playglass.desktop.launcher import Launcher
from playglass.desktop.x11_capture import OwnedX11
from playglass.errors import GameError
from playglass.profile.schema import Profile

_SMALLEST_DISPLAY = 1280, 1024
_GAME_ENV = {
    **dict.fromkeys(("SDL_AUDIODRIVER", "SDL_AUDIO_DRIVER"), "dummy"),
    "ALSOFT_DRIVERS": "null",
    # Whatever else a game plays sound with finds no server and no device.
    "PULSE_SERVER": f"unix:{os.devnull}",
    **dict.fromkeys(("PIPEWIRE_REMOTE", "ALSA_CONFIG_PATH"), os.devnull),
    "SDL_FRAMEBUFFER_ACCELERATION": "0",  # OpenGL on Xvfb is software, and slow
    "SDL_RENDER_DRIVER": "software",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # a single-instance game would find the user's copy
}


class PrivateDesktop(HostedGame):
    """See `Desktop`. Nothing is started until the first launch."""

    _launcher: Launcher
    _backend: OwnedX11 | None

    def __init__(self, profile: Profile, launcher: Launcher) -> None:
        super().__init__(profile, launcher)
        width, height = map(max, profile.window_size, _SMALLEST_DISPLAY)
        self._size = self._needed = profile.window.display_size or (width, height)
        self._display: PrivateDisplay | None = None

    def launch(self, seed: int) -> None:
        usable = self._display and self._display.running and self._size == self._needed
        if self._display is None or self._backend is None or not usable:
            self._close_display()
            self._size = self._needed
            self._display = PrivateDisplay(self._size, self._settings.display_options)
            self._backend = OwnedX11(self._display.name, self._display.authority)
        self._launcher.kill()
        self._backend.close_windows()
        self._forget_windows()
        nowhere = str(Path(self._display.authority).with_name("none"))
        place = {"DISPLAY": self._display.name, "XAUTHORITY": self._display.authority}
        self._launcher.start(seed, _GAME_ENV, place | {"WAYLAND_DISPLAY": nowhere})

    def grab(self) -> Frame | None:
        """A window that outgrows the display is slow to capture, so the next launch has room."""
        frame, (width, height) = super().grab(), self._window_size
        if width > self._needed[0] or height > self._needed[1]:
            if self._settings.display_size:
                raise GameError(
                    f"The game's window is {width}×{height}, which is larger than its display. Set "
                    f"window.display_size = [{width + 64}, {height + 64}], or leave it out."
                )
            self._needed = max(width, self._size[0]), max(height, self._size[1])
        return frame

    def popup(self) -> str | None:
        """A window that was set aside may take the focus by itself, and must give it back."""
        title, target = super().popup(), self._popup or self._main
        if (
            self._bystanders
            and self._backend
            and target
            and not self._backend.has_focus(target.handle)
        ):
            self._turn_to(target)
        return title

    def exit_code(self) -> int | None:
        code = super().exit_code()
        return (code or 1) if self._display and not self._display.running else code

    def hindrance(self) -> str | None:
        return None

    def close(self) -> None:
        self._close_display()
        self._launcher.close()

    def _close_display(self) -> None:
        self._launcher.stop()
        for part in (self._backend, self._display):
            if part is not None:
                part.close()
        self._backend = self._display = None
        self._held = frozenset()

    def _belongs(self, window: WindowInfo) -> bool:
        return True

    def _turn_to(self, window: WindowInfo) -> None:
        if self._backend is not None:
            self._backend.activate(window.handle)  # there is no window manager to do it
