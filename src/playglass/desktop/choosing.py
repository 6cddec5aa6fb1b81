"""Tell a game's own window from its launcher's, and from its dialogs."""

from playglass.desktop.contract import WindowInfo
from playglass.desktop.process import find_process
from playglass.profile.patterns import search
from playglass.profile.schema import Profile

_ROOMY_PX = 200 * 200  # a smaller window of a later program is more likely a notice than a game


class Chooser:
    def __init__(self, profile: Profile) -> None:
        self._size = profile.window_size
        self._popups = [each.popup for each in profile.screens.values() if each.popup is not None]

    def best(self, windows: list[WindowInfo]) -> WindowInfo | None:
        """Of equals, the first."""
        return max(windows, key=self._rank, default=None)

    def may_replace(self, window: WindowInfo, main: WindowInfo, in_play: bool) -> bool:
        """Whether a window that opens beside the main one could be more than a popup."""
        if self._has_size(window) and not self._has_size(main):
            return True
        if window.is_dialog or any(search(pattern, window.title) for pattern in self._popups):
            return False
        return not in_play or window.pid != main.pid

    def _has_size(self, window: WindowInfo) -> bool:
        return (window.width, window.height) == self._size

    def _rank(self, window: WindowInfo) -> tuple[float, ...]:
        area, started = window.width * window.height, _started_s(window)
        later = started if area >= _ROOMY_PX else 0
        return self._has_size(window), not window.is_dialog, later, area, started


def older_than(window: WindowInfo, others: list[WindowInfo]) -> list[WindowInfo]:
    """Return those whose program started before its own, as a launcher does."""
    return [w for w in others if w.pid != window.pid and _started_s(w) < _started_s(window)]


def _started_s(window: WindowInfo) -> float:
    process = find_process(window.pid)
    return process.create_time() if process else 0.0
