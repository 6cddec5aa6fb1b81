"""The Atari 100k study, summed up as the literature does."""

import csv
import json
from pathlib import Path

import numpy as np
from scipy.stats import trim_mean

import playglass

STUDY = Path(__file__).parents[1] / "studies" / "atari100k.toml"
TUNED_ON = {"assault", "asterix", "breakout", "crazy_climber", "gopher", "kung_fu_master"}
TUNED_ON |= {"ms_pacman", "up_n_down"}
AGGREGATES = {
    "mean": lambda scores: scores.mean(),
    "median": lambda scores: np.median(scores.mean(axis=1)),
    "IQM": lambda scores: trim_mean(scores, 0.25, axis=None),
}


def aggregates(scores):
    """From [games, seeds]. The bootstrap draws seeds within each game, so it needs several."""
    rng, (games, seeds) = np.random.default_rng(0), scores.shape
    draws = [
        np.take_along_axis(scores, rng.integers(seeds, size=(games, seeds)), 1) for _ in range(2000)
    ]
    for name, aggregate in AGGREGATES.items():
        low, high = np.percentile([aggregate(each) for each in draws], [2.5, 97.5])
        yield f"{name} {aggregate(scores):.2f}" + f" ({low:.2f} to {high:.2f})" * (seeds > 1)


def summary(folder):
    with STUDY.with_suffix(".csv").open(encoding="utf-8") as file:
        published = {row.pop("game"): row for row in csv.DictReader(file)}
    normalised, seconds = {}, []
    for game, row in published.items():
        results = [
            json.loads(path.read_bytes()) for path in sorted(folder.glob(f"{game}/*/result.json"))
        ]
        scores = np.array([each["metrics"]["score"]["mean"] for each in results])
        random, human = float(row["random"]), float(row["human"])
        normalised[game] = (scores - random) / (human - random)
        seconds += [each["train_seconds"] for each in results]
        others = " | ".join(
            f"{float(row[name]):,.0f}"
            for name in ("human", "SPR", "DreamerV3_2023", "DIAMOND", "BBF_RR8")
        )
        mark = " ¹" * (game in TUNED_ON)
        ours = f"{scores.mean():,.1f} | {normalised[game].mean():.2f}"
        yield f"| `{game}`{mark} | {ours} | {others} |"
    parts = {"all": [*published], "tuned on": TUNED_ON, "held out": published.keys() - TUNED_ON}
    for name, games in parts.items():
        scores = np.array([normalised[game] for game in sorted(games)])
        yield f"{name}, {len(games)} games: {', '.join(aggregates(scores))}"
    yield f"a run trains for {np.mean(seconds):.0f} s in the mean, and {max(seconds):.0f} s at most"


def atari_100k():
    """studies/atari100k.toml, which takes 5 to 6 hours of one core and goes on where it stopped"""
    yield from summary(Path(playglass.study(STUDY)["table"]).parent)
