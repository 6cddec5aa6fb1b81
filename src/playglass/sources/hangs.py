"""Tell a game that has hung from one whose picture merely stands still, as a maze's can."""

from collections import Counter

from playglass.desktop.contract import Desktop
from playglass.profile.schema import Profile

TRIES, LONG, RESTLESS = 2, 10, 0.9


class HangWatch:
    """After `frozen_s` of stillness, any of these is proof enough:

    - the game no longer answers the window system;
    - every key has been tried, and there is no pointer that could have missed;
    - it cannot be asked, has nearly always moved, and has been still LONG times as long.
    """

    def __init__(self, profile: Profile, desktop: Desktop) -> None:
        self._frozen_s, self._desktop = profile.frozen_s, desktop
        actions = [action for group in profile.actions.values() for action in group.values()]
        points = any(each.point or each.onto or each.shift or each.drag_by for each in actions)
        self._keys = set() if points else {key for each in actions for key in each.keys}
        self._presses = Counter[str]()
        self._moved_s = self._answered_s = 0.0
        self._moving_steps = self._resting_steps = self._still_steps = 0

    def pressed(self, keys: frozenset[str]) -> None:
        self._presses.update(keys)

    def begin(self, now_s: float) -> None:
        self._moved_s = self._answered_s = now_s
        self._presses.clear()
        self._still_steps = 0

    def moved(self, now_s: float) -> None:
        self._moving_steps += 1
        self._resting_steps += self._still_steps
        self.begin(now_s)

    def has_hung(self, now_s: float) -> bool:
        """Note a step in which the picture did not change."""
        self._still_steps += 1
        if not self._frozen_s:
            return False
        if answers := self._desktop.answers():
            self._answered_s = now_s
        if now_s - self._moved_s <= self._frozen_s:
            return False
        if self._keys and all(self._presses[key] >= TRIES for key in self._keys):
            return True
        if answers is not None:
            return now_s - self._answered_s > self._frozen_s
        restless = self._moving_steps > RESTLESS * (self._moving_steps + self._resting_steps + LONG)
        return restless and now_s - self._moved_s > LONG * self._frozen_s
