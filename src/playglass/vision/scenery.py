"""What lies behind the objects: a background to subtract, and the camera's motion over it."""

import cv2
import numpy as np

from playglass.compiled import Array, kernel
from playglass.profile.schema import Profile
from playglass.vision.frames import cut, packed, read_image, resized
from playglass.vision.scan import is_near

_CAMERA_SIDE, _LEAST_RESPONSE = 256, 0.1


class Backdrop:
    """One copy's background."""

    def __init__(self, profile: Profile) -> None:
        self._settings = settings = profile.background
        self._given = None if settings.image is None else read_image(settings.image)
        self._most_votes = min(
            2**16 - 1, max(1, round(settings.memory_s / profile.controls.step_s))
        )
        self._picture = np.zeros((0, 0, 4), np.uint8)

    def subtract(self, frame: Array, learn: bool) -> Array:
        """Return uint8 [H, W], which is 1 where a frame differs from the background."""
        if frame.shape != self._picture.shape:
            start = frame if self._given is None else self._given
            self._picture = resized(start, *frame.shape[1::-1]).copy()
            self._votes = np.zeros(frame.shape[:2], np.uint16)
            self._differs = np.zeros(frame.shape[:2], np.uint8)
        most_votes = self._most_votes if learn and self._given is None else 0
        pictures = packed(frame).ravel(), packed(self._picture).ravel()
        _subtract(
            *pictures,
            self._votes.ravel(),
            self._differs.ravel(),
            self._settings.tolerance,
            most_votes,
        )
        return self._differs


@kernel
def _subtract(
    frame: Array, usual: Array, votes: Array, differs: Array, tolerance: int, most_votes: int
) -> None:
    """Learn each pixel's usual colour by a running majority vote (Boyer and Moore)."""
    for i in range(len(frame)):
        differs[i] = not is_near(frame[i], usual[i], tolerance)
    for i in range(len(frame) if most_votes else 0):
        outvoted = votes[i] == 0
        usual[i] = frame[i] if outvoted else usual[i]
        votes[i] = min(most_votes, votes[i] + (-1 if differs[i] and not outvoted else 1))


class Panning:
    """One copy's camera, followed by phase correlation."""

    def __init__(self, profile: Profile) -> None:
        assert profile.camera is not None
        self._region, self._size = profile.camera.region, profile.game.size
        sides = np.array((self._region or (0, 0, *self._size))[2:])
        small = np.maximum(16, sides * min(1, _CAMERA_SIDE / sides.max())).astype(int)
        self._small = tuple(cv2.getOptimalDFTSize(side // 2) * 2 for side in small.tolist())
        self._scale = sides / self._small
        self._window = cv2.createHanningWindow(self._small, cv2.CV_32F)
        self._before: Array | None = None

    def follow(self, frame: Array) -> tuple[float, float]:
        """Return how far the camera has moved since the last frame; 0 after a cut."""
        grey = cv2.cvtColor(cut(frame, self._region, self._size), cv2.COLOR_BGRA2GRAY)
        now = cv2.resize(grey, self._small, interpolation=cv2.INTER_AREA).astype(np.float32)
        now = (now - now.mean()) * self._window
        before, self._before = self._before, now
        if before is None:
            return 0.0, 0.0
        shift, response = cv2.phaseCorrelate(now, before)
        x, y = self._scale * shift if response >= _LEAST_RESPONSE else (0.0, 0.0)
        return float(x), float(y)
