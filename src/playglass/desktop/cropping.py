"""The part of a window that is the game's picture."""

import numpy as np

from playglass.desktop.bars import BarFinder
from playglass.desktop.contract import UNKNOWN_SIZE, Area, Frame
from playglass.profile.fields import Region


def same_shape(one: tuple[int, int], other: tuple[int, int], slack: float = 0.01) -> bool:
    return one == UNKNOWN_SIZE or abs(one[0] * other[1] / (one[1] * other[0]) - 1) < slack


class Cropper:
    def __init__(self, region: Region | None, size: tuple[int, int] = UNKNOWN_SIZE) -> None:
        """With the game's size and no region, it cuts off any bars round the picture."""
        self._region = region and Area(*map(round, region))
        self._shares = 0.0, 0.0, 1.0, 1.0
        self._size = UNKNOWN_SIZE if region else size
        self._bars: BarFinder | None = None
        self._had_shape = False

    def refit(self, window: tuple[int, int], fills_screen: bool) -> None:
        """Take note of the window's size. Bars are looked for only if it has been stretched."""
        fits = same_shape(self._size, window)
        stretched = (fills_screen and window != self._size) or (self._had_shape and not fits)
        known = self._size != UNKNOWN_SIZE
        self._bars = BarFinder(self._size, window) if stretched and known else None
        self._had_shape |= fits

    def crop(self, frame: Frame, shown: Area) -> Frame | None:
        """Cut out where the game is shown, or the region of that. None if it is out of sight."""
        height, width = frame.shape[:2]
        if self._bars is not None:
            shown = self._bars.picture(frame)
        if region := self._region:
            shown = region._replace(left=shown.left + region.left, top=shown.top + region.top)
        left, top = max(0, shown.left), max(0, shown.top)
        part = frame[
            top : max(0, shown.top + shown.height), left : max(0, shown.left + shown.width)
        ]
        self._shares = left / width, top / height, part.shape[1] / width, part.shape[0] / height
        return np.ascontiguousarray(part) if part.size else None

    def within(self, window: Area) -> Area:
        """Return where the latest picture is on the screen."""
        left, top, width, height = (
            round(share * side) for share, side in zip(self._shares, window[2:] * 2, strict=True)
        )
        return Area(window.left + left, window.top + top, width, height)
