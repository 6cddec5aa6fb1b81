"""Turn episodes into the game's metrics, with intervals and comparisons."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from playglass import stats
from playglass.pilot.episode import Episode
from playglass.profile.schema import Profile


class Metrics:
    """One policy's metrics over its episodes."""

    def __init__(self, profile: Profile, episodes: Sequence[Episode]) -> None:
        self._profile = profile
        fractions = [episode.fractions(profile) for episode in episodes]
        own = [episode.metrics(profile) for episode in episodes]
        self._pooled = {
            name: stats.ratio_samples(*zip(*(each[name] for each in fractions), strict=True))
            for name in profile.metric_names
        }
        self._each = {name: np.array([each[name] for each in own]) for name in self._pooled}

    def means(self) -> dict[str, float]:
        return {name: max(0.0, float(samples.mean())) for name, samples in self._pooled.items()}

    def estimates(self) -> dict[str, dict[str, Any]]:
        result = {}
        for name, samples in self._pooled.items():
            if _is_rate(self._profile, name):
                result[name] = stats.rate_interval(self._each[name]).as_json()
            else:
                interval = bounded_interval(self._profile, name, samples)
                result[name] = interval | stats.describe(self._each[name])
        return result

    def against(self, first: "Metrics", paired: bool) -> dict[str, dict[str, Any]]:
        result = {}
        for name, samples in self._pooled.items():
            own, theirs = self._each[name], first._each[name]
            if _is_rate(self._profile, name):
                gap = stats.rate_difference(own, theirs)
            else:
                gap = stats.difference(samples, first._pooled[name], paired)
            result[name] = stats.contrast(gap, own, theirs, self._profile.higher_is_better(name))
        return result


def bounded_interval(profile: Profile, metric: str, samples: stats.Floats) -> dict[str, Any]:
    """Return a metric's t interval, cut to the values that the metric can take."""
    most = 1 if _is_rate(profile, metric) else math.inf
    most = profile.game.episode_s if metric == "survival_s" else most
    mean, low, high = stats.mean_interval(samples)
    high = max(mean, min(high, most)) if math.isfinite(high) else high
    low = max(0.0, low) if math.isfinite(low) else low
    return stats.Estimate(max(0.0, mean), low, high).as_json()


def _is_rate(profile: Profile, metric: str) -> bool:
    return metric in profile.metrics and profile.metrics[metric].kind == "ending"
