"""The part of a window that is the game's picture."""

import numpy as np

from playglass.desktop.contract import Area, Frame
from playglass.profile.fields import Region


class Cropper:
    def __init__(self, region: Region | None) -> None:
        self._region = region and Area(*map(round, region))
        self._shares = 0.0, 0.0, 1.0, 1.0

    def crop(self, frame: Frame, shown: Area) -> Frame | None:
        """Cut out where the game is shown, or the region of that. None if it is out of sight."""
        height, width = frame.shape[:2]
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
