"""Guess which pixels of a crop are its writing, where no colour is given."""

from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array

_MOST_COLOURS, _EXACT, _LEAST_CONTRAST, _BLEND = 4, 10, 16, 0.56


class Ink(NamedTuple):
    """The colours within a box of blue, green and red, or those outside it."""

    low: tuple[int, ...]
    high: tuple[int, ...]
    outside: bool = False

    def __call__(self, crop: Array, /) -> Array:
        """Return uint8 [H, W], which is 1 where BGRA [H, W, 4] has this ink."""
        inside: Array = cv2.inRange(crop, np.array([*self.low, 0]), np.array([*self.high, 255]))
        return (inside & 1) ^ np.uint8(self.outside)


def likely_inks(whole: Array, columns: tuple[int, int] = (0, 2**31)) -> dict[Ink, Array]:
    """Return the inks that some columns suggest, with their masks. The narrowest come first."""
    near = slice(max(0, columns[0]), columns[1])
    crop = np.ascontiguousarray(whole[:, near])
    colours, counts = np.unique(crop.view(np.uint32) & 0xFFFFFF, return_counts=True)
    bgr = colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(int)
    shaded = counts.max() < 0.4 * counts.sum()
    paper = np.median(crop[..., :3], axis=(0, 1)).astype(int) if shaded else bgr[counts.argmax()]
    contrast = np.abs(bgr - paper).max(axis=1)
    if contrast.max() < _LEAST_CONTRAST:
        return {}
    # A smoothed letter has few pixels of its own colour, but they stand out the most.
    weight, exact, blended = (
        counts**0.5 * contrast * (contrast >= _LEAST_CONTRAST),
        list[Ink](),
        list[Ink](),
    )
    while weight.any() and len(exact) < _MOST_COLOURS:
        best = weight.argmax()
        exact.append(_around(bgr[best], _EXACT))
        blended.append(_around(bgr[best], _BLEND * contrast[best]))
        weight[np.abs(bgr - bgr[best]).max(axis=1) <= max(_EXACT, contrast[best] / 6)] = 0
    inks = [
        *exact,
        *blended,
        *_light_and_dark(crop, shaded),
        _around(paper, _LEAST_CONTRAST - 1, True),
    ]
    masks: dict[bytes, tuple[Ink, Array]] = {}
    for ink in inks:
        if 0 < (mask := ink(crop)).mean() < 0.7:
            masks.setdefault(mask.tobytes(), (ink, ink(whole)))
    return dict(masks.values())


def ink_of(pixels: Array) -> Ink:
    """Return the least ink that takes in all of BGRA [N, 4]."""
    return Ink(tuple(pixels[:, :3].min(axis=0).tolist()), tuple(pixels[:, :3].max(axis=0).tolist()))


def _around(colour: Array, reach: float, outside: bool = False) -> Ink:
    low, high = (tuple((colour + way * int(reach)).tolist()) for way in (-1, 1))
    return Ink(low, high, outside)


def _light_and_dark(crop: Array, shaded: bool) -> list[Ink]:
    """Split channels in two, for shaded digits and for digits on a `shaded` background."""
    channel = int(cv2.meanStdDev(crop)[1][:3].argmax())
    level, _ = cv2.threshold(np.ascontiguousarray(crop[..., channel]), 0, 1, cv2.THRESH_OTSU)
    splits = [(channel, level, True), (channel, level, False)]
    if shaded:
        least, low, high, most = np.percentile(crop[..., :3], (0, 25, 75, 100), axis=(0, 1))
        light, dark = int((most - high).argmax()), int((low - least).argmax())
        splits += [(light, (high + most)[light] / 2, True), (dark, (least + low)[dark] / 2, False)]
    return [
        Ink((0, 0, 0), tuple(int(level) if each == channel else 255 for each in range(3)), outside)
        for channel, level, outside in splits
    ]
