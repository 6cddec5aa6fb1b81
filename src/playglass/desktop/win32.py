"""The Win32 back end. See `Backend`."""

import ctypes
import sys
from collections.abc import Container, Iterable
from ctypes import wintypes
from pathlib import Path

from playglass.desktop.contract import BUTTONS, Area, Frame, WindowInfo

assert sys.platform == "win32"

from playglass.desktop import win32_api as api  # noqa: E402
from playglass.desktop.win32_api import kernel32, user32  # noqa: E402
from playglass.desktop.win32_capture import Canvas, client_corner, client_size  # noqa: E402
from playglass.desktop.win32_job import opened  # noqa: E402

_EXTENDED = {
    **{"page_up": 0x21, "page_down": 0x22, "end": 0x23, "home": 0x24, "insert": 0x2D},
    **{"left": 0x25, "up": 0x26, "right": 0x27, "down": 0x28, "delete": 0x2E, "right_ctrl": 0xA3},
}
"""Without their flag, these arrive as the number pad's keys or as the left Ctrl."""
_CODES = {
    **_EXTENDED,
    **{f"f{number}": 0x6F + number for number in range(1, 13)},
    **{"space": 0x20, "enter": 0x0D, "escape": 0x1B, "tab": 0x09, "backspace": 0x08},
    **{"shift": 0xA0, "right_shift": 0xA1, "ctrl": 0xA2, "alt": 0xA4},
    **{"semicolon": 0xBA, "equal": 0xBB, "comma": 0xBC, "minus": 0xBD, "period": 0xBE},
    **{"slash": 0xBF, "grave": 0xC0, "bracket_left": 0xDB, "backslash": 0xDC},
    **{"bracket_right": 0xDD, "apostrophe": 0xDE},
    **{"mouse_left": 0x01, "mouse_right": 0x02, "mouse_middle": 0x04},
}
_BUTTON_DOWN = {"mouse_left": 0x2, "mouse_right": 0x8, "mouse_middle": 0x20}  # up is the next bit
_MOUSE, _KEYBOARD = 0, 1
_MOVE, _IS_EXTENDED, _KEY_UP, _BY_SCAN_CODE = 0x1, 0x1, 0x2, 0x8
_PER_MONITOR_V2, _SWAPPED_BUTTONS, _ROOT, _RESTORE = -4, 23, 2, 9
_EXTENDED_STYLE, _TOOL_WINDOW, _QUERY = -20, 0x80, 0x1000
_UNLESS_HUNG, _ANSWER_MS = 0x2, 20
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

    def answers(self, handle: int) -> bool | None:
        return bool(user32.SendMessageTimeoutW(handle, 0, 0, 0, _UNLESS_HUNG, _ANSWER_MS, None))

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
        for _ in range(_TRIES):
            if user32.SetCursorPos(x, y):
                break

    def press(self, key: str, down: bool) -> None:
        if key in BUTTONS:
            flags = _BUTTON_DOWN[_physical(key)] << (not down)
            _send(api.Input(_MOUSE, mouse=api.MouseInput(flags=flags)))
            return
        # Some games read the virtual key and others the scan code, so both are sent.
        code, flags = _code(key), _BY_SCAN_CODE | _IS_EXTENDED * (key in _EXTENDED)
        scan = user32.MapVirtualKeyW(code, 0) & 0xFF
        _send(
            api.Input(
                _KEYBOARD, keyboard=api.KeyboardInput(code, scan, flags | _KEY_UP * (not down))
            )
        )

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.press(key, False)

    def keys_down(self, among: Iterable[str]) -> frozenset[str]:
        return frozenset(k for k in among if user32.GetAsyncKeyState(_code(_physical(k))) < 0)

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
        return WindowInfo(handle, self.title(handle), text.value, program, pid.value, *size)


def _use_physical_pixels() -> None:
    """For this thread: the process's setting can be made only once, and may have been."""
    user32.SetThreadDpiAwarenessContext(_PER_MONITOR_V2)


def _code(key: str) -> int:
    return _CODES.get(key) or ord(key.upper())


def _physical(key: str) -> str:
    swaps = {"mouse_left": "mouse_right", "mouse_right": "mouse_left"}
    return swaps[key] if key in swaps and user32.GetSystemMetrics(_SWAPPED_BUTTONS) else key


def _send(event: api.Input) -> None:
    user32.SendInput(1, ctypes.byref(event), ctypes.sizeof(event))
