"""What a stretch of frames looks like, and the part of it by which a screen can be known."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.text import Box
from playglass.profile.pictures import MAX_SIDE
from playglass.vision.frames import same_picture
from playglass.vision.screens import count, outlines, overlap

_FEW_PX = 100  # outlines that mean nothing, as those of a star that stands still for a moment
_GREAT_CHANGE = 0.25
_CELL_PX, _WINDOW_CELLS = 8, (14, 4)
_ENOUGH_PX, _LEAST_GAP, _MOST_SHARE = 300, 0.25, 0.7


class Look:
    def __init__(self, frames: Sequence[Array]) -> None:
        self.frames = [each for each in frames if each.shape == frames[-1].shape]
        self._marks = marks = [outlines(each) for each in self.frames]
        self.stable: Array = np.logical_and.reduce(marks)
        """The outlines that every frame has."""
        self._fullest = int(np.argmax([count(each) for each in marks]))
        self.fullest = self.frames[self._fullest]
        """The frame in which any blinking text most likely shows."""
        moves = [not same_picture(*pair) for pair in pairwise(self.frames)]
        self.lively = sum(moves) >= max(1, len(moves) / 4)

    def differs(self, later: "Look", boxes: Sequence[Box] = ()) -> bool:
        """Whether much has gone or come, or the text in one of the boxes has gone."""
        if later.stable.shape != self.stable.shape:
            return True
        lost, gained = later._lacks(self.stable), self._lacks(later.stable)
        either = count(self.stable | later.stable) + _FEW_PX
        if max(lost, gained) > _GREAT_CHANGE * either:
            return True
        text = self._marks[self._fullest]
        return any(later._lacks(text, box) > 0.3 * crop(text, box).sum() for box in boxes)

    def lost_share(self, later: "Look") -> float:
        same_size = later.stable.shape == self.stable.shape
        return later._lacks(self.stable) / max(1, count(self.stable)) if same_size else 1

    def _lacks(self, marks: Array, box: Box = (0, 0, MAX_SIDE, MAX_SIDE)) -> int:
        """Count the outlines that are missing, in the frame that has most of them."""
        return min(count(crop(marks, box) & ~crop(each, box)) for each in self._marks)

    def likeness(self, other: "Look") -> float:
        return overlap(self.stable, other.stable) if other.stable.shape == self.stable.shape else 0


class Landmark(NamedTuple):
    """A part of a screen whose outlines show nowhere else."""

    box: Box
    picture: Array
    share: float
    """The overlap of outlines from which the screen counts as showing."""

    def shows_in(self, frame: Array) -> bool:
        return overlap(outlines(crop(frame, self.box)), outlines(self.picture)) >= self.share


def crop(picture: Array, box: Box) -> Array:
    x, y, width, height = box
    return picture[y : y + height, x : x + width]


def find_landmark(
    own: Sequence[Array], others: Sequence[Array], box: Box | None = None
) -> Landmark | None:
    """Return a part that is alike in all of a screen's frames, and unlike that of the others."""
    own = _spread(own, 9)
    box = box or _best_box(own, _spread(others, 60))
    picture = np.sort([crop(each, box) for each in own], axis=0)[len(own) // 2]
    least, most = (
        pick([overlap(outlines(crop(each, box)), outlines(picture)) for each in frames] or [0])
        for pick, frames in ((min, own), (max, others))
    )
    if least - most < _LEAST_GAP:
        return None
    return Landmark(box, picture, round(max(most + 0.15, min((least + most) / 2, _MOST_SHARE)), 2))


def _best_box(own: Sequence[Array], others: Sequence[Array]) -> Box:
    usual = np.mean([outlines(each) for each in own], axis=0) > 0.5

    def overlaps(frames: Sequence[Array]) -> Array:
        marks = map(outlines, frames)
        return np.array([_windows(each & usual) / (1 + _windows(each | usual)) for each in marks])

    gap = overlaps(own).min(axis=0) - (overlaps(others).max(axis=0) if others else 0)
    merit = gap * np.sqrt(np.minimum(1, _windows(usual) / _ENOUGH_PX))
    row, column = np.unravel_index(merit.argmax(), merit.shape)
    x, y = int(column) * _CELL_PX, int(row) * _CELL_PX
    width, height = np.minimum(np.multiply(_WINDOW_CELLS, _CELL_PX), usual.shape[::-1]).tolist()
    return x, y, width, height


def _windows(marks: Array) -> Array:
    """Count the marks in each window that fits into the picture."""
    sums = cv2.integral(marks.view(np.uint8))[::_CELL_PX, ::_CELL_PX]
    across, down = np.minimum(_WINDOW_CELLS, np.subtract(sums.shape[::-1], 1))
    rows = sums[down:] - sums[:-down]
    return rows[:, across:] - rows[:, :-across]


def _spread(frames: Sequence[Array], most: int) -> list[Array]:
    return list(frames[:: max(1, -(-len(frames) // most))])
