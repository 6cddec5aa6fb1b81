"""Pick actions from their probabilities."""

import numpy as np

from playglass.compiled import Array


def choose(groups: list[Array], rng: np.random.Generator | None) -> tuple[Array, Array]:
    """Draw from each group's log-probabilities [B, A], or take the likeliest if rng is None.

    Returns the actions [B, groups] and their joint log-probability [B].
    """
    rows = np.arange(len(groups[0]))
    actions, joint = np.empty((len(rows), len(groups)), np.int64), np.zeros(len(rows), np.float32)
    for g, log_probabilities in enumerate(groups):
        if rng is None:
            actions[:, g] = log_probabilities.argmax(axis=1)
        else:
            below = np.exp(log_probabilities[:, :-1]).cumsum(axis=1) <= rng.random((len(rows), 1))
            actions[:, g] = below.sum(axis=1)
        joint += log_probabilities[rows, actions[:, g]]
    return actions, joint
