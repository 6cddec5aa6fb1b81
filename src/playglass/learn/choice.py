"""Pick actions from their probabilities."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from playglass.compiled import Array, kernel, record, uniform

# With `random` alone, numba would take other records for its subtypes, and warn.
_STATE, _ODD = record(random="u8", spare="u1"), 0xD1342543DE82EF95


class Luck:
    """Draws that depend on a key for each row alone, and not on which rows are drawn for
    together."""

    def __init__(self, seed: int, keys: Array) -> None:
        self._states = np.zeros(len(keys), _STATE)
        self._states["random"] = (keys.astype(np.uint64) + np.uint64(seed)) * np.uint64(_ODD)

    def random(self, count: int) -> Array:
        _draw(self._states, draws := np.empty(count))
        return draws


def certain(actions: Iterable[Array], sizes: Sequence[int]) -> list[Array]:
    """Return each group's log-probabilities [B, A] for a policy that takes each group's
    actions [B]."""
    taken = (np.arange(size) == each[:, None] for size, each in zip(sizes, actions, strict=True))
    return [np.where(each, 0, -np.inf).astype(np.float32) for each in taken]


def choose(groups: list[Array], rng: np.random.Generator | Luck | None) -> tuple[Array, Array]:
    """Draw from each group's log-probabilities [B, A], or take the likeliest if rng is None.

    Returns the actions [B, groups] and their joint log-probability [B].
    """
    count = len(groups[0])
    actions, joint = np.empty((count, len(groups)), np.int64), np.zeros(count, np.float32)
    for g, given in enumerate(groups):
        log_probs = np.require(given, np.float32, ["C", "W"])
        draws = np.zeros(0) if rng is None else rng.random(count)
        _pick(log_probs, draws, g, actions, joint)
    return actions, joint


@kernel
def _pick(log_probs: Array, draws: Array, group: int, actions: Array, joint: Array) -> None:
    for n in range(len(log_probs)):
        action = 0
        if len(draws):
            left = draws[n] - math.exp(log_probs[n, 0])
            while left >= 0 and action + 1 < log_probs.shape[1]:
                action += 1
                left -= math.exp(log_probs[n, action])
        else:
            for other in range(1, log_probs.shape[1]):
                action = other if log_probs[n, other] > log_probs[n, action] else action
        actions[n, group] = action
        joint[n] += log_probs[n, action]


@kernel
def _draw(states: Array, draws: Array) -> None:
    for n in range(len(draws)):
        draws[n] = uniform(states[n])
