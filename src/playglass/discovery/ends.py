"""Notice text such as "game over" when it comes up in play, and learn the screen that shows it."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery.looks import Landmark, crop, find_landmark
from playglass.discovery.text import Box, Line, read_lines
from playglass.discovery.words import rows, says_over, says_paused
from playglass.vision.recogniser import recognise
from playglass.vision.screens import outlines

_MOST_LINES, _LEAST_PX = 2, 80


class EndWatch:
    """Reading a whole frame takes a second. This reads only what stays put, and is not in the
    given frame of play."""

    def __init__(self, play: Array, every_steps: int = 4) -> None:
        self._every_steps, self._steps = every_steps, 0
        self._marks: deque[Array] = deque(maxlen=2)
        self._known = outlines(play)
        self._read: set[Box] = set()
        self.line: Line | None = None
        """The text that says that the game is over, once it has shown."""
        self.paused = False
        self.frame = play
        """The picture that it was read in."""

    def note(self, frame: Array) -> None:
        self._steps += 1
        if self.line or self._steps % self._every_steps:
            return
        self.frame = frame
        self._marks.append(outlines(self.frame))
        if len(self._marks) < 2:
            return
        stable = self._marks[0] & self._marks[1]
        for box in [each for each in _lines(stable, ~self._known) if each not in self._read]:
            self._read.add(box)
            text = recognise(cv2.cvtColor(crop(self.frame, box), cv2.COLOR_BGRA2BGR))
            self.paused |= says_paused(text.text)
            if says_over(text.text):
                self.line = Line(text.text, box, text.confidence)
                return


def end_landmark(frame: Array, play: Sequence[Array], line: Line | None = None) -> Landmark | None:
    """Return the text in a frame that says that the game is over, if play never shows it."""
    for each in [line] if line else rows(read_lines(frame)):
        if says_over(each.text) and (landmark := find_landmark([frame], play, each.box)):
            return landmark
    return None


def _lines(stable: Array, novel: Array) -> list[Box]:
    """Return the boxes of the heaviest new clusters of outlines that are shaped like text."""
    (height, width), marks = stable.shape, (stable & novel).view(np.uint8)
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((2, width // 18), np.uint8))
    joined = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    found = []
    for x, y, wide, tall, _ in cv2.connectedComponentsWithStats(joined)[2][1:].tolist():
        if 5 <= tall <= height / 4 and wide >= max(30, 2.5 * tall):
            weight, pad = int(crop(marks, (x, y, wide, tall)).sum()), 2 + tall // 5
            left, top = max(0, x - 2 * pad), max(0, y - pad)
            box = (
                left,
                top,
                min(width, x + wide + 2 * pad) - left,
                min(height, y + tall + pad) - top,
            )
            found += [(weight, box)] * (weight >= _LEAST_PX)
    return [box for _, box in sorted(found, reverse=True)[:_MOST_LINES]]
