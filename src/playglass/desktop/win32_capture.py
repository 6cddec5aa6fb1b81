"""Capture a window's client area on Windows."""

import ctypes
import sys
from ctypes import wintypes

import numpy as np

from playglass.desktop.contract import Frame

assert sys.platform == "win32"

from playglass.desktop.win32_api import BitmapHeader, gdi32, user32  # noqa: E402

_CLIENT_AND_GPU_CONTENT, _COPY = 0x3, 0xCC0020
_UNLESS_HUNG, _SLOW_FRAME_MS = 0x2, 100
_UNPRINTED_FRAMES = 50  # where PrintWindow gives nothing, waiting for the game gains nothing


def answers_within(handle: int, limit_ms: int) -> bool:
    return bool(user32.SendMessageTimeoutW(handle, 0, 0, 0, _UNLESS_HUNG, limit_ms, None))


def client_size(handle: int) -> tuple[int, int]:
    box = wintypes.RECT()
    user32.GetClientRect(handle, ctypes.byref(box))
    return box.right, box.bottom


def client_corner(handle: int) -> tuple[int, int]:
    corner = wintypes.POINT()
    user32.ClientToScreen(handle, ctypes.byref(corner))
    return corner.x, corner.y


class Canvas:
    """One bitmap, kept while the size stays. Making one for each frame exhausts GDI."""

    def __init__(self) -> None:
        self._context = gdi32.CreateCompatibleDC(None)
        self._bitmap: int | None = None
        self._pixels: Frame = np.zeros((0, 0, 4), np.uint8)
        self._unprinted = 0

    def capture(self, handle: int) -> Frame | None:
        # A game that does not know of DPI scaling draws at its own, smaller size.
        before = user32.SetThreadDpiAwarenessContext(user32.GetWindowDpiAwarenessContext(handle))
        try:
            width, height = client_size(handle)
            if not (width and height and self._fit(width, height)):
                return None
            self._pixels.fill(0)
            self._unprinted -= 1
            # PrintWindow would wait for ever for a frozen game.
            prints = self._unprinted < 0 and answers_within(handle, _SLOW_FRAME_MS)
            if prints:
                user32.PrintWindow(handle, self._context, _CLIENT_AND_GPU_CONTENT)
            if self._is_blank():  # it reports success all the same
                self._copy(handle, 0, 0)
                if prints and not self._is_blank():
                    self._unprinted = _UNPRINTED_FRAMES
            if self._is_blank() and user32.GetForegroundWindow() == handle:
                self._copy(None, *client_corner(handle))
            return self._pixels.copy()
        finally:
            user32.SetThreadDpiAwarenessContext(before)

    def close(self) -> None:
        if self._context:
            self._pixels = np.zeros((0, 0, 4), np.uint8)
            gdi32.DeleteDC(self._context)
            gdi32.DeleteObject(self._bitmap)
            self._context = self._bitmap = None

    def _fit(self, width: int, height: int) -> bool:
        if self._pixels.shape[:2] == (height, width):
            return True
        header, bits = (
            BitmapHeader(ctypes.sizeof(BitmapHeader), width, -height, 1, 32),
            ctypes.c_void_p(),
        )
        bitmap = gdi32.CreateDIBSection(None, ctypes.byref(header), 0, ctypes.byref(bits), None, 0)
        if not (bitmap and bits.value):
            return False
        gdi32.SelectObject(self._context, bitmap)
        gdi32.DeleteObject(self._bitmap)
        memory = (ctypes.c_uint8 * (4 * width * height)).from_address(bits.value)
        self._bitmap, self._pixels = (
            bitmap,
            np.frombuffer(memory, np.uint8).reshape(height, width, 4),
        )
        return True

    def _copy(self, handle: int | None, left: int, top: int) -> None:
        """Copy from a window, or with no handle from the screen."""
        source, (height, width) = user32.GetDC(handle), self._pixels.shape[:2]
        gdi32.BitBlt(self._context, 0, 0, width, height, source, left, top, _COPY)
        user32.ReleaseDC(handle, source)

    def _is_blank(self) -> bool:
        gdi32.GdiFlush()
        colours = self._pixels.view(np.uint32)
        return not any(
            ((part ^ colours[0, 0]) & 0xFFFFFF).any() for part in (colours[::16], colours)
        )
