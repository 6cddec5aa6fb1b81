"""Tell which of a profile's screens is showing."""

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.menus import PictureTest, Screen
from playglass.profile.patterns import search
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN
from playglass.vision.frames import cut, read_image, resized, sample_of
from playglass.vision.regions import count_pixels
from playglass.vision.scan import Box
from playglass.vision.view import Palette, View

_TOLERANCE = 24


class Screens:
    def __init__(self, profile: Profile, palette: Palette) -> None:
        self._screens, self._bits = list(profile.screens.values()), palette.bits
        self._classes = {name: index for index, name in enumerate(profile.objects)}
        self._images = {
            test: sample_of(read_image(test.image), test.region, profile.game.size)
            for screen in self._screens
            for test in screen.picture
            if test.image is not None
        }

    def showing(self, view: View, title: str, popup: str | None, counts: Array) -> int:
        shown = (
            i for i, s in enumerate(self._screens) if self._shows(s, view, title, popup, counts)
        )
        return next(shown, NO_SCREEN)

    def _shows(
        self, screen: Screen, view: View, title: str, popup: str | None, counts: Array
    ) -> bool:
        for pattern, text in ((screen.title, title), (screen.popup, popup)):
            if pattern is not None and text is not None and search(pattern, text):
                return True
        return bool(screen.picture) and all(self._passes(t, view, counts) for t in screen.picture)

    def _passes(self, test: PictureTest, view: View, counts: Array) -> bool:
        if name := test.absent or test.present:
            return bool(counts[self._classes[name]]) == bool(test.present)
        if test.brightness is not None:
            value = sum(cv2.mean(cut(view.frame, test.region, view.size))[:3]) / 3
        elif test.image is not None:
            image = self._images[test]
            seen = resized(cut(view.frame, test.region, view.size), *image.shape[1::-1])
            if test.outlines:
                value = overlap(outlines(seen), outlines(image))
            else:
                alike = _is_small(cv2.absdiff(seen, image))
                value = cv2.countNonZero(alike) / alike.size
        else:
            value = self._share(test, view)
        least, most = test.brightness or test.share or (0.9 if test.image else 0.5, 1)
        return least <= value <= most

    def _share(self, test: PictureTest, view: View) -> float:
        left, top, right, bottom = box = view.box(test.region)
        bit = self._bits[str(test.colour)]
        found, area = count_pixels(view.runs, bit, box), _area(box)
        if test.border is not None:
            band = max(1, int(test.border * min(right - left, bottom - top)))
            inner = left + band, top + band, right - band, bottom - band
            found, area = found - count_pixels(view.runs, bit, inner), area - _area(inner)
        return found / area


def outlines(picture: Array) -> Array:
    """Mark the pixels of BGRA [H, W, 4] that differ from their neighbours, as bool [H, W]."""
    return _is_small(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))) == 0


def overlap(marks: Array, others: Array) -> float:
    """Return the intersection over the union."""
    return count(marks & others) / max(1, count(marks | others))


def count(marks: Array) -> int:
    return int(np.count_nonzero(marks))


def _is_small(difference: Array) -> Array:
    return cv2.inRange(difference, (0,) * 4, (*[_TOLERANCE] * 3, 255))


def _area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])
