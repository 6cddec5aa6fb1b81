"""What default settings learn from minutes of real windows.

Runs are kept in runs/benchmarks, and one that is there already is not trained again.
"""

import itertools
import subprocess
import sys
from pathlib import Path

import playglass
from benchmarks.efficiency import over_seeds
from benchmarks.strength import SEEDS, lines
from playglass.runs.folder import Run

FOLDER = Path("runs/benchmarks")
OUTSIDE = ("aliens", "circuslinux", "xgalaga++")


def train_side_by_side(names, seeds, *options):
    trainings = []
    for name, seed in itertools.product(names, seeds):
        if (FOLDER / f"{name}-{seed}").exists():
            continue
        command = [sys.executable, "-m", "playglass", "train", name, "--source", "window", *options]
        command += ["--no-eval", "--seed", str(seed), "--out", FOLDER / f"{name}-{seed}"]
        trainings.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    if any([training.wait() for training in trainings]):  # noqa: C419 - wait for all
        raise RuntimeError("a training failed")


def judge(name, episodes, copies=8):
    """Play each seed's last policy beside random, at normal speed."""
    runs = [Run(FOLDER / f"{name}-{seed}") for seed in SEEDS]
    for run in runs:
        steps, summary = run.summary["recorded_interactions"], run.summary
        yield (
            f"{run.path.name}: {run.facts['instances']} copies, {summary['clock_control']}, "
            f"{steps:,} steps, {steps * run.profile.controls.step_s / 60:.0f} minutes of play, "
            f"{summary['timing']['missed_share']:.1%} late"
        )
    options = {"source": "window", "episodes": episodes, "instances": copies, "seed": 100}
    result = playglass.evaluate(name, ["random", *runs], **options)
    yield from lines(result)
    yield f"timing: {result['timing']}"
    for metric in result["results"][0]["metrics"]:
        random, *trained = (each["metrics"][metric]["mean"] for each in result["results"])
        ratio = sum(trained) / len(trained) / (random or 1)
        yield f"{name} {metric}: {over_seeds(trained)}; {ratio:.2f}× random"


def spaceprox():
    """5 minutes on windows alone, on three seeds that share the machine, with 4 copies each"""
    train_side_by_side(["spaceprox"], SEEDS, "--minutes", "5", "--instances", "4")
    yield from judge("spaceprox", episodes=6, copies=12)


def outside():
    """10 minutes of each outside game on three seeds; the three games share the machine"""
    for seed in SEEDS:
        train_side_by_side(OUTSIDE, [seed], "--minutes", "10", "--instances", "6", "--speed", "2")
    for name in OUTSIDE:
        yield from judge(name, episodes=20 if name == "aliens" else 16)
