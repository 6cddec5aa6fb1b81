"""Estimates with 95% intervals, and comparisons that admit when they cannot tell."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Verdict = Literal["better", "worse", "cannot tell"]
Floats = NDArray[np.float64]

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A value and its interval. One sample gives no interval, so its ends are infinite."""

    mean: float
    low: float
    high: float

    def as_json(self) -> dict[str, float | None]:
        return {key: v if math.isfinite(v) else None for key, v in self._asdict().items()}


def ratio_samples(amounts: ArrayLike, divisors: ArrayLike) -> Floats:
    """Return samples whose mean is sum(amounts) / sum(divisors), with that ratio's variance.

    A mean of each episode's own rate would give a short life the weight of a long one.
    """
    top, bottom = np.asarray(amounts, float), np.asarray(divisors, float)
    if not bottom.any():
        return np.zeros(len(top))
    ratio = top.sum() / bottom.sum()
    return ratio + (top - ratio * bottom) / bottom.mean()


def mean_interval(samples: ArrayLike) -> Estimate:
    """Student's t interval for a mean."""
    values = np.asarray(samples, float)
    return _around(values.mean(), _mean_variance(values), len(values) - 1)


def difference(samples: Floats, baseline: Floats, paired: bool) -> Estimate:
    """The mean of samples minus that of the baseline: a paired t interval, or else Welch's."""
    if paired:
        return mean_interval(samples - baseline)
    a, b = _mean_variance(samples), _mean_variance(baseline)
    freedom = float(min(len(samples), len(baseline)) - 1)
    if 0 < a + b < math.inf:
        freedom = (a + b) ** 2 / (a**2 / (len(samples) - 1) + b**2 / (len(baseline) - 1))
    return _around(samples.mean() - baseline.mean(), a + b, freedom)


def verdict(gap: Estimate, higher_is_better: bool) -> Verdict:
    if gap.low <= 0 <= gap.high:
        return "cannot tell"
    return "better" if (gap.low > 0) == higher_is_better else "worse"


def _mean_variance(values: Floats) -> float:
    return float(values.var(ddof=1)) / len(values) if len(values) > 1 else math.inf


def _around(mean: float, variance: float, freedom: float) -> Estimate:
    quantile = special.stdtrit(freedom, (1 + CONFIDENCE) / 2) if freedom else math.inf
    reach = float(quantile * math.sqrt(variance))
    return Estimate(float(mean), float(mean) - reach, float(mean) + reach)
