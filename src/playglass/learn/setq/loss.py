"""The loss: Q against its stored target, two forecasts, and a pull toward recorded play."""

import numpy as np

from playglass.compiled import Array, clamp, inline, kernel

FORECAST_WEIGHT = 0.7
"""The forecasts choose no action. Their targets have little noise, so they shape the table."""
_MARGIN, _IMITATION_WEIGHT = 0.1, 0.2


@kernel
def huber(
    outputs: Array,
    steps: Array,
    taken: Array,
    batch: tuple[Array, ...],
    trust: float,
    grad: Array,
) -> tuple[float, float]:
    """Fill grad for the outputs (V, the advantages, the forecasts), and return Q's mean loss and
    the mean V. batch holds each sample's place and view, and the model's `images` and `starts`."""
    (places, views, images, starts), loss, total = batch, 0.0, 0.0
    for n in range(len(places)):
        step, own, slopes = steps[places[n]], outputs[n], grad[n]
        error = own[0] - step.target
        for group in range(taken.shape[1]):
            error += own[starts[group] + images[views[n], group, taken[places[n], group]]]
        slope = _slope(error)
        slopes[0] = slope / len(places)
        for group in range(taken.shape[1]):
            chosen = rival = starts[group] + images[views[n], group, taken[places[n], group]]
            slopes[chosen] = slopes[0]
            if step.shown:  # the player's action must lead by a margin (Hester and others, 2018)
                most = own[chosen] - _MARGIN
                for other in range(starts[group], starts[group + 1]):
                    if other != chosen and own[other] > most:
                        rival, most = other, own[other]
                slopes[rival] += _IMITATION_WEIGHT * trust / len(places)
                slopes[chosen] -= _IMITATION_WEIGHT * trust / len(places)
        slopes[-2] = FORECAST_WEIGHT * _slope(own[-2] - step.soon) / len(places)
        slopes[-1] = FORECAST_WEIGHT * _slope(own[-1] - step.danger) / len(places)
        loss, total = loss + slope * (error - slope / 2), total + own[0]
    return loss / len(places), total / len(places)


@inline
def _slope(error: np.float32) -> np.float32:
    return clamp(error, np.float32(-1), np.float32(1))
