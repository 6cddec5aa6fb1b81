"""Estimates with 95% intervals, and comparisons that admit when they cannot tell."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

Verdict = Literal["better", "worse", "cannot tell"]
Floats = NDArray[np.float64]

CONFIDENCE = 0.95
ENOUGH = 10
"""Below this many samples, each is shown; from here on, the IQM and the odds of improvement are."""


class Estimate(NamedTuple):
    """A value and its interval. One sample gives no interval, so its ends are infinite."""

    mean: float
    low: float
    high: float

    def as_json(self) -> dict[str, float | None]:
        return {key: v if math.isfinite(v) else None for key, v in self._asdict().items()}

    @classmethod
    def from_json(cls, figures: dict[str, Any]) -> "Estimate":
        unknown = {"mean": math.nan, "low": -math.inf, "high": math.inf}
        return cls(*(v if figures[key] is None else figures[key] for key, v in unknown.items()))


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


def rate_interval(outcomes: ArrayLike, corrected: bool = False) -> Estimate:
    """Wilson's interval for the mean of outcomes from 0 to 1, with or without continuity
    correction."""
    values = np.asarray(outcomes, float)
    share, n, z = float(values.mean()), len(values), float(special.ndtri((1 + CONFIDENCE) / 2))

    def bound(way: int) -> float:
        p = share + way * corrected / (2 * n)
        if way * (p - 0.5) >= 0.5:
            return max(0.0, way)
        return (p + z * z / (2 * n) + way * z * math.sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2)) / (
            1 + z * z / n
        )

    return Estimate(share, bound(-1), bound(1))


def rare_event_reach(samples: Floats, least: float, most: float) -> tuple[float, float]:
    """Return how far below and above the samples' mean a rare event could put the true one.

    Where most samples are equal, their spread says little about the few that are not, or that did
    not occur at all. The share of those gets Wilson's bound. If there are none, they could be as
    far off as `least` or `most`.
    """
    values, counts = np.unique(samples, return_counts=True)
    usual = values[counts.argmax()]
    if len(samples) < 2 or 2 * counts.max() <= len(samples):
        return 0.0, 0.0
    share = rate_interval(odd := samples != usual)
    if not odd.any():
        return share.high * max(0.0, usual - least), share.high * max(0.0, most - usual)
    reach = (share.high - share.mean) * float((samples[odd] - usual).mean())
    return max(0.0, -reach), max(0.0, reach)


def widened(estimate: Estimate, below: float, above: float) -> Estimate:
    mean, low, high = estimate
    return Estimate(mean, min(low, mean - below), max(high, mean + above))


def iqm_interval(samples: Floats) -> Estimate:
    """The mean of the middle half, with Tukey and McLaughlin's interval."""
    cut = len(samples) // 4
    ordered = np.sort(samples)
    middle = ordered[cut : len(samples) - cut]
    winsorised = np.clip(ordered, middle[0], middle[-1])
    variance = winsorised.var() * len(samples) / (len(middle) * (len(middle) - 1))
    return _around(middle.mean(), variance, len(middle) - 1)


def describe(samples: Floats) -> dict[str, Any]:
    """Return the median and standard deviation, and the IQM or else every sample."""
    spread = float(samples.std(ddof=1)) if len(samples) > 1 else None
    figures = {"median": float(np.median(samples)), "std": spread}
    if len(samples) < ENOUGH:
        return figures | {"values": samples.tolist()}
    return figures | {"iqm": iqm_interval(samples).as_json()}


def improvement(samples: Floats, baseline: Floats) -> Estimate:
    """The probability that a sample exceeds one of the baseline's, a tie counting half.

    This is Mann and Whitney's U as a share, with DeLong's interval.
    """
    n, ranks = len(samples), stats.rankdata(np.concatenate([samples, baseline]))
    ours = (ranks[:n] - stats.rankdata(samples)) / len(baseline)
    theirs = (ranks[n:] - stats.rankdata(baseline)) / n
    variance = _mean_variance(ours) + _mean_variance(theirs)
    mean, low, high = _around(ours.mean(), variance, min(n, len(baseline)) - 1)
    if not variance:  # no overlap at all, or nothing but ties
        _, low, high = rate_interval(np.arange(n) < round(mean * n))
    return Estimate(mean, max(0.0, low), min(1.0, high))


def rate_difference(outcomes: Floats, baseline: Floats) -> Estimate:
    """Newcombe's interval with continuity correction. Ignoring any pairing makes it cautious."""
    a, b = rate_interval(outcomes, corrected=True), rate_interval(baseline, corrected=True)
    return unless_too_few(independent_difference(a, b), len(outcomes), len(baseline))


def independent_difference(a: Estimate, b: Estimate) -> Estimate:
    """The first less the second, from their intervals alone: Zou and Donner's method."""
    gap = a.mean - b.mean
    if math.isnan(gap):
        return Estimate(gap, a.low - b.high, a.high - b.low)
    below = math.hypot(a.mean - a.low, b.high - b.mean)
    return Estimate(gap, gap - below, gap + math.hypot(a.high - a.mean, b.mean - b.low))


def unless_too_few(gap: Estimate, count: int, other_count: int) -> Estimate:
    """Take in 0 where even all wins against all losses would come too often by chance.

    Three wins in six games all fall to one side once in ten times.
    """
    if math.comb(count + other_count, min(count, other_count, ENOUGH)) * (1 - CONFIDENCE) > 2:
        return gap
    return Estimate(gap.mean, min(gap.low, 0), max(gap.high, 0))


def still_growing(gap: Estimate, own_cut: float, their_cut: float) -> Estimate:
    """Open the interval where the total that is behind had the greater share of cut episodes."""
    if gap.mean < 0:
        return widened(gap, 0, math.inf if own_cut > their_cut else 0)
    return widened(gap, math.inf if their_cut > own_cut else 0, 0)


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


def contrast(gap: Estimate, own: Floats, first: Floats, higher_is_better: bool) -> dict[str, Any]:
    """Return a difference with its verdict and, given enough samples, the odds of improvement."""
    result: dict[str, Any] = {**gap.as_json(), "verdict": verdict(gap, higher_is_better)}
    if min(len(own), len(first)) >= ENOUGH:
        sign = 1 if higher_is_better else -1
        result["probability_of_improvement"] = improvement(sign * own, sign * first).as_json()
    return result


def _mean_variance(values: Floats) -> float:
    return float(values.var(ddof=1)) / len(values) if len(values) > 1 else math.inf


def _around(mean: float, variance: float, freedom: float) -> Estimate:
    quantile = special.stdtrit(freedom, (1 + CONFIDENCE) / 2) if freedom else math.inf
    reach = float(quantile * math.sqrt(variance))
    return Estimate(float(mean), float(mean) - reach, float(mean) + reach)
