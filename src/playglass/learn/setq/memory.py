"""The replay, which keeps a target beside each step.

Targets are λ-returns. They are worked out in sweeps from the newest step back to the oldest, so
that one forward pass serves a step's whole past, and an update needs none (Daley and Amato, 2019).
"""

from collections.abc import Mapping

import numpy as np

from playglass import found
from playglass.compiled import Array, Record, inline, kernel, record
from playglass.learn.contract import Spaces
from playglass.learn.rollout import Rollout

STEP = record(
    reward="f4", terminated="?", valid="?", shown="?",
    value="f4", target="f4", soon="f4", danger="f4",
)  # fmt: skip
"""`shown` marks recorded play. `value` is the λ-return, and `target` what Q is fitted to. The last
two are the targets of the forecasts."""
RULES = record(gamma="f4", trace="f4", scale="f4", unit="f4")
"""A reward of `unit` counts as `scale`."""

ENDING_COST = 1.0
GAP = 0.6
"""An action's target is lowered by this share of how far it lags behind the best."""
FORGIVEN = 0.4 * (1 - GAP)
"""This share of a later action's lag is added back, since the policy would not take it now."""
_SOON, _DANGER = 0.8, 0.9  # the forecasts' discounts
_DENSEST = 0.1  # the mean size of a step's reward, at most


class Memory:
    """Step t of row n lies at t·rows + n. The newest step of each row is never valid."""

    def __init__(self, capacity: int, spaces: Spaces, rows: int) -> None:
        size = max(8, capacity // rows) * rows
        self.rows, self.used = rows, 0
        self.seen = np.zeros((size, spaces.observation_size), np.int16)
        self.actions = np.zeros((size, len(spaces.action_sizes)), np.int16)
        self.steps = np.zeros(size, STEP)
        self.valid = np.zeros(0, np.int64)
        """The places of the transitions."""

    def add(self, rollout: Rollout, shown: bool = False) -> int:
        """Return how many places that took. When it is full, the oldest quarter is forgotten."""
        rows, size = self.rows, len(self.steps)
        room = size // rows // 2
        seen = found.whole_numbers(np.concatenate(rollout.observations[-room - 1 :]))
        if self.used + len(seen) > size:
            old = max(size // rows // 4 * rows, len(seen))
            for column in self._columns().values():
                column[: self.used - old] = column[old : self.used]
            self.used -= old
        goes_on = self.used and np.array_equal(self.seen[self.used - rows : self.used], seen[:rows])
        start = self.used - rows * bool(goes_on)
        self.used = start + len(seen)
        self.seen[start : self.used], self.steps[start : self.used] = seen, 0
        self.actions[start : self.used - rows] = np.concatenate(rollout.actions[-room:])
        steps = self.steps[start : self.used - rows]
        steps["reward"], steps["terminated"], steps["valid"] = (
            each[-room:].ravel() for each in (rollout.rewards, rollout.terminated, rollout.valid)
        )
        steps["shown"] = shown
        self.valid = np.flatnonzero(self.steps["valid"][: self.used])
        return len(steps)

    def reward_scale(self) -> tuple[float, float]:
        """Return the size of a usual reward, and what it should count as."""
        sizes = np.abs(self.steps["reward"][self.valid])
        if not len(paid := sizes[sizes > 0]):
            return 1.0, 1.0
        unit = float(np.median(paid))
        return unit, min(1.0, _DENSEST * len(sizes) / float(np.log2(1 + paid / unit).sum()))

    def state(self) -> dict[str, Array]:
        return {name: each[: self.used].view(np.uint8) for name, each in self._columns().items()}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self.used = len(arrays["replay.seen"])
        for name, column in self._columns().items():
            column[: self.used].view(np.uint8)[...] = arrays[name]
        self.valid = np.flatnonzero(self.steps["valid"][: self.used])

    def _columns(self) -> dict[str, Array]:
        return {
            "replay.seen": self.seen,
            "replay.actions": self.actions,
            "replay.steps": self.steps,
        }


def bytes_per_step(spaces: Spaces) -> int:
    return STEP.itemsize + 2 * (spaces.observation_size + len(spaces.action_sizes))


@kernel
def set_targets(
    rules: Record, steps: Array, actions: Array, rated: Array, starts: Array, rows: int
) -> None:
    """Work out the targets of all but the last `rows` of some steps, from the ratings of all."""
    for at in range(len(steps) - rows - 1, -1, -1):
        step, later = steps[at], steps[at + rows]
        if not step.valid:
            continue
        reward = rules.scale * np.sign(step.reward) * np.log2(1 + abs(step.reward) / rules.unit)
        step.soon, step.danger = reward, step.terminated
        if step.terminated:
            step.value = reward - ENDING_COST * (reward <= 0)
        else:
            ahead, lag = _best(rated[at + rows], starts, actions[at + rows])
            if later.valid:
                ahead += rules.trace * (later.value + FORGIVEN * lag - ahead)
                step.soon += _SOON * later.soon
                step.danger = _DANGER * later.danger
            step.value = reward + rules.gamma * ahead
        step.target = step.value - GAP * _best(rated[at], starts, actions[at])[1]


@inline
def _best(rated: Array, starts: Array, taken: Array) -> tuple[float, float]:
    """Return the greatest Q, and how far the action that was taken lags behind it."""
    best, lag = float(rated[0]), 0.0
    for group in range(len(taken)):
        most = -np.inf
        for advantage in rated[starts[group] : starts[group + 1]]:
            most = max(most, advantage)
        best, lag = best + most, lag + most - rated[starts[group] + taken[group]]
    return best, lag
