"""Find, capture and send input to a window on an X display that we own."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

import mss
import numpy as np
from Xlib import XK, X, display, error
from Xlib.ext import xtest

from playglass.compiled import Array
from playglass.errors import GameError

_BUTTONS = {"mouse_left": 1, "mouse_middle": 2, "mouse_right": 3}
_KEYSYMS = {
    "enter": "Return",
    "backspace": "BackSpace",
    "shift": "Shift_L",
    "ctrl": "Control_L",
    "alt": "Alt_L",
    "page_up": "Prior",
    "page_down": "Next",
}
_GONE = (error.XError, error.ConnectionClosedError, mss.ScreenShotError, OSError)
"""What is raised when the window, or the whole display, has gone away."""

_SMALLEST_PX = 16  # toolkits keep tiny helper windows


def keysym(key: str) -> int:
    name = _KEYSYMS.get(key, key)
    return XK.string_to_keysym(name) or XK.string_to_keysym(name.capitalize())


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


class X11Window:
    def __init__(self, name: str, authority: str, title_pattern: str | None) -> None:
        with _authority(authority):
            # "unix:" keeps python-xlib from falling back to TCP.
            self._display = display.Display(f"unix{name}")
            self._capture = mss.MSS(display=name)
        # python-xlib's RandR module puts classes that it cannot parse on some core error codes.
        self._display.display.error_classes.update(error.xerror_class)
        self._display.set_error_handler(lambda *_: None)  # a window may go at any moment
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self._screen = self._display.screen()
        self._title_atoms = [self._display.intern_atom(n) for n in ("_NET_WM_NAME", "WM_NAME")]
        self._title_pattern = title_pattern
        self._window: Any = None
        self._origin = 0, 0
        self._held: frozenset[str] = frozenset()

    def close_windows(self) -> None:
        """Close every window now, so that none can pass for that of the next launch."""
        self._window = None
        with contextlib.suppress(*_GONE):
            for window in self._screen.root.query_tree().children:
                window.kill_client()
            self._display.sync()

    def grab(self) -> Array | None:
        try:
            if self._window is None or not _is_shown(self._window):
                self._window = self._find()
            return None if self._window is None else self._grab()
        except _GONE:
            self._window = None
            return None

    def title(self) -> str:
        with contextlib.suppress(*_GONE):
            if self._window is not None:
                return self._title(self._window)
        return ""

    def hold(self, keys: frozenset[str]) -> None:
        before, self._held = self._held, keys
        with contextlib.suppress(*_GONE):
            for key in [*sorted(before - keys), *sorted(keys - before)]:
                if key in _BUTTONS:
                    event, code = X.ButtonPress if key in keys else X.ButtonRelease, _BUTTONS[key]
                else:
                    event = X.KeyPress if key in keys else X.KeyRelease
                    code = self._display.keysym_to_keycode(keysym(key))
                xtest.fake_input(self._display, event, code)
            self._display.flush()

    def point(self, x: int, y: int) -> None:
        with contextlib.suppress(*_GONE):
            left, top = self._origin
            xtest.fake_input(self._display, X.MotionNotify, x=left + x, y=top + y)
            self._display.flush()

    def close(self) -> None:
        for connection in (self._capture, self._display):
            with contextlib.suppress(*_GONE):
                connection.close()

    def _find(self) -> Any:
        """Take the largest fitting window. With no window manager, we must give it the focus."""
        best, best_area = None, 0
        for window in self._screen.root.query_tree().children:
            if not _is_shown(window):
                continue
            shape = window.get_geometry()
            fits = self._title_pattern is None or re.search(
                self._title_pattern, self._title(window)
            )
            area = shape.width * shape.height
            if fits and min(shape.width, shape.height) >= _SMALLEST_PX and area > best_area:
                best, best_area = window, area
        if best is not None:
            best.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        return best

    def _grab(self) -> Array:
        shape, screen = self._window.get_geometry(), self._screen
        room_x = screen.width_in_pixels - shape.width - 2 * shape.border_width
        room_y = screen.height_in_pixels - shape.height - 2 * shape.border_width
        if min(room_x, room_y) < 0:
            raise GameError(
                f"The game's window is {shape.width}×{shape.height}, which is larger than its "
                f"display. Set window.display_size = [{shape.width + 64}, {shape.height + 64}]."
            )
        if not (0 <= shape.x <= room_x and 0 <= shape.y <= room_y):
            self._window.configure(x=0, y=0)
            shape = self._window.get_geometry()
        left, top = self._origin = shape.x + shape.border_width, shape.y + shape.border_width
        shot = self._capture.grab((left, top, left + shape.width, top + shape.height))
        return np.frombuffer(shot.raw, np.uint8).reshape(shape.height, shape.width, 4)

    def _title(self, window: Any) -> str:
        for atom in self._title_atoms:
            found = window.get_full_property(atom, X.AnyPropertyType, sizehint=256)
            if found and found.format == 8:
                return found.value.decode(errors="replace")
        return ""


def _is_shown(window: Any) -> bool:
    return bool(window.get_attributes().map_state == X.IsViewable)
