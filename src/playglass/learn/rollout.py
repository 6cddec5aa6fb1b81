"""Experience from N rows that are not in step, and the advantages that follow from it."""

from typing import NamedTuple

import numpy as np

from playglass.compiled import Array


class Rollout(NamedTuple):
    """T steps of N rows. Only `valid` entries are transitions; an ending is followed by a gap.

    A life that is lost within an episode is `terminated` too, with no gap after it.
    """

    observations: Array
    """float32 [T + 1, N, F]. After an ending comes that life's last observation."""
    actions: Array
    """int64 [T, N, groups]."""
    log_probs: Array
    """float32 [T, N], under the policy that acted."""
    values: Array
    """float32 [T, N], likewise."""
    rewards: Array
    """float32 [T, N]."""
    terminated: Array
    """bool [T, N]."""
    valid: Array
    """bool [T, N]."""


class RolloutBuffer:
    """Gathers steps until there are enough transitions."""

    def __init__(self, enough: int, observations: Array) -> None:
        self.transitions, self._enough = 0, enough
        self._observations = [observations.copy()]
        self._steps: list[tuple[Array, ...]] = []

    @property
    def full(self) -> bool:
        return self.transitions >= self._enough

    def add(
        self,
        actions: Array,
        log_probs: Array,
        values: Array,
        rewards: Array,
        terminated: Array,
        valid: Array,
        next_observations: Array,
    ) -> None:
        """Record one step. The first three arrays are kept; the rest are copied."""
        self.transitions += int(np.count_nonzero(valid))
        self._observations.append(next_observations.copy())
        self._steps.append(
            (actions, log_probs, values, rewards.copy(), terminated.copy(), valid.copy())
        )

    def __len__(self) -> int:
        return len(self._steps)

    def retract(self, row: int, steps: int) -> int:
        """Strike out a row's latest steps, and return how many transitions that was."""
        struck = 0
        for *_, valid in self._steps[max(0, len(self) - steps) :]:
            struck += int(valid[row])
            valid[row] = False
        self.transitions -= struck
        return struck

    def take(self) -> Rollout:
        """Return what has been gathered, and go on from its last observation."""
        rollout = Rollout(
            np.stack(self._observations), *map(np.stack, zip(*self._steps, strict=True))
        )
        self.transitions, self._observations, self._steps = 0, self._observations[-1:], []
        return rollout


def advantages(rollout: Rollout, last_values: Array, gamma: float, gae_lambda: float) -> Array:
    """Return the generalised advantage estimates [T, N], zero where there is no transition.

    Only termination makes the future worthless. At a time limit, a pause or a lost copy the sum
    is cut, and the value of the last observation stands in for the rest.
    """
    next_values = np.concatenate([rollout.values[1:], last_values[None]])
    targets = rollout.rewards + gamma * np.where(rollout.terminated, 0, next_values)
    result = np.where(rollout.valid, targets - rollout.values, 0).astype(np.float32)
    for t in reversed(range(len(result) - 1)):
        result[t] += (
            gamma * gae_lambda * (rollout.valid[t] & ~rollout.terminated[t]) * result[t + 1]
        )
    return result


def transitions_in(steps: int, rows: int) -> int:
    """Return the count at which a rollout of so many steps is full. One more step could pass it."""
    return (steps - 1) * rows + 1
