"""Two ways to capture on X11: on a display that we own, and on the user's own."""

import contextlib
import os
from collections.abc import Callable, Container, Iterator
from typing import Any

import mss
import numpy as np
from Xlib import X, Xatom
from Xlib.ext import composite

from playglass.desktop.contract import Area, Frame, WindowInfo
from playglass.desktop.x11 import FULLSCREEN, TITLES, X11, is_shown
from playglass.desktop.x11_input import GONE, if_gone
from playglass.errors import GameError

_REMOVE, _TOGGLE = 0, 2


class SharedX11(X11):
    """A window is drawn off screen first, so it is seen whole when covered or partly outside."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._redirected = 0

    @if_gone(None)
    def capture(self, handle: int) -> Frame | None:
        window = self._window(handle)
        if not is_shown(window) or self.is_minimised(handle):
            return None
        if not (self._display.has_extension("Composite") and self._screen.root_depth in (24, 32)):
            raise GameError("The X display needs the Composite extension and 24-bit colour.")
        # A new window may have the old one's handle. Its capture fails once, which says so.
        redirected, self._redirected = self._redirected, 0
        if handle != redirected:
            window.composite_redirect_window(composite.RedirectAutomatic)
        pixmap = window.composite_name_window_pixmap()
        try:
            whole, border = pixmap.get_geometry(), window.get_geometry().border_width
            width, height = whole.width - 2 * border, whole.height - 2 * border
            data = pixmap.get_image(border, border, width, height, X.ZPixmap, 0xFFFFFFFF).data
        finally:
            pixmap.free()
        self._redirected = handle
        return np.frombuffer(bytearray(data), np.uint8).reshape(height, width, 4)


class OwnedX11(SharedX11):
    """Nothing covers a window but the game's own, so the fast capture of the root will do.

    Asking the server costs more than the capture, so answers are kept until it tells of a change.
    There is no window manager, so we give the focus and the full screen ourselves.
    """

    def __init__(self, name: str, authority: str) -> None:
        with _authority(authority):
            super().__init__(name)
            self._grabber = mss.MSS(display=name)
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self._repeating = [0] * len(self._repeating)
        self._name_atoms = set(map(self._display.get_atom, TITLES))
        self._known: dict[tuple[Any, ...], Any] = {}
        self._focused = 0
        self._windowed: dict[int, Any] = {}
        """The shape that each window had before it filled the screen."""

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
        if min(self._room(width, height)) < 0:
            return super().capture(handle)
        try:
            shot = self._grabber.grab((left, top, left + width, top + height))
        except AssertionError:  # how mss tells of a display that went in the middle of a request
            return None
        if self._kept(self._on_screen, handle) != area:  # it went, or moved, just before the grab
            return self.capture(handle)
        return np.frombuffer(shot.raw, np.uint8).reshape(height, width, 4)

    def activate(self, handle: int) -> None:
        self._focused = handle
        super().activate(handle)

    @if_gone(None)
    def move_pointer(self, x: int, y: int, relative: bool = False) -> None:
        """A window that is larger than the screen is slid until the place is on the screen."""
        room_x, room_y = self._room(1, 1)
        to_x, to_y = (x, y) if relative else (min(max(x, 0), room_x), min(max(y, 0), room_y))
        if (to_x, to_y) != (x, y):
            shape = (window := self._window(self._focused)).get_geometry()
            window.configure(x=shape.x + to_x - x, y=shape.y + to_y - y)
            self._display.sync()
        super().move_pointer(to_x, to_y, relative)

    def _notice(self, event: Any) -> None:
        super()._notice(event)
        self._manage(event)
        if event.type == X.PropertyNotify:  # many games change their title all the time
            if event.atom in self._name_atoms:
                for question in (self._watched_title, self._describe):
                    self._known.pop((question.__name__, event.window.id), None)
        elif event.type != X.ClientMessage:
            self._known.clear()

    @if_gone(None)
    def _manage(self, event: Any) -> None:
        atom = self._display.get_atom
        if event.type == X.MapNotify:
            if atom(FULLSCREEN) in (self._property(event.window, "_NET_WM_STATE") or ()):
                self._set_fullscreen(event.window, True)
            if event.window.id == self._focused:  # it lost the focus while it was away
                self.activate(self._focused)
        elif event.type == X.DestroyNotify:
            self._windowed.pop(event.window.id, None)
        elif event.type == X.ClientMessage and event.client_type == atom("_NET_WM_STATE"):
            action, *states = event.data[1][:3]
            toggled_off = action == _TOGGLE and event.window.id in self._windowed
            if atom(FULLSCREEN) in states:
                self._set_fullscreen(event.window, action != _REMOVE and not toggled_off)

    def _set_fullscreen(self, window: Any, wanted: bool) -> None:
        atom, screen = self._display.get_atom, self._screen
        window.change_property(atom("_NET_WM_STATE"), Xatom.ATOM, 32, [atom(FULLSCREEN)] * wanted)
        if wanted:
            self._windowed.setdefault(window.id, window.get_geometry())
            size = {"width": screen.width_in_pixels, "height": screen.height_in_pixels}
            window.configure(x=0, y=0, border_width=0, **size)
        elif (shape := self._windowed.pop(window.id, None)) is not None:
            window.configure(x=shape.x, y=shape.y, width=shape.width, height=shape.height)
        self._display.sync()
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
        """Return where a window is, having moved it wholly onto the screen if it fits there."""
        window = self._window(handle)
        if not is_shown(window):
            return None
        shape = window.get_geometry()
        room_x, room_y = self._room(shape.width, shape.height)
        corner = shape.x + shape.border_width, shape.y + shape.border_width
        if min(room_x, room_y) >= 0 and not (0 <= corner[0] <= room_x and 0 <= corner[1] <= room_y):
            window.configure(x=-shape.border_width, y=-shape.border_width)
            self._display.sync()
            corner = 0, 0
        return Area(*corner, shape.width, shape.height)

    def _room(self, width: int, height: int) -> tuple[int, int]:
        return self._screen.width_in_pixels - width, self._screen.height_in_pixels - height

    @if_gone(None)
    def close_windows(self) -> None:
        """Close every window now, so that none can pass for that of the next launch."""
        for window in self._root.query_tree().children:
            window.kill_client()
        self._display.sync()

    def close(self) -> None:
        with contextlib.suppress(*GONE):
            self._grabber.close()
        super().close()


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
