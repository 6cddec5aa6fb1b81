"""Adam (Kingma and Ba, 2015), with a limit on the gradient's norm."""

import math
from collections.abc import Mapping

import numpy as np

from playglass.compiled import Array, vectorised
from playglass.learn.network import Network

_FIRST_BETA, _SECOND_BETA, _EPSILON = 0.9, 0.999, 1e-5
_TINY = np.float32(1e-30)  # a moment that fades past this would become a denormal, which is slow


class Adam:
    def __init__(self, network: Network, max_norm: float) -> None:
        self._network, self._max_norm = network, max_norm
        self._moments = np.zeros((2, len(network.flat)), np.float32)
        self._steps = np.zeros(1, np.int64)
        self.state = {
            "adam.moments": self._moments,
            "adam.weights": network.flat,
            "adam.steps": self._steps,
        }

    def descend(self, rate: float) -> None:
        """Step against the gradient of the network's last backward pass."""
        self._steps[0] = steps = int(self._steps[0]) + 1
        first, second = 1 - _FIRST_BETA**steps, math.sqrt(1 - _SECOND_BETA**steps)
        sizes = self._max_norm, rate * second / first, _EPSILON * second
        _step(self._network.flat, self._network.gradient, self._moments, *sizes)

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        for name, array in self.state.items():
            array[...] = arrays[name]


def decayed(rate: float, halving_steps: int | None, steps: int) -> float:
    """Go by steps, not by the budget, so that a resumed run equals an unbroken one."""
    return rate / (1 + steps / (halving_steps or math.inf))


@vectorised
def polyak(weights: Array, leader: Array, share: float) -> None:
    """Move weights that share of the way to the leader's."""
    for i in range(len(weights)):
        weights[i] += np.float32(share) * (leader[i] - weights[i])


@vectorised
def _step(
    weights: Array, gradient: Array, moments: Array, max_norm: float, rate: float, epsilon: float
) -> None:
    total, zero, means, squares = np.float32(0), np.float32(0), moments[0], moments[1]
    for i in range(len(gradient)):
        total += gradient[i] * gradient[i]
    scale = np.float32(min(1.0, max_norm / (math.sqrt(total) + 1e-6)))
    for i in range(len(gradient)):
        slope = scale * gradient[i]
        mean = means[i] + np.float32(1 - _FIRST_BETA) * (slope - means[i])
        square = squares[i] + np.float32(1 - _SECOND_BETA) * (slope * slope - squares[i])
        means[i] = zero if abs(mean) < _TINY else mean
        squares[i] = zero if square < _TINY else square
        weights[i] -= np.float32(rate) * mean / (np.sqrt(square) + np.float32(epsilon))
