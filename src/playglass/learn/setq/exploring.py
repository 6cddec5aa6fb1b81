"""Explore by random actions that are held for a random time (Dabney and others, 2021)."""

from collections.abc import Callable

import numpy as np

from playglass.compiled import Array
from playglass.learn.contract import Elapsed
from playglass.learn.setq.model import SetModel

_LONGEST_HOLD = 30


class HeldActions:
    """The log-probability that it reports is 0 for a greedy step, and -1 for a random one."""

    def __init__(self, model: SetModel, rows: int, epsilon: Callable[[int], float]) -> None:
        self._model, self._epsilon = model, epsilon
        self._held = np.zeros((rows, len(model.spaces.action_sizes)), np.int64)
        self._steps_left = np.zeros(rows, np.int64)
        self.state = {"held": self._held, "steps_left": self._steps_left}

    def act(
        self, observations: Array, live: Array, elapsed: Elapsed, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        actions, values = self._model.greedy(observations)
        self._steps_left *= live
        for row in np.flatnonzero(rng.random(len(live)) < self._epsilon(elapsed.steps)).tolist():
            if not self._steps_left[row]:
                self._held[row] = rng.integers(self._model.spaces.action_sizes)
                self._steps_left[row] = min(_LONGEST_HOLD, rng.zipf(1.8))
        exploring = self._steps_left > 0
        self._steps_left -= exploring
        actions[exploring] = self._held[exploring]
        return actions, -exploring.astype(np.float32), values
