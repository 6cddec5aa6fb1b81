"""Tell whether a game that was not launched again has truly begun a new life."""

import numpy as np

from playglass.compiled import Array
from playglass.profile.schema import Profile

_SAMPLE_PX = 4


class LifeWatch:
    """Compares what shows now with the first and the last of the life that was given up."""

    def __init__(self, profile: Profile) -> None:
        counted = {getattr(each, "reading", None) for each in profile.metrics.values()}
        self._telling = np.array([name in counted for name in profile.readings], bool)
        resets = {each.reading for each in profile.endings.values() if each.kind == "reset"}
        self._resets = np.array([name in resets for name in profile.readings], bool)
        """These end a life only once they are back at the start, so their peak is what tells."""
        self._first = self._last = np.full(len(profile.readings), np.nan)
        self._first_picture = self._last_picture = np.zeros(0)
        self.saw_break = False
        """Something other than play has shown since the life was given up."""

    def begin(self, frame: Array) -> None:
        self._first = self._last = np.full(len(self._first), np.nan)
        self._first_picture = _sample(frame)

    def note(self, readings: Array) -> None:
        if len(readings):
            self._first = np.where(np.isnan(self._first), readings, self._first)
            latest = np.where(np.isnan(readings), self._last, readings)
            self._last = np.where(self._resets, np.fmax(self._last, readings), latest)

    def give_up(self, frame: Array | None, ended: bool) -> None:
        self._last_picture, self.saw_break = np.zeros(0) if frame is None else _sample(frame), ended

    @property
    def readings_moved(self) -> bool:
        return bool((np.abs(self._last - self._first) > 0).any())

    def is_new(self, frame: Array, readings: Array) -> bool | None:
        """Return None if nothing tells either way."""
        moved = np.abs(self._last - self._first) > 0
        moved &= self._telling if (moved & self._telling).any() else True
        if (known := moved & ~np.isnan(readings)).any():
            back = np.abs(readings - self._first) < np.abs(readings - self._last)
            return bool(back[known].any())
        now = _sample(frame)
        if self.saw_break:
            return True
        if now.shape == self._first_picture.shape == self._last_picture.shape:
            apart = [
                np.count_nonzero(now != each) for each in (self._first_picture, self._last_picture)
            ]
            return True if 2 * apart[0] < apart[1] else None
        return None


def _sample(frame: Array) -> Array:
    return frame[::_SAMPLE_PX, ::_SAMPLE_PX, :3].copy()
