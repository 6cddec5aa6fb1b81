"""Find a game's picture between the bars that fill out a window of another shape."""

import numpy as np

from playglass.desktop.contract import Area, Frame

_LOOK_EVERY, _SLACK_PX = 16, 1


class BarFinder:
    """For a window of one size. A game with a black background may look the same stretched or
    not, so it is taken to keep its shape until it has drawn in both of the bars."""

    def __init__(self, size: tuple[int, int], window: tuple[int, int]) -> None:
        self._whole = Area(0, 0, *window)
        scale = min(window[0] / size[0], window[1] / size[1])
        scales = [*range(1, int(scale) + 1), scale]
        self._boxes = [self._centred(size[0] * each, size[1] * each) for each in scales]
        """Where the picture would be at each whole scale, and at the greatest that fits."""
        self._sure: Area | None = None
        self._drawn_in: set[int] = set()
        self._frames = 0

    def picture(self, frame: Frame) -> Area:
        pixels, fitted = frame.view(np.uint32)[..., 0], self._boxes[-1]
        colour = pixels[-1, -1] & 0xFFFFFF
        if self._sure is None and self._frames % _LOOK_EVERY == 0:
            self._sure = self._filled_box(pixels & 0xFFFFFF != colour)
        self._frames += 1
        if self._sure is not None and not _bars_drawn_in(pixels, self._sure, colour):
            return self._sure
        self._sure = None
        if len(self._drawn_in) > 1:
            return self._whole
        self._drawn_in |= (now := _bars_drawn_in(pixels, fitted, 0))
        return self._whole if now else fitted

    def _centred(self, width: float, height: float) -> Area:
        width, height = round(width), round(height)
        left, top = (self._whole.width - width) // 2, (self._whole.height - height) // 2
        return Area(left, top, width, height)

    def _filled_box(self, drawn: np.ndarray) -> Area | None:
        """Return where the picture is, if it stands out from the bars up to its edges."""
        columns, rows = np.flatnonzero(drawn.any(axis=0)), np.flatnonzero(drawn.any(axis=1))
        if not len(rows):
            return None
        found = Area(*map(int, (columns[0], rows[0], np.ptp(columns) + 1, np.ptp(rows) + 1)))
        fits = np.abs(np.subtract(self._boxes, found)).max(axis=1).min() <= _SLACK_PX
        return found if fits else None


def _bars_drawn_in(pixels: np.ndarray, box: Area, colour: int) -> set[int]:
    """Return the sides of a box on which anything is not of this colour."""
    top, left = max(0, box.top - _SLACK_PX), max(0, box.left - _SLACK_PX)
    bottom, right = box.top + box.height + _SLACK_PX, box.left + box.width + _SLACK_PX
    bars = pixels[:top], pixels[bottom:], pixels[:, :left], pixels[:, right:]
    return {side for side, bar in enumerate(bars) if (bar & 0xFFFFFF != colour).any()}
