"""How well policies play."""

import os
import subprocess
import sys
import tempfile

import playglass
from playglass.evaluation.promotion import promote
from playglass.profile.catalogue import pretrained_names
from playglass.runs.folder import Run

SEEDS = (101, 102, 103)  # none of them was used for tuning
BASELINES = ("idle", "random")


def lines(result):
    for each in result["results"]:
        name = each["policy"] if each["policy"].isalpha() else "trained"
        figures = ", ".join(
            f"{metric} {e['mean']:,.3f} ({e['low']:,.3f} to {e['high']:,.3f})"
            for metric, e in each["metrics"].items()
        )
        yield f"{result['source']:6} {name:8} {each['episodes']} episodes: {figures}"


def baselines():
    """idle and random play with each profile's gunner"""
    for name in ("spaceprox-classic", "lavaduel-dodge", "lavaduel"):
        yield name
        yield from lines(playglass.evaluate(name, BASELINES, episodes=1000, seed=100))


def trained(profile, seed, folder, episodes, minutes=1):
    """Train as the command does, and judge the promoted policy on other seeds."""
    run = playglass.train(
        profile, minutes=minutes, seed=seed, out=f"{folder}/{seed}", evaluate=False
    )
    promote(run)
    yield f"{profile}, seed {seed}: {run.summary['recorded_interactions']:,} steps"
    yield from lines(playglass.evaluate(profile, run, episodes=episodes, seed=100))


def spaceprox():
    """60 s of training on three seeds; then the policies through real windows"""
    with tempfile.TemporaryDirectory() as folder:
        yield from lines(playglass.evaluate("spaceprox", BASELINES, episodes=1000, seed=100))
        for seed in SEEDS:
            yield from trained("spaceprox", seed, folder, 200)
        policies = [*BASELINES, *(f"{folder}/{seed}" for seed in SEEDS)]
        result = playglass.evaluate("spaceprox", policies, source="window", instances=10, seed=100)
        yield from lines(result)
        yield f"timing: {result['timing']}"


def hard():
    """2 minutes of training on three seeds"""
    yield from lines(playglass.evaluate("spaceprox-hard", BASELINES, episodes=1000, seed=100))
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            yield from trained("spaceprox-hard", seed, folder, 200, minutes=2)


def pretrained():
    """each shipped policy beside random, on its fastest source"""
    for name in pretrained_names():
        in_windows = not playglass.load_profile(name).plays_bundled_game
        options = {"episodes": 8, "instances": 16} if in_windows else {"episodes": 1000}
        yield f"{name}: {playglass.load('pretrained', profile=name).facts['command']}"
        result = playglass.evaluate(name, ["random", "pretrained"], seed=100, **options)
        yield from [*lines(result), f"timing: {result['timing']}"]


def lavaduel():
    """60 s of training for each profile on two seeds; then 20 games through real windows"""
    for profile in ("lavaduel-dodge", "lavaduel"):
        with tempfile.TemporaryDirectory() as folder:
            for seed in SEEDS[:2]:
                yield from trained(profile, seed, folder, 1000)
            if profile == "lavaduel":
                options = {"source": "window", "episodes": 20, "instances": 7, "seed": 100}
                yield from lines(playglass.evaluate(profile, f"{folder}/{SEEDS[0]}", **options))


def self_play():
    """10 minutes of self-play against 10 minutes on the bot alone, side by side on a core each"""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "playglass", "train", "lavaduel", "--minutes", "10"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        trainings = [
            subprocess.Popen(
                [
                    *command,
                    "--no-eval",
                    "--seed",
                    str(SEEDS[0]),
                    "--out",
                    f"{folder}/{name}",
                    *more,
                ],
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                **quiet,
            )
            for name, more in (("self", ["--self-play"]), ("bot", []))
        ]
        if any([training.wait() for training in trainings]):  # noqa: C419 - wait for both
            raise RuntimeError("a training failed")
        ours, theirs = Run(f"{folder}/self"), Run(f"{folder}/bot")
        for run in (ours, theirs):
            promote(run)
            yield f"{run.path.name}: {run.summary['recorded_interactions']:,} steps"
        for rival, name in ((theirs, "the one trained on the bot"), ("bot", "the bot")):
            yield f"self-play against {name}"
            yield from lines(
                playglass.evaluate("lavaduel", ours, vs=rival, episodes=1000, seed=100)
            )
