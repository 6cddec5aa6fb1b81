"""Tell whether an input does something, by experiment.

Inputs are drawn at random, so whatever goes with one more often than chance allows is its effect,
however busy the picture is. An effect is a sign such as "this colour moved left in this band".
"""

import numpy as np
from scipy.special import bdtrc

from playglass.compiled import Array
from playglass.vision.frames import packed

LEFT, RIGHT, UP, DOWN, MORE, LESS, CHANGED = range(7)
_BANDS, _COLOURS, _MOST_PX = 6, 512, 20_000
_CHANCE = 0.01
"""That of finding an effect where there is none."""


def signs(before: Array, after: Array) -> Array:
    """Return bool [7, bands + 1, colours]. The last band is the whole picture."""
    after = after if after.shape == before.shape else before
    old, new = (packed(each).ravel() & 0xE0E0E0 for each in (before, after))
    at = np.flatnonzero(old != new)
    at = at[:: 1 + len(at) // _MOST_PX]
    y, x = np.divmod(at, before.shape[1])
    band = y * _BANDS // len(before)

    def totals(pixels: Array) -> Array:
        cell = band * _COLOURS + (pixels >> 15 & 0o700 | pixels >> 10 & 0o70 | pixels >> 5 & 0o7)
        sums = np.array([np.bincount(cell, each, _BANDS * _COLOURS) for each in (None, x, y)])
        sums = sums.reshape(3, _BANDS, _COLOURS)
        return np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1)

    gone, come = totals(old[at]), totals(new[at])
    with np.errstate(invalid="ignore"):
        dx, dy = come[1:] / come[0] - gone[1:] / gone[0]
    across, down = np.maximum(0.5, np.abs(dy) / 2), np.maximum(0.5, np.abs(dx) / 2)
    more, less = come[0] > 1.3 * gone[0] + 1, gone[0] > 1.3 * come[0] + 1
    return np.array([dx < -across, dx > across, dy < -down, dy > down, more, less, come[0] > 0])


def effects_of(pressed: Array, seen: Array, leniency: float = 1) -> Array:
    """Return how far beyond chance each sign goes with an input, or 0 where it does not.

    pressed: bool [trials]. seen: bool [trials, ...], the signs of each trial.
    """
    counts, hits = seen.sum(axis=0), seen[pressed].sum(axis=0)
    strength, common = np.zeros(counts.shape), (counts >= 4) & (counts < len(seen))
    chances = bdtrc(hits[common] - 1, int(pressed.sum()), counts[common] / len(seen))
    strength[common] = np.log10(leniency * _CHANCE / np.maximum(1e-300, chances * common.sum()))
    return np.maximum(0, strength)


def follows(onward: Array, seen: Array, sign: int = LEFT) -> bool:
    """Whether some colour moves with, or against, a fair coin that chose between two ways."""
    went = seen[:, sign + 1].astype(int) - seen[:, sign]
    counts, agreed = np.abs(went).sum(axis=0), np.tensordot(2 * onward - 1, went, 1)
    common = counts >= 8
    hits = (counts + np.abs(agreed))[common] // 2
    return bool((bdtrc(hits - 1, counts[common], 0.5) * common.sum() < _CHANCE).any())
