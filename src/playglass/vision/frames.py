"""Frames as BGRA [H, W, 4]: reading them from files, cutting them, and comparing them."""

import os
from pathlib import Path

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.errors import PlayglassError
from playglass.profile.fields import Region
from playglass.profile.pictures import MAX_SIDE, is_oversized_png
from playglass.vision.scan import Box, are_equal


def packed(frame: Array) -> Array:
    """View BGRA [H, W, 4] as uint32 [H, W]."""
    return frame.view(np.uint32).reshape(frame.shape[:2])


def read_image(path: str | os.PathLike[str], keep_alpha: bool = False) -> Array:
    try:
        data = np.fromfile(Path(path), np.uint8)  # cv2.imread cannot open every name on Windows
    except OSError as error:
        raise PlayglassError(f"{path} cannot be read: {error.strerror}.") from None
    return decode_image(data, os.fspath(path), keep_alpha)


def decode_image(data: Array, path: str, keep_alpha: bool = False) -> Array:
    too_large = f"{path} is larger than {MAX_SIDE}×{MAX_SIDE}. Crop it to the game's window."
    if is_oversized_png(data[:24].tobytes()):
        raise PlayglassError(too_large)
    try:
        picture = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    except cv2.error:
        picture = None
    if picture is None or picture.dtype.kind != "u":
        raise PlayglassError(f"{path} is not a picture. Save the screenshot as PNG.")
    if max(picture.shape[:2]) > MAX_SIDE:
        raise PlayglassError(too_large)
    picture = np.right_shift(picture, 8 * (picture.itemsize - 1)).astype(np.uint8)
    if picture.ndim == 2:
        return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGRA)
    if keep_alpha and picture.shape[2] == 4:
        return picture
    return cv2.cvtColor(picture[..., :3], cv2.COLOR_BGR2BGRA)


def as_png(frame: Array) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR))[1].tobytes()


def frame_box(region: Region | None, size: tuple[int, int], frame: Array) -> Box:
    """Return where a region, written for a picture of that size, lies in a frame of any size."""
    x, y, width, height = region or (0, 0, *size)
    across, down = frame.shape[1] / size[0], frame.shape[0] / size[1]
    left, top = min(round(x * across), frame.shape[1] - 1), min(round(y * down), frame.shape[0] - 1)
    right, bottom = round((x + width) * across), round((y + height) * down)
    return left, top, max(left + 1, right), max(top + 1, bottom)


def cut(frame: Array, region: Region | None, size: tuple[int, int]) -> Array:
    left, top, right, bottom = frame_box(region, size, frame)
    return frame[top:bottom, left:right]


def resized(picture: Array, width: float, height: float) -> Array:
    """Return a contiguous picture of that size. Its colours are kept, not blended."""
    size = max(1, round(width)), max(1, round(height))
    if picture.shape[1::-1] == size:
        return np.ascontiguousarray(picture)
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST_EXACT)


def sample_of(picture: Array, region: Region | None, size: tuple[int, int]) -> Array:
    """Cut a region out of a whole screenshot, and leave a crop as it is."""
    return np.ascontiguousarray(
        cut(picture, region, size) if picture.shape[1::-1] == size else picture
    )


def same_picture(a: Array, b: Array) -> bool:
    return a.shape == b.shape and are_equal(
        *(packed(np.ascontiguousarray(each)) for each in (a, b))
    )
