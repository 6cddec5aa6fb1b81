"""Turn episodes into the game's metrics, with intervals and comparisons."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from playglass import stats
from playglass.pilot.episode import OUT_OF_TIME, Episode
from playglass.profile.judging import ReadingMetric
from playglass.profile.schema import Profile

_UNKNOWN: dict[str, Any] = {"mean": None, "low": None, "high": None}


class Cutting(NamedTuple):
    """Whether play was stopped short of the profile's own `episode_s`, and who wanted that."""

    short: bool = False
    asked: bool = False
    """The user did, and so asks for the totals up to then. Else they are no final totals."""


WHOLE = Cutting()


class Metrics:
    """One policy's metrics over its episodes. One that was cut has no ending, good or bad."""

    def __init__(
        self, profile: Profile, episodes: Sequence[Episode], cutting: Cutting = WHOLE
    ) -> None:
        self._profile, self._cutting = profile, cutting
        fractions = [episode.fractions(profile) for episode in episodes]
        own = [episode.metrics(profile) for episode in episodes]
        self._pooled = {
            name: stats.ratio_samples(*zip(*(each[name] for each in fractions), strict=True))
            for name in profile.metric_names
        }
        self._each = {name: np.array([each[name] for each in own]) for name in self._pooled}
        at_limit = cutting.short & (self._each["survival_s"] == profile.game.episode_s)
        endings = np.array([episode.ending for episode in episodes])
        self.cut = (endings == "") | (at_limit & (endings == OUT_OF_TIME))
        self._episodes = episodes

    def means(self) -> dict[str, float | None]:
        """None stands for a share of endings where no episode finished."""
        return {name: self._mean(name) for name in self._pooled}

    def estimates(self) -> dict[str, dict[str, Any]]:
        result: dict[str, dict[str, Any]] = {}
        for name, samples in self._pooled.items():
            if is_share(self._profile, name):
                low, high = (stats.rate_interval(self._if_cut_gave(name, v)) for v in (0, 1))
                result[name] = {"mean": self._mean(name), "low": low.low, "high": high.high}
                continue
            interval = stats.widened(stats.mean_interval(samples), *self._reach(name))
            figures = bounded(self._profile, name, interval) | stats.describe(self._each[name])
            result[name] = _UNKNOWN | {"so_far": figures} if self._unfinished(name) else figures
        return result

    def against(self, first: "Metrics", paired: bool) -> dict[str, dict[str, Any]]:
        result = {}
        for name, samples in self._pooled.items():
            own, theirs = self._each[name], first._each[name]
            if is_share(self._profile, name):
                worst, best = (
                    stats.rate_difference(
                        self._if_cut_gave(name, v), first._if_cut_gave(name, 1 - v)
                    )
                    for v in (0, 1)
                )
                ours, others = self._mean(name), first._mean(name)
                mean = math.nan if ours is None or others is None else ours - others
                gap = stats.Estimate(mean, worst.low, best.high)
                if self.cut.any() or first.cut.any():
                    own = theirs = own[:0]
            else:
                gap = stats.difference(samples, first._pooled[name], paired)
                below, above = map(math.hypot, self._reach(name), first._reach(name)[::-1])
                gap = stats.widened(gap, below, above)
                gap = stats.still_growing(gap, self._unfinished(name), first._unfinished(name))
                if math.isinf(gap.high - gap.low):
                    own = theirs = own[:0]
            result[name] = stats.contrast(gap, own, theirs, self._profile.higher_is_better(name))
        return result

    def _unfinished(self, name: str) -> float:
        """Return the share of the episodes whose total is not final."""
        final = self._cutting.asked or is_rate(self._profile, name)
        return 0.0 if final else float(self.cut.mean())

    def _mean(self, name: str) -> float | None:
        if is_share(self._profile, name):
            return None if self.cut.all() else float(self._each[name][~self.cut].mean())
        return max(_range(self._profile, name)[0], float(self._pooled[name].mean()))

    def _if_cut_gave(self, name: str, points: float) -> stats.Floats:
        return np.where(self.cut, points, self._each[name])

    def _reach(self, name: str) -> tuple[float, float]:
        """An episode unlike all that were seen could move a reading by as much as it has held."""
        samples, (least, most) = self._each[name], _range(self._profile, name)
        size = max(1.0, *(episode.peaks.get(name, 0) for episode in self._episodes))
        if isinstance(metric := self._profile.metrics.get(name), ReadingMetric):
            minutes = np.mean([each.elapsed_s for each in self._episodes]) / 60
            size *= metric.scale / (minutes if metric.per_minute and minutes else 1)
        if name != "survival_s":
            # Equal totals other than 0 come from a game without chance, not from a rare event.
            usual = float(samples[0])
            least, most = (usual, usual) if usual else (max(least, -size), size)
        return stats.rare_event_reach(samples, least, most)


def bounded(profile: Profile, metric: str, estimate: stats.Estimate) -> dict[str, Any]:
    """Return an estimate as JSON, cut to the values that the metric can take."""
    (least, most), (mean, low, high) = _range(profile, metric), estimate
    high = max(mean, min(high, most)) if math.isfinite(high) else high
    low = max(least, low) if math.isfinite(low) else low
    return stats.Estimate(max(least, mean), low, high).as_json()


def is_share(profile: Profile, metric: str) -> bool:
    return metric in profile.metrics and profile.metrics[metric].kind == "ending"


def is_rate(profile: Profile, metric: str) -> bool:
    """Whether part of an episode measures it as well as a whole one."""
    return bool(getattr(profile.metrics.get(metric), "per_minute", False))


def _range(profile: Profile, metric: str) -> tuple[float, float]:
    if metric == "survival_s":
        return 0, profile.game.episode_s
    signed = profile.metrics[metric].kind in ("net", "environment")
    return -math.inf if signed else 0, 1 if is_share(profile, metric) else math.inf
