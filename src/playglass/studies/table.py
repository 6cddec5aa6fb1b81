"""Sum a study's trials up. The seed is the unit: each trial gives one value of each metric."""

from pathlib import Path
from typing import Any

import numpy as np

from playglass import stats
from playglass.evaluation.contest import COUNTS
from playglass.evaluation.metrics import bounded
from playglass.profile.loader import load_profile
from playglass.runs.logs import write_csv
from playglass.studies.spec import Trial


def summarise(trials: list[Trial], results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return a row for each variant, compared with the first."""
    groups: dict[str, list[tuple[Trial, dict[str, Any]]]] = {}
    for trial, result in zip(trials, results, strict=True):
        groups.setdefault(trial.variant, []).append((trial, result))
    rows: list[dict[str, Any]] = []
    first: dict[str, stats.Floats] = {}
    first_game = trials[0].profile.game.environment  # two games' scores cannot be compared
    paired = all(result["paired"] for result in results)
    for name, group in groups.items():
        trial, own = group[0][0], [result for _, result in group]
        means = {m: [r["metrics"][m]["mean"] for r in own] for m in own[0]["metrics"]}
        values = {m: np.array(each) for m, each in means.items() if None not in each}
        first = first or values
        against = {
            metric: stats.contrast(
                stats.difference(samples, first[metric], paired),
                samples,
                first[metric],
                trial.profile.higher_is_better(metric),
            )
            for metric, samples in values.items()
            if rows and metric in first and trial.profile.game.environment == first_game
        }
        played = load_profile(trial.profile, {"game.episode_s": own[0]["episode_s"]})
        gated = [r["passed_gates"] for r in own if r["passed_gates"] is not None]
        rows.append(
            {
                "variant": name,
                "profile": trial.profile.name,
                "source": trial.source,
                "policy": trial.policy,
                "algo": own[0].get("algo"),
                **{key: sum(r.get(key, 0) for r in own) for key in COUNTS},
                "stochastic": trial.judging["stochastic"],
                "seeds": [each.seed for each, _ in group],
                "episodes": own[0]["episodes"],
                "episode_s": own[0]["episode_s"],
                "better": trial.profile.directions,
                "steps": round(np.mean([r.get("recorded_interactions", 0) for r in own])),
                "passed_gates": sum(gated) if gated else None,
                "metrics": {
                    metric: bounded(
                        played, metric, _over_seeds(samples, [r["metrics"][metric] for r in own])
                    )
                    | stats.describe(samples)
                    | {"values": samples.tolist()}
                    for metric, samples in values.items()
                },
                "against_first": against or None,
                "verdict": against.get(next(iter(means)), {}).get("verdict"),
            }
        )
    return rows


def _over_seeds(means: stats.Floats, own: list[dict[str, Any]]) -> stats.Estimate:
    """Seeds that all agree, as on a rare event, are no surer together than the surest alone."""
    estimate, known = stats.mean_interval(means), [each for each in own if each["high"] is not None]
    if len(means) < 2 or np.ptp(means) or not known:
        return estimate
    low, high = max(each["low"] for each in known), min(each["high"] for each in known)
    return stats.widened(estimate, estimate.mean - low, high - estimate.mean)


def write_table(path: Path, title: str, rows: list[dict[str, Any]]) -> None:
    own, gap = ("mean", "low", "high", "median", "std"), ("mean", "low", "high", "verdict")
    header = ["study", "variant", "metric", *own, "difference", "difference_low", "difference_high"]
    lines = [[*header, "verdict", *(f"seed_{seed}" for seed in rows[0]["seeds"])]]
    for row in rows:
        for metric, figures in row["metrics"].items():
            against = (row["against_first"] or {}).get(metric, {})
            cells = [*map(figures.get, own), *map(against.get, gap), *figures["values"]]
            lines.append([title, row["variant"], metric, *cells])
    write_csv(path, lines)
