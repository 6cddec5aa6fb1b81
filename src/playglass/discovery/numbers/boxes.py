"""How boxes of text lie to one another."""

import numpy as np

from playglass.compiled import Array
from playglass.discovery.text import Box
from playglass.vision.samples import TURNS

_ROOM = 9  # heights to either side of a number, for more digits and a label that moves with them


class Turn:
    """Turns a frame, so that writing which `reads` up or down reads to the right."""

    def __init__(self, reads: str, size: tuple[int, int]) -> None:
        self.reads, self.turns, self._original = reads, TURNS[reads], size
        self.size = size[::-1] if self.turns else size

    def picture(self, picture: Array) -> Array:
        return np.ascontiguousarray(np.rot90(picture, self.turns))

    def box(self, box: Box) -> Box:
        return _turned(box, self.turns, self._original)

    def back(self, box: Box) -> Box:
        return _turned(box, -self.turns, self.size)


def _turned(box: Box, turns: int, size: tuple[int, int]) -> Box:
    x, y, width, height = box
    if turns < 0:
        return size[1] - y - height, x, height, width
    return (y, size[0] - x - width, height, width) if turns else box


def shared(a: Box, b: Box, axis: int) -> float:
    """Return how much of the shorter of two boxes lies beside the other: along x (0) or y (1)."""
    both = min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - max(a[axis], b[axis])
    return both / max(1, min(a[axis + 2], b[axis + 2]))


def overlap(a: Box, b: Box | None) -> bool:
    return b is not None and shared(a, b, 0) > 0.3 and shared(a, b, 1) > 0.5


def inside(box: Box, outer: Box, slack: int = 0) -> bool:
    return all(
        outer[i] - slack <= box[i] and box[i] + box[i + 2] <= outer[i] + outer[i + 2] + slack
        for i in range(2)
    )


def from_edge(box: Box, size: tuple[int, int]) -> float:
    """Return how far a box is from the frame's nearest edge, as a share of the frame."""
    return min(min(box[i], size[i] - box[i] - box[i + 2]) / size[i] for i in range(2))


def grown(box: Box, across: int, down: int, size: tuple[int, int]) -> Box:
    x, y, width, height = box
    left, top = max(0, x - across), max(0, y - down)
    return left, top, min(size[0], x + width + across) - left, min(size[1], y + height + down) - top


def room_for(box: Box, numbers: list[Box], words: list[Box], size: tuple[int, int]) -> Box:
    """Return room for a number to grow in, short of any other with no word between them."""
    x, _, width, height = box
    left, top, wide, high = grown(box, _ROOM * height, max(2, height // 4), size)
    right = left + wide
    for other in numbers:
        start, stop = min(x + width, other[0] + other[2]), max(x, other[0])
        if start < stop and shared(box, other, 1) > 0.5 and not _between(box, start, stop, words):
            berth = min((stop - start) // 2, 2 * height)
            left, right = (
                (max(left, start + berth), right)
                if other[0] < x
                else (left, min(right, stop - berth))
            )
    return left, top, right - left, high


def _between(box: Box, start: float, stop: float, others: list[Box]) -> bool:
    return any(shared(box, b, 1) > 0.5 and start < b[0] + b[2] / 2 < stop for b in others)


def nearest_label(box: Box, words: list[Box], numbers: list[Box]) -> int | None:
    """Return the word that names a number: to its left, or else above, to its right or below."""
    x, y, width, height = box
    numbers, distances = [other for other in numbers if not overlap(box, other)], {}
    for index, word in enumerate(words):
        left, right = x - word[0] - word[2], word[0] - x - width
        above, below = y - word[1] - word[3], word[1] - y - height
        middles = x + width / 2, word[0] + word[2] / 2
        if shared(box, word, 1) <= 0.5:
            if shared(box, word, 0) > -0.2 and max(above, below) < 1.5 * height:
                distances[index] = 1 + above / height if above > below else 5.0
        elif not _between(box, min(middles), max(middles), numbers):
            if word[0] < x - height / 2 and left < 12 * height:
                distances[index] = max(0, left) / height / 4
            elif word[0] > x and right < 1.5 * height:
                distances[index] = 4.0
    return min(distances, key=distances.__getitem__, default=None)
