"""The connection to an X display, and its keyboard and pointer."""

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import mss
from Xlib import XK, X, display, error
from Xlib.ext import xinput, xtest

from playglass.desktop.contract import BUTTONS
from playglass.desktop.keys import CHARACTERS, SCAN_CODES
from playglass.desktop.x11_layout import us_layout
from playglass.errors import GameError

F = TypeVar("F", bound=Callable[..., Any])

GONE = (error.XError, error.ConnectionClosedError, mss.ScreenShotError, OSError)
"""What is raised when a window, or the whole display, has gone away."""

_LONG_AGO = 1
_KEYSYMS = {
    **{"enter": "Return", "backspace": "BackSpace", "page_up": "Prior", "page_down": "Next"},
    **{"shift": "Shift_L", "ctrl": "Control_L", "alt": "Alt_L"},
    **{"right_shift": "Shift_R", "right_ctrl": "Control_R"},
    **{"bracket_left": "bracketleft", "bracket_right": "bracketright"},
    **{f"numpad_{key}": f"KP_{key.title()}" for key in ("multiply", "divide", "enter")},
}
_FIRST_CODE = 8  # an X key code is the scan code plus this


def if_gone(answer: Any) -> Callable[[F], F]:
    """Let a method give this answer when what it asks about has gone."""

    def decorate(method: F) -> F:
        @functools.wraps(method)
        def guarded(*arguments: Any, **options: Any) -> Any:
            try:
                return method(*arguments, **options)
            except GONE:
                return answer

        return guarded  # type: ignore[return-value]

    return decorate


class X11Input:
    def __init__(self, name: str) -> None:
        try:
            # "unix:" keeps python-xlib from falling back to TCP.
            self._display = display.Display(f"unix{name}" if name.startswith(":") else name)
        except (error.DisplayError, error.ConnectionClosedError, OSError) as cause:
            raise GameError(f"The X display {name} cannot be opened: {cause}") from None
        # python-xlib's RandR module puts classes that it cannot parse on some core error codes.
        self._display.display.error_classes.update(error.xerror_class)
        self._display.set_error_handler(lambda *_: None)  # a window may go at any moment
        self._name, self._screen = name, self._display.screen()
        self._root = self._screen.root
        self._repeating = self._display.get_keyboard_control().auto_repeats

    @if_gone((0, 0))
    def pointer(self) -> tuple[int, int]:
        found = self._root.query_pointer()
        return found.root_x, found.root_y

    @if_gone(None)
    def move_pointer(self, x: int, y: int, relative: bool = False) -> None:
        xtest.fake_input(self._display, X.MotionNotify, int(relative), x=x, y=y)
        self._display.flush()

    @if_gone(None)
    def place_pointer(self, x: int, y: int) -> None:
        self._root.warp_pointer(x, y)
        self._display.flush()

    @if_gone(False)
    def is_pointer_grabbed(self, handle: int) -> bool:
        """Ask for a grab at a time long past. It is refused, and the reason tells."""
        modes = X.GrabModeAsync, X.GrabModeAsync
        answer = self._root.grab_pointer(False, 0, *modes, X.NONE, X.NONE, _LONG_AGO)
        if answer == X.GrabSuccess:  # the server's clock has wrapped round
            self._display.ungrab_pointer(X.CurrentTime)
            self._display.flush()
        return bool(answer == X.AlreadyGrabbed)

    @if_gone(None)
    def press(self, key: str, down: bool) -> None:
        if key in BUTTONS:
            event = X.ButtonPress if down else X.ButtonRelease
            xtest.fake_input(self._display, event, 1 + BUTTONS.index(key))
        else:
            # While we hold a key it must not repeat: a game would count many presses.
            code = self._code(key)
            if down:
                self._set_repeat(code, X.AutoRepeatModeOff)
            xtest.fake_input(self._display, X.KeyPress if down else X.KeyRelease, code)
            if not down:
                self._set_repeat(code, X.AutoRepeatModeOn)
        self._display.flush()

    @if_gone(None)
    def drop(self, keys: Iterable[str]) -> None:
        """Take the keyboard for an instant, so that the releases come to us."""
        if keys := list(keys):
            self._root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
            for key in keys:
                self.press(key, False)
            self._display.sync()
            self._display.ungrab_keyboard(X.CurrentTime)
            self._display.sync()

    @if_gone(frozenset())
    def keys_down(self, among: Iterable[str]) -> frozenset[str]:
        keymap = self._display.query_keymap()
        self._take_events()  # or they would pile up

        def is_down(key: str) -> bool:
            if key in BUTTONS:
                return bool(self._root.query_pointer().mask & X.Button1Mask << BUTTONS.index(key))
            return _has_bit(keymap, self._code(key))

        return frozenset(filter(is_down, among))

    def with_us_layout(self) -> contextlib.AbstractContextManager[None]:
        symbols = {key: self._display.keycode_to_keysym(self._code(key), 0) for key in CHARACTERS}
        second = {self._display.keycode_to_keysym(self._code(key), 2) for key in CHARACTERS}
        wanted = {key: _symbol(key) for key in CHARACTERS}
        if symbols == wanted and second <= {X.NoSymbol, *wanted.values()}:
            return contextlib.nullcontext()
        devices = self._display.xinput_query_device(xinput.AllDevices).devices
        ours = min(each.deviceid for each in devices if each.name.endswith("XTEST keyboard"))
        return us_layout(self._name, ours)

    def close(self) -> None:
        with contextlib.suppress(*GONE):
            self._display.sync()
            self._display.close()

    def _take_events(self) -> None:
        for _ in range(self._display.pending_events()):
            self._notice(self._display.next_event())

    def _notice(self, event: Any) -> None:
        pass

    def _code(self, key: str) -> int:
        if key in SCAN_CODES:
            return SCAN_CODES[key] + _FIRST_CODE
        return int(self._display.keysym_to_keycode(_symbol(key)))

    def _set_repeat(self, code: int, mode: int) -> None:
        if _has_bit(self._repeating, code):
            self._display.change_keyboard_control(key=code, auto_repeat_mode=mode)


def _symbol(key: str) -> int:
    name = _KEYSYMS.get(key, key)
    return int(XK.string_to_keysym(name) or XK.string_to_keysym(name.capitalize()))


def _has_bit(octets: list[int], bit: int) -> bool:
    return bool(octets[bit // 8] >> bit % 8 & 1)
