"""What the Q-learners share: playing greedily, and exploring by random actions."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from playglass.compiled import Array
from playglass.errors import ProfileError
from playglass.learn.choice import certain
from playglass.learn.contract import Elapsed, Model, Spaces
from playglass.profile.acting import MAX_ACTIONS


class QModel(Model):
    """A product of action groups counts as one list of joint actions."""

    @abstractmethod
    def q_values(self, observations: Array) -> Array:
        """From float32 [B, F], return [B, joint actions]."""

    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        values, sizes = self.q_values(observations), self.spaces.action_sizes
        best = np.unravel_index(values.argmax(axis=1), sizes)
        return certain(best, sizes), values.mean(axis=1)


def joint_count(spaces: Spaces) -> int:
    if (count := math.prod(spaces.action_sizes)) > MAX_ACTIONS:
        raise ProfileError(
            f"The action groups make {count:,} combinations, and a Q-learner takes at most "
            f"{MAX_ACTIONS:,}. Use fewer actions, or --algo ppo."
        )
    return count


def joint(actions: Array, spaces: Spaces) -> Array:
    """Turn [..., groups] into joint actions [...]."""
    return np.ravel_multi_index(tuple(np.moveaxis(actions, -1, 0)), spaces.action_sizes)


class EpsilonGreedy:
    """With probability epsilon a row takes a random action, and holds it for some steps.

    The log-probability that it reports is 0 for a greedy step, and below 0 for a random one.
    """

    def __init__(
        self, model: QModel, rows: int, epsilon: Callable[[Elapsed], float], hold_steps: int
    ) -> None:
        self._model, self._epsilon, self._hold_steps = model, epsilon, hold_steps
        self._count = joint_count(model.spaces)
        self._held, self._steps_left = np.zeros((2, rows), np.int64)
        self.state = {"held": self._held, "steps_left": self._steps_left}

    def act(
        self, observations: Array, live: Array, elapsed: Elapsed, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        values = self._model.q_values(observations)
        self._steps_left *= live
        starting = (self._steps_left == 0) & (rng.random(len(live)) < self._epsilon(elapsed))
        self._held[starting] = self._explore(observations[starting], rng)
        self._steps_left[starting] = self._hold_steps
        exploring = self._steps_left > 0
        self._steps_left -= exploring
        chosen = np.where(exploring, self._held, values.argmax(axis=1))
        self._note(observations, chosen, live)
        actions = np.stack(np.unravel_index(chosen, self._model.spaces.action_sizes), axis=1)
        return actions, exploring * np.float32(-math.log(self._count + 1e-6)), values.mean(axis=1)

    def _explore(self, observations: Array, rng: np.random.Generator) -> Array:
        return rng.integers(self._count, size=len(observations))

    def _note(self, observations: Array, chosen: Array, live: Array) -> None:
        pass
