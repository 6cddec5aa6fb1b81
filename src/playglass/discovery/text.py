"""Find and read the lines of text in a frame."""

from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.vision.recogniser import recognise, text_map

_SIDE_PX = 736  # frames are scaled to have about this longer side
_TEXT, _SURE_TEXT, _LEAST_CONFIDENCE, _MOST_LINES = 0.3, 0.5, 0.5, 60
_GROWTH = 1.6  # the detector marks the core of a line, smaller by this times area over perimeter

Box = tuple[int, int, int, int]


class Line(NamedTuple):
    text: str
    box: Box
    """x, y, width and height, in the frame's pixels."""
    confidence: float


def read_lines(frame: Array) -> list[Line]:
    """Return the level lines of BGRA [H, W, 4] from top to bottom, in ASCII.

    It takes one thread about 0.2 s, and 20 ms more for each line.
    """
    picture, lines = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR), []
    for x, y, width, height in text_boxes(picture):
        text, confidence, _ = recognise(picture[y : y + height, x : x + width])
        if text.strip() and confidence >= _LEAST_CONFIDENCE:
            lines.append(Line(text.strip(), (x, y, width, height), confidence))
    return sorted(lines, key=lambda line: (line.box[1], line.box[0]))


def text_boxes(picture: Array) -> list[Box]:
    """Return where text seems to be in BGR [H, W, 3], the likeliest first."""
    size = np.array(picture.shape[1::-1])
    scaled = np.maximum(1, np.round(size * _SIDE_PX / size.max() / 32)).astype(int) * 32
    chances = text_map(cv2.resize(picture, scaled.tolist(), interpolation=cv2.INTER_AREA))
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((chances > _TEXT).astype(np.uint8))
    sureness = np.bincount(pieces.ravel(), chances.ravel()) / np.maximum(1, stats[:, 4])
    boxes = []
    for piece in 1 + np.argsort(-sureness[1:]):
        corner, extent = stats[piece, :2], stats[piece, 2:4]
        if sureness[piece] >= _SURE_TEXT and extent.min() >= 3:
            growth = _GROWTH * extent.prod() / (2 * extent.sum())
            ends = np.array([corner - growth, corner + extent + growth]) * size / scaled
            (left, top), (right, bottom) = np.clip(ends.round(), 0, size).astype(int).tolist()
            boxes.append((left, top, right - left, bottom - top))
    return [box for box in boxes if min(box[2:]) >= 3][:_MOST_LINES]
