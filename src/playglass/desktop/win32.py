"""The Win32 back end. See `Backend`."""

import contextlib
import ctypes
import sys
from collections.abc import Container, Iterable
from ctypes import wintypes
from pathlib import Path

from playglass.desktop.contract import BUTTONS, Area, Frame, WindowInfo
from playglass.desktop.keys import CHARACTERS, SCAN_CODES

assert sys.platform == "win32"

from playglass.desktop import win32_api as api  # noqa: E402
from playglass.desktop.win32_api import kernel32, user32  # noqa: E402
from playglass.desktop.win32_capture import (  # noqa: E402
    Canvas,
    answers_within,
    client_corner,
    client_size,
)
from playglass.desktop.win32_job import opened  # noqa: E402

_EXTENDED = {
    **{"page_up": 0x21, "page_down": 0x22, "end": 0x23, "home": 0x24, "insert": 0x2D},
    **{"left": 0x25, "up": 0x26, "right": 0x27, "down": 0x28, "delete": 0x2E, "right_ctrl": 0xA3},
    **{"numpad_enter": 0x0D, "numpad_divide": 0x6F},
}
"""Without their flag, these arrive as other keys, such as the number pad's or the left Ctrl."""
_CODES = {
    **_EXTENDED,
    **{f"f{number}": 0x6F + number for number in range(1, 13)},
    **{"space": 0x20, "enter": 0x0D, "escape": 0x1B, "tab": 0x09, "backspace": 0x08},
    **{"shift": 0xA0, "right_shift": 0xA1, "ctrl": 0xA2, "alt": 0xA4},
    **{f"numpad_{digit}": 0x60 + digit for digit in range(10)},
    **{"numpad_multiply": 0x6A, "numpad_plus": 0x6B, "numpad_minus": 0x6D, "numpad_period": 0x6E},
    **{"mouse_left": 0x01, "mouse_right": 0x02, "mouse_middle": 0x04},
}
_BUTTON_DOWN = {"mouse_left": 0x2, "mouse_right": 0x8, "mouse_middle": 0x20}  # up is the next bit
_MOUSE, _KEYBOARD = 0, 1
_MOVE, _IS_EXTENDED, _KEY_UP, _BY_SCAN_CODE = 0x1, 0x1, 0x2, 0x8
_PER_MONITOR_V2, _SWAPPED_BUTTONS, _ROOT, _RESTORE = -4, 23, 2, 9
_EXTENDED_STYLE, _TOOL_WINDOW, _QUERY = -20, 0x80, 0x1000
_NEAREST, _OWNER, _ANSWER_MS = 2, 4, 20
_TO_SCAN_CODE, _TO_VIRTUAL_KEY = 0, 1
_TRIES = 3  # SetCursorPos fails now and then


