"""Two ways to capture on X11: on a display that we own, and on the user's own."""

import contextlib
import os
from collections.abc import Callable, Container, Iterator
from typing import Any

import mss
import numpy as np
from Xlib import X
from Xlib.ext import composite

from playglass.desktop.contract import Area, Frame, WindowInfo
from playglass.desktop.x11 import TITLES, X11, is_shown, process_name
from playglass.desktop.x11_input import GONE, if_gone
from playglass.errors import GameError


class OwnedX11(X11):
    """Nothing covers a window but the game's own, so the fast capture of the root will do.

    Asking the server costs more than the capture, so answers are kept until it tells of a change.
    """

    def __init__(self, name: str, authority: str) -> None:
        with _authority(authority):
            super().__init__(name)
            self._grabber = mss.MSS(display=name)
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self._repeating = [0] * len(self._repeating)
        self._name_atoms = set(map(self._display.get_atom, TITLES))
        self._known: dict[tuple[Any, ...], Any] = {}

    @if_gone([])
    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        handles = self._kept(self._handles)
        found = (self._kept(self._describe, each) for each in handles if each not in ignoring)
        return [each for each in found if each]

    @if_gone(None)
    def area(self, handle: int) -> Area | None:
        return self._kept(super().area, handle)

    @if_gone("")
    def title(self, handle: int) -> str:
        return self._kept(self._watched_title, handle)

    @if_gone(None)
    def capture(self, handle: int) -> Frame | None:
        if (area := self._kept(self._on_screen, handle)) is None:
            return None
        left, top, width, height = area
        try:
            shot = self._grabber.grab((left, top, left + width, top + height))
        except AssertionError:  # how mss tells of a display that went in the middle of a request
            return None
        if self._kept(self._on_screen, handle) != area:  # it went, or moved, just before the grab
            return self.capture(handle)
        return np.frombuffer(shot.raw, np.uint8).reshape(height, width, 4)

    def _notice(self, event: Any) -> None:
        super()._notice(event)
        if event.type == X.PropertyNotify:  # many games change their title all the time
            if event.atom in self._name_atoms:
                for question in (self._watched_title, self._describe):
                    self._known.pop((question.__name__, event.window.id), None)
        elif event.type != X.ClientMessage:
            self._known.clear()

    def _kept(self, question: Callable[..., Any], *arguments: int) -> Any:
        self._take_events()
        if (key := (question.__name__, *arguments)) not in self._known:
            self._known[key] = question(*arguments)
        return self._known[key]

    def _watched_title(self, handle: int) -> str:
        self._window(handle).change_attributes(event_mask=X.PropertyChangeMask)
        return super().title(handle)

    def _on_screen(self, handle: int) -> Area | None:
        """Return where a window is, having moved it wholly onto the screen."""
        window, screen = self._window(handle), self._screen
        if not is_shown(window):
            return None
        shape = window.get_geometry()
        room_x = screen.width_in_pixels - shape.width - 2 * shape.border_width
        room_y = screen.height_in_pixels - shape.height - 2 * shape.border_width
        if min(room_x, room_y) < 0:
            raise GameError(
                f"The game's window is {shape.width}×{shape.height}, which is larger than its "
                f"display. Set window.display_size = [{shape.width + 64}, {shape.height + 64}]."
            )
        if not (0 <= shape.x <= room_x and 0 <= shape.y <= room_y):
            window.configure(x=0, y=0)
            shape = window.get_geometry()
        return Area(
            shape.x + shape.border_width, shape.y + shape.border_width, shape.width, shape.height
        )

    @if_gone(None)
    def close_windows(self, sparing: Container[str]) -> None:
        """Close every window now, so that none can pass for that of the next launch."""
        for window in self._root.query_tree().children:
            if not sparing or process_name(self._pid(window.id)) not in sparing:
                window.kill_client()
        self._display.sync()

    def close(self) -> None:
        with contextlib.suppress(*GONE):
            self._grabber.close()
        super().close()


class SharedX11(X11):
    """A window is drawn off screen first, so it is seen whole when covered or partly outside."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._redirected = 0, 0
        if not (self._display.has_extension("Composite") and self._screen.root_depth in (24, 32)):
            self.close()
            raise GameError(
                f"The X display {name} needs the Composite extension and 24-bit colour."
            )

    @if_gone(None)
    def capture(self, handle: int) -> Frame | None:
        window = self._window(handle)
        if not is_shown(window) or self.is_minimised(handle):
            return None
        if (owned := (handle, self._pid(handle))) != self._redirected:  # handles are used again
            self._redirected = owned
            window.composite_redirect_window(composite.RedirectAutomatic)
        pixmap = window.composite_name_window_pixmap()
        try:
            whole, border = pixmap.get_geometry(), window.get_geometry().border_width
            width, height = whole.width - 2 * border, whole.height - 2 * border
            data = pixmap.get_image(border, border, width, height, X.ZPixmap, 0xFFFFFFFF).data
        finally:
            pixmap.free()
        return np.frombuffer(bytearray(data), np.uint8).reshape(height, width, 4)


@contextlib.contextmanager
def _authority(path: str) -> Iterator[None]:
    """Both client libraries take the cookie from the environment alone."""
    before = os.environ.get("XAUTHORITY")
    os.environ["XAUTHORITY"] = path
    try:
        yield
    finally:
        del os.environ["XAUTHORITY"]
        if before is not None:
            os.environ["XAUTHORITY"] = before
