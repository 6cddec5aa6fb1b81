"""How long playglass takes to start, and what it holds on to as it runs."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

PLAYGLASS = [sys.executable, "-m", "playglass"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
FIRST_STEP = "import playglass; env = playglass.make('{}', '{}'); env.reset(); env.step(0)"


def seconds(command, **options):
    start = time.perf_counter()
    subprocess.run(command, check=True, **QUIET, **options)
    return time.perf_counter() - start


def start():
    """whole processes, with an empty compile cache and then the median of 5 with a warm one"""
    train = [*PLAYGLASS, "train", "spaceprox", "--steps", "1", "--algo", "ppo", "--no-eval"]
    commands = {
        "playglass --help": [*PLAYGLASS, "--help"],
        "make, reset and step on sim": [
            sys.executable,
            "-c",
            FIRST_STEP.format("spaceprox", "sim"),
        ],
        "likewise on window": [sys.executable, "-c", FIRST_STEP.format("spaceprox", "window")],
        "train for one step on sim": train,
    }
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as folder:
            options = {"cwd": folder, "env": os.environ | {"XDG_CACHE_HOME": folder}}
            cold, *warm = (seconds(command, **options) for _ in range(6))
        yield f"{name}: {np.median(warm):.2f} s; the first time {cold:.1f} s"


def usage(trainer):
    """Sum over a process and all that it started. A page that games share counts once."""
    total, family = Counter(), []
    with contextlib.suppress(psutil.Error):
        family = [trainer, *trainer.children(recursive=True)]
    for each in family:
        with contextlib.suppress(psutil.Error):  # a game may have just ended
            ours = each == trainer or "workflows.remote" in " ".join(each.cmdline())
            held = each.memory_full_info()
            total["ours" if ours else "games"] += (held.rss if ours else held.pss) / 1e6
            total.update(handles=each.num_fds(), threads=each.num_threads(), processes=1)
    return total


@contextlib.contextmanager
def training(*options):
    with tempfile.TemporaryDirectory() as folder:
        command = [*PLAYGLASS, "train", "spaceprox", "--out", folder, *options]
        with psutil.Popen(command, **QUIET) as trainer:
            yield trainer, Path(folder)
        if trainer.returncode:
            raise RuntimeError("the training failed")


def memory():
    """MB held by `train spaceprox`, then by ten minutes of it; sampled twice a second"""
    for options in ([], ["--minutes", "10", "--no-eval"]):
        with training(*options) as (trainer, _):
            samples = []
            while trainer.poll() is None:
                samples.append(usage(trainer))
                time.sleep(0.5)
        tenths = [round(max(part)) for part in np.array_split([s["ours"] for s in samples], 10)]
        most = max(each["ours"] + each["games"] for each in samples)
        yield f"{options}: the peak in each tenth {tenths}; with games and displays {most:.0f}"


def soak():
    """30 minutes of dqn on 6 windows, summed up every 3"""
    with training("--source", "window", "--instances", "6", "--minutes", "30", "--no-eval") as both:
        (trainer, folder), before = both, Counter()
        for minutes in range(3, 31, 3):
            timing = None
            while trainer.poll() is None and (
                timing is None or timing["steps"] < 750 * minutes - 250
            ):
                time.sleep(2)
                with contextlib.suppress(OSError):
                    timing = json.loads((folder / "summary.json").read_bytes())["timing"]
            used = usage(trainer)
            steps, work = timing["steps"], timing["steps"] * timing["mean_work_ms"]
            now = Counter(steps=steps, missed=timing["missed_deadlines"], work=work)
            gone, before = now - before, now
            held = ", ".join(f"{name} {value:.0f}" for name, value in used.items())
            late = f"{gone['missed']} of {gone['steps']} late"
            yield f"{minutes} min: {gone['work'] / gone['steps']:.1f} ms a step, {late}; {held}"