class Win32:
    def __init__(self) -> None:
        self._canvas = Canvas()

    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        handles: list[int] = []

        def note(handle: int, _: int) -> bool:
            handles.append(handle)
            return True

        user32.EnumWindows(api.EnumProc(note), 0)
        return [
            self._describe(each)
            for each in handles
            if each not in ignoring
            and user32.IsWindowVisible(each)
            and not user32.GetWindowLongW(each, _EXTENDED_STYLE) & _TOOL_WINDOW
        ]

    def area(self, handle: int) -> Area | None:
        _use_physical_pixels()
        shown = user32.IsWindowVisible(handle) and not user32.IsIconic(handle)
        return Area(*client_corner(handle), *client_size(handle)) if shown else None

    def capture(self, handle: int) -> Frame | None:
        return self._canvas.capture(handle) if self.area(handle) else None

    def title(self, handle: int) -> str:
        text = ctypes.create_unicode_buffer(512)
        user32.GetWindowTextW(handle, text, len(text))
        return text.value

    def is_minimised(self, handle: int) -> bool:
        return bool(user32.IsIconic(handle))

    def fills_screen(self, handle: int) -> bool:
        info = (wintypes.LONG * 10)(40)
        area = self.area(handle)
        user32.GetMonitorInfoW(user32.MonitorFromWindow(handle, _NEAREST), info)
        return area == (info[1], info[2], info[3] - info[1], info[4] - info[2])

    def answers(self, handle: int) -> bool | None:
        return answers_within(handle, _ANSWER_MS)

    def has_focus(self, handle: int) -> bool:
        return user32.GetForegroundWindow() == handle

    def activate(self, handle: int) -> None:
        if user32.IsIconic(handle):
            user32.ShowWindowAsync(handle, _RESTORE)
        user32.SetForegroundWindow(handle)

    def is_under_pointer(self, handle: int) -> bool:
        under = user32.WindowFromPoint(wintypes.POINT(*self.pointer()))
        return user32.GetAncestor(under, _ROOT) == handle

    def pointer(self) -> tuple[int, int]:
        _use_physical_pixels()
        place = wintypes.POINT()
        user32.GetCursorPos(ctypes.byref(place))
        return place.x, place.y

    def move_pointer(self, x: int, y: int, relative: bool = False) -> None:
        from_x, from_y = self.pointer()
        if relative:  # raw input sees only this; the user's acceleration is then undone below
            _send(api.Input(_MOUSE, mouse=api.MouseInput(x, y, flags=_MOVE)))
            x, y = from_x + x, from_y + y
        self.place_pointer(x, y)

    def place_pointer(self, x: int, y: int) -> None:
        _use_physical_pixels()
        for _ in range(_TRIES):
            if user32.SetCursorPos(x, y):
                break

    def is_pointer_grabbed(self, handle: int) -> bool:
        area, fence = self.area(handle), wintypes.RECT()
        user32.GetClipCursor(ctypes.byref(fence))
        return bool(
            area
            and area.left <= fence.left <= fence.right <= area.left + area.width
            and area.top <= fence.top <= fence.bottom <= area.top + area.height
        )

    def press(self, key: str, down: bool) -> None:
        if key in BUTTONS:
            flags = _BUTTON_DOWN[_physical(key)] << (not down)
            _send(api.Input(_MOUSE, mouse=api.MouseInput(flags=flags)))
            return
        # Some games read the virtual key and others the scan code, so both are sent.
        code, flags = _code(key), _BY_SCAN_CODE | _IS_EXTENDED * (key in _EXTENDED)
        scan = SCAN_CODES.get(key) or user32.MapVirtualKeyW(code, _TO_SCAN_CODE) & 0xFF
        _send(
            api.Input(
                _KEYBOARD, keyboard=api.KeyboardInput(code, scan, flags | _KEY_UP * (not down))
            )
        )

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.press(key, False)

    def keys_down(self, among: Iterable[str]) -> frozenset[str]:
        down = {key for key in among if user32.GetAsyncKeyState(_code(_physical(key))) < 0}
        return frozenset(down - {"numpad_enter"} if "enter" in down else down)  # they look alike

    def with_us_layout(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def close(self) -> None:
        self._canvas.close()

    def _describe(self, handle: int) -> WindowInfo:
        pid, text = wintypes.DWORD(), ctypes.create_unicode_buffer(1024)
        user32.GetWindowThreadProcessId(handle, ctypes.byref(pid))
        with opened(pid.value, _QUERY) as process:
            kernel32.QueryFullProcessImageNameW(
                process, 0, text, ctypes.byref(wintypes.DWORD(len(text)))
            )
        program = Path(text.value).name
        user32.GetClassNameW(handle, text, len(text))
        size = client_size(handle)
        if user32.IsIconic(handle):  # it has no client area, so take its size when restored
            placement = (wintypes.LONG * 11)(44)
            user32.GetWindowPlacement(handle, placement)
            size = placement[9] - placement[7], placement[10] - placement[8]
        is_dialog = bool(user32.IsWindowVisible(user32.GetWindow(handle, _OWNER)))
        names = self.title(handle), text.value, program
        return WindowInfo(handle, *names, pid.value, *size, is_dialog)


def _use_physical_pixels() -> None:
    """For this thread: the process's setting can be made only once, and may have been."""
    user32.SetThreadDpiAwarenessContext(_PER_MONITOR_V2)


def _code(key: str) -> int:
    """Return the virtual key that the user's layout has in this key's place."""
    if key in CHARACTERS:
        return int(user32.MapVirtualKeyW(CHARACTERS[key], _TO_VIRTUAL_KEY))
    return _CODES[key]


def _physical(key: str) -> str:
    swaps = {"mouse_left": "mouse_right", "mouse_right": "mouse_left"}
    return swaps[key] if key in swaps and user32.GetSystemMetrics(_SWAPPED_BUTTONS) else key


def _send(event: api.Input) -> None:
    user32.SendInput(1, ctypes.byref(event), ctypes.sizeof(event))
