"""What lies behind a number. If that is plain, anything else there must be covering it."""

from collections.abc import Sequence
from itertools import product
from typing import Self

import cv2
import numpy as np

from playglass.compiled import Array

EMPTY, INK, COVERED = range(3)
_PLAIN, _TOLERANCE, _SQUARE = 0.9, 32, np.ones((3, 3), np.uint8)


class Panel:
    def __init__(self, usual: Array, beside_ink: Array, first: Array) -> None:
        self._first = first
        self._bounds = np.append(usual - _TOLERANCE, 0), np.append(usual + _TOLERANCE, 255)
        self._familiar = np.zeros((16, 16, 16), bool)  # the digits' own outline or smoothed edge
        for step in product((-1, 0, 1), repeat=3):
            self._familiar[tuple(np.clip(beside_ink // 16 + np.array(step), 0, 15).T)] = True

    @classmethod
    def learn(cls, crops: Sequence[Array], masks: Sequence[Array]) -> Self | None:
        pairs = list(zip(crops, masks, strict=True))
        away = np.concatenate([crop[cv2.dilate(mask, _SQUARE) == 0, :3] for crop, mask in pairs])
        if not len(away):
            return None
        usual = np.median(away, axis=0)
        if (np.abs(away - usual).max(axis=1) <= _TOLERANCE / 2).mean() < _PLAIN:
            return None
        return cls(usual, np.concatenate([crop[mask == 0, :3] for crop, mask in pairs]), crops[0])

    def mark_covered(self, crop: Array, cells: Array, thick_too: bool = True) -> None:
        """Mark what has a strange colour, and what is too thick to be the digits' edge."""
        other = np.logical_not(cv2.inRange(crop, *self._bounds) | cells).astype(np.uint8)
        if (
            crop.shape == self._first.shape
        ):  # what was always there, such as an icon, covers nothing
            other &= (crop[..., :3] != self._first[..., :3]).any(axis=2)
        if 0 < other.sum() < _PLAIN * np.count_nonzero(cells == EMPTY):  # or the panel has changed
            thick = cv2.dilate(cv2.morphologyEx(other, cv2.MORPH_OPEN, _SQUARE), _SQUARE) > 0
            strange = ~self._familiar[tuple(np.moveaxis(crop[..., :3] // 16, 2, 0))]
            cells[(other > 0) & ((thick & thick_too) | strange)] = COVERED

    def strangers(self, crop: Array, mask: Array) -> Array:
        """Return where there is neither ink nor any colour that belongs here."""
        cells = mask.copy()
        self.mark_covered(crop, cells, thick_too=False)
        return cells == COVERED
