"""Find pictures of an object in a frame."""

import math

import cv2
import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record
from playglass.errors import ProfileError
from playglass.profile.seeing import Sprite
from playglass.vision.frames import packed, read_image
from playglass.vision.scan import Box, is_near

PIXEL = record(x="i4", y="i4", colour="u4")
POSE = record(first="i4", last="i4", width="i4", height="i4", x="f8", y="f8", heading="f8")
"""One picture at one angle: its pixels, its size, and its centre within that."""

MAX_SIDE, MAX_FOUND = 256, 1024
_PROBES, _MOST_PIXELS = 6, 400
_APART = 0.6  # of a sprite's side: matches that are closer than this are the same object


class SpriteFinder:
    def __init__(self, sprite: Sprite) -> None:
        self._sprite = sprite
        poses, pixels = [], list[Array]()
        for path in sprite.image:
            image = read_image(path, keep_alpha=True)
            if max(image.shape[:2]) > MAX_SIDE or not (image[..., 3] > 127).any():
                raise ProfileError(
                    f"{path} is empty, or over {MAX_SIDE} pixels on a side. Crop it to one object."
                )
            for flipped in range(1 + sprite.mirror):
                for turn in range(sprite.turns):
                    angle = 2 * math.pi * turn / sprite.turns
                    posed, centre = _turned(cv2.flip(image, 1) if flipped else image, angle)
                    first = sum(map(len, pixels))
                    pixels.append(_telling_pixels(posed))
                    heading = math.remainder(angle + flipped * math.pi, 2 * math.pi)
                    last = first + len(pixels[-1])
                    poses.append((first, last, *posed.shape[1::-1], *centre, heading))
        self._poses, self._pixels = np.array(poses, POSE), np.concatenate(pixels, dtype=PIXEL)
        self._found = np.zeros((MAX_FOUND, 7))

    def find(self, frame: Array, box: Box) -> Array:
        """Return a row of x, y, width, height, area and heading for each match inside a box."""
        limits = self._sprite.tolerance, self._sprite.match
        votes = np.empty(frame.shape[1], np.uint32)
        count = _match(packed(frame), box, self._poses, self._pixels, limits, votes, self._found)
        return self._found[:count]


def _turned(image: Array, angle: float) -> tuple[Array, tuple[float, float]]:
    """Return an image turned clockwise and trimmed, and where its centre now lies."""
    height, width = image.shape[:2]
    if angle:
        side = math.ceil(math.hypot(width, height))
        matrix = cv2.getRotationMatrix2D(
            ((width - 1) / 2, (height - 1) / 2), -math.degrees(angle), 1
        )
        matrix[:, 2] += (side - width) / 2, (side - height) / 2
        image = cv2.warpAffine(image, matrix, (side, side), flags=cv2.INTER_NEAREST)
    left, top, across, down = cv2.boundingRect((image[..., 3] > 127).astype(np.uint8))
    centre = image.shape[1] / 2 - left, image.shape[0] / 2 - top
    return np.ascontiguousarray(image[top : top + down, left : left + across]), centre


def _telling_pixels(image: Array) -> Array:
    """Choose pixels to compare. The probes come first, and are least like the sprite's rim."""
    y, x = np.nonzero(image[..., 3] > 127)
    order = np.random.default_rng(0).permutation(len(x))[:_MOST_PIXELS]
    x, y = x[order], y[order]
    rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    if (rim[:, 3] > 127).all():  # a plain crop, whose rim is the scenery behind it
        unlike = np.abs(image[y, x, :3] - np.median(rim[:, :3], axis=0)).max(axis=1)
        order = np.argsort(unlike < unlike.max() / 2, kind="stable")
        x, y = x[order], y[order]
    pixels = np.zeros(len(x), PIXEL)
    pixels["x"], pixels["y"], pixels["colour"] = x, y, packed(image)[y, x]
    return pixels


@kernel
def _match(
    frame: Array,
    box: Box,
    poses: Array,
    all_pixels: Array,
    limits: tuple[int, float],
    votes: Array,
    found: Array,
) -> int:
    """A few probes vote along a whole line at once, and only the places that win are compared."""
    (left, top, right, bottom), (tolerance, share), count = box, limits, 0
    for pose in poses:
        pixels, places = all_pixels[pose.first : pose.last], right - left - pose.width + 1
        probes = pixels[:_PROBES]
        for y in range(top, bottom - pose.height + 1):
            for i in range(places):
                votes[np.uintp(i)] = 0
            for probe in probes:
                line, colour = frame[y + probe.y, left + probe.x :], probe.colour
                for i in range(places):
                    votes[np.uintp(i)] += is_near(line[np.uintp(i)], colour, tolerance)
            for i in range(places):
                if 2 * votes[np.uintp(i)] > len(probes):
                    score = _score(frame, left + i, y, pixels, tolerance, share)
                    if score >= share:
                        count = _keep(found, count, pose, left + i, y, score)
    return count


@inline
def _score(frame: Array, x: int, y: int, pixels: Array, tolerance: int, share: float) -> float:
    misses, exact = 0, 0
    for pixel in pixels:
        seen = frame[y + pixel.y, x + pixel.x]
        misses += not is_near(seen, pixel.colour, tolerance)
        exact += is_near(seen, pixel.colour, 0)
        if misses > (1 - share) * len(pixels):
            return 0.0
    return 1 - (misses - exact / len(pixels)) / len(pixels)  # exact pixels only break ties


@inline
def _keep(found: Array, count: int, pose: Record, left: int, top: int, score: float) -> int:
    x, y, at = left + pose.x, top + pose.y, count
    for i in range(count):
        if (
            abs(found[i, 0] - x) < _APART * pose.width
            and abs(found[i, 1] - y) < _APART * pose.height
        ):
            if found[i, 6] >= score:
                return count
            at = i
    if at < len(found):
        row = found[at]
        row[0], row[1], row[2], row[3] = x, y, pose.width, pose.height
        row[4], row[5], row[6] = pose.width * pose.height, pose.heading, score
    return min(len(found), max(count, at + 1))
