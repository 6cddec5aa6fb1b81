"""Keep play waiting while a game's window changes, or while it may be only a launcher's."""

from playglass.compiled import Array
from playglass.desktop.cropping import same_shape
from playglass.profile.schema import Profile

REDRAW_S = 0.2  # a window that is new or resized shows parts of old pictures at first
RETURN_S = 1.5  # what was missing from it for longer than this is truly gone
LAUNCHER_S = 3.0  # a window of the wrong shape has this long to give way to the game's own
_JITTER_PX = 2


class ShapeWatch:
    def __init__(self, profile: Profile, speed: float) -> None:
        self._size, self._speed = profile.game.size, speed
        self._least_s = self._most_s = 0.0

    def note(self, before: Array | None, frame: Array, now_s: float, launching: bool) -> bool:
        """Return whether the window is new, or has a new size."""
        if before is not None and (
            max(abs(a - b) for a, b in zip(before.shape, frame.shape, strict=True)) <= _JITTER_PX
        ):
            return False
        if launching:
            fits = same_shape(self._size, (frame.shape[1], frame.shape[0]), slack=0.1)
            self._least_s = self._most_s = now_s + (0 if fits else LAUNCHER_S * self._speed)
        else:
            self._least_s, self._most_s = (now_s + s * self._speed for s in (REDRAW_S, RETURN_S))
        return True

    def is_steady(self, now_s: float, looks_playable: bool) -> bool:
        return now_s >= (self._least_s if looks_playable else self._most_s)
