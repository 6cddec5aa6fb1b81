"""Small tools that several test files share."""

import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from playglass import load_profile
from playglass.games.contract import INPUT
from playglass.games.spaceprox.simulation import Simulation
from playglass.pilot.pilot import Pilot
from playglass.policy.loading import Policy
from playglass.runs import folder
from playglass.runs.checkpoint import load_checkpoint
from playglass.scene import Layout
from playglass.vision.reader import Vision

TOY_GAME = str(Path(__file__).with_name("toy_game.py"))
TOY_PROFILE = Path(__file__).with_name("toy.toml")
SMALL = {"train.algo": "ppo", "train.instances": 4, "ppo.rollout_steps": 16, "network.shared": [16]}
"""Overrides that make a training of `spaceprox` take a moment, with 64 steps a cycle."""


class FakeClock:
    time_s, speed = 0.0, 1

    def now(self):
        return self.time_s

    def sleep_until(self, time_s):
        self.time_s = max(self.time_s, time_s)


def new_game(seed=0):
    game = Simulation(1, 1)
    game.begin(0, seed)
    return game


def hold(game, frames, buttons=0, aim=None):
    inputs = np.zeros((1, 1), INPUT)
    inputs[0, 0] = (frames, buttons, *(aim or (0, 0)), aim is not None)
    game.advance(inputs)


def read(profile, frame, title="", vision=None):
    scene = Layout(*profile.scene_sizes).empty_scene(1)
    (vision or Vision(profile)).read(np.ascontiguousarray(frame), title, scene, 0)
    return scene


def centres(profile, scene, name, row=0):
    index = list(profile.objects).index(name)
    return scene.objects[row, index, : scene.counts[row, index]][["x", "y"]].tolist()


def toy(*arguments):
    """Return overrides that start the toy game with these arguments."""
    return {"game.command": ["{python}", TOY_GAME, *map(str, arguments)]}


def always(action, profile="spaceprox-classic", name="always"):
    """Return a policy that takes one action whatever it sees."""
    size = Pilot(load_profile(profile), 1).observation_size
    log_probs = np.where(np.arange(9) == action, 0, -np.inf).astype(np.float32)
    return Policy(name, size, (9,), lambda seen: [np.tile(log_probs, (len(seen), 1))])


def rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def start_cli(*arguments, **options):
    command = [sys.executable, "-m", "playglass", *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8", **options)


def paint(width=200, height=120, bgr=(0, 0, 0)):
    return np.full((height, width, 4), (*bgr, 255), np.uint8)


def until(condition, timeout_s=60):
    """Wait for a condition. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def check_books(run):
    """Check the summary against the logs, which are written by another route."""
    summary, epochs, cycles = (
        run.summary,
        rows(run.path / "epochs.csv"),
        rows(run.path / "cycles.csv"),
    )
    unused = summary["partial_rollout_interactions"] + summary["discarded_interactions"]
    assert summary["recorded_interactions"] == summary["optimized_transitions"] + unused
    assert summary["optimized_transitions"] == sum(int(row["transitions"]) for row in cycles)
    assert [int(row["cycle"]) for row in cycles] == list(range(1, summary["completed_cycles"] + 1))
    assert (
        len({(r["cycle"], r["epoch"]) for r in epochs})
        == len(epochs)
        == summary["optimizer_epochs_total"]
    )
    numbers = [int(row["episode"]) for row in rows(run.path / "episodes.csv")]
    assert numbers == list(range(1, summary["completed_episodes"] + 1))
    last = load_checkpoint(run.path / summary["last_optimized_checkpoint"]).facts
    assert (last["cycle"], last["steps"]) == (len(cycles), summary["optimized_transitions"])
    assert not list(run.path.rglob("*.partial"))
    return summary


def without_times(path):
    return [{k: v for k, v in row.items() if k != "train_seconds"} for row in rows(path)]


def marked(mark):
    """Find processes by what they inherited, which also finds those that lost their parent."""
    found = psutil.process_iter(["environ", "status"])
    return [p for p in found if (p.info["environ"] or {}).get("TEST_MARK") == mark]


def assert_same_training(ours, theirs):
    np.testing.assert_equal(
        *(load_checkpoint(run.path / folder.RESUME).arrays for run in (ours, theirs))
    )
    for log in ("episodes.csv", "epochs.csv", "cycles.csv"):
        assert without_times(ours.path / log) == without_times(theirs.path / log)
