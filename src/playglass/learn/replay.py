"""n-step transitions, and a ring that holds the latest of them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.learn.rollout import Rollout


class Transitions(NamedTuple):
    """The target of each is returns + discounts × the value of `following`."""

    observations: Array
    actions: Array
    returns: Array
    discounts: Array
    following: Array


def n_step(rollout: Rollout, actions: Array, gamma: float, steps: int) -> Transitions:
    """Look up to `steps` ahead from each transition, stopping at gaps and at the rollout's end.

    Only termination makes the future worthless. actions is [T, N].
    """
    t, n = rollout.valid.nonzero()
    returns, discounts = np.zeros(len(t), np.float32), np.ones(len(t), np.float32)
    valid, end = np.pad(rollout.valid, ((0, 1), (0, 0))), t.copy()
    for _ in range(steps):
        (going,) = valid[end, n].nonzero()
        at = end[going], n[going]
        returns[going] += discounts[going] * rollout.rewards[at]
        discounts[going] *= np.where(rollout.terminated[at], 0, gamma)
        end[going] += 1
    seen = rollout.observations
    return Transitions(seen[t, n], actions[t, n], returns, discounts, seen[end, n])


class Replay:
    def __init__(self, capacity: int, observation_size: int) -> None:
        # Half precision is finer than a pixel, for values within ±1.
        before, after = np.zeros((2, capacity, observation_size), np.float16)
        returns, discounts = np.zeros((2, capacity), np.float32)
        self._ring = Transitions(before, np.zeros(capacity, np.int64), returns, discounts, after)
        self._capacity, self._added = capacity, 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, new: Transitions) -> None:
        places = (self._added + np.arange(len(new.actions))) % self._capacity
        for column, values in zip(self._ring, new, strict=True):
            column[places] = values
        self._added += len(places)

    def sample(self, count: int, rng: np.random.Generator) -> Transitions:
        places = rng.integers(len(self), size=count)
        return Transitions(*(column.take(places, axis=0) for column in self._ring))

    def state(self) -> dict[str, Array]:
        columns = {f"replay.{name}": c[: len(self)] for name, c in self._ring._asdict().items()}
        return columns | {"replay.added": np.array([self._added])}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._added = int(arrays["replay.added"][0])
        for name, column in self._ring._asdict().items():
            column[: len(self)] = arrays[f"replay.{name}"]
