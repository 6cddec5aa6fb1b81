"""How fast Atari games step, and whether random play scores what the literature says."""

import csv
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ale_py
import numpy as np
from gymnasium.wrappers import AtariPreprocessing

import playglass
from playglass.emulators import open_emulator
from playglass.scene import TERMINATED

PUBLISHED = Path(__file__).parents[1] / "studies" / "atari100k.csv"
TIMED_GAMES = ("pong", "breakout", "ms_pacman", "seaquest")
ROUNDS, ROUND_STEPS, EPISODES = 5, 3000, 30


def our_stepper(rom):
    game, rng = open_emulator(f"atari:{rom}"), np.random.default_rng(0)
    keys = game.profile()["actions"]["joystick"].values()
    actions = [game.action(frozenset(each)) for each in keys]
    game.reset(0)

    def step(choice):
        if game.step(actions[choice])[1] >= TERMINATED:
            game.reset(int(rng.integers(2**31)))

    return step, len(actions)


def their_stepper(rom):
    env = ale_py.AtariEnv(rom, obs_type="grayscale", frameskip=1, repeat_action_probability=0)
    env = AtariPreprocessing(env, noop_max=30, frame_skip=4)
    env.reset(seed=0)

    def step(choice):
        if any(env.step(choice)[2:4]):
            env.reset()

    return step


def rate(step, choices):
    start = time.perf_counter()
    for choice in choices:
        step(choice)
    return len(choices) / (time.perf_counter() - start)


def stepping():
    """The two sides take turns, so that a slow spell of the machine falls on both."""
    for rom in TIMED_GAMES:
        (our_step, actions), their_step = our_stepper(rom), their_stepper(rom)
        rounds = np.random.default_rng(2027).integers(actions, size=(ROUNDS, ROUND_STEPS)).tolist()
        rates = [(rate(our_step, each), rate(their_step, each)) for each in rounds]
        ours, theirs = np.median(rates, axis=0)
        yield f"{rom:10} {ours:6,.0f} steps a second, theirs {theirs:6,.0f}: {ours / theirs:.2f}×"


def random_score(rom):
    result = playglass.evaluate(f"atari:{rom}", ["random"], episodes=EPISODES, seed=100)
    return result["results"][0]["metrics"]["score"]


def random_play():
    with PUBLISHED.open(encoding="utf-8") as file:
        rows, normalised, inside = list(csv.DictReader(file)), [], 0
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        scores = pool.map(random_score, [row["game"] for row in rows])
        for row, score in zip(rows, scores, strict=True):
            random, human = float(row["random"]), float(row["human"])
            normalised.append((score["mean"] - random) / (human - random))
            inside += score["low"] <= random <= score["high"]
            ours = "{mean:,.1f} ({low:,.1f} to {high:,.1f})".format(**score)
            yield f"{row['game']:16} {ours:32} published {random:9,.1f}: {normalised[-1]:+.3f}"
    yield (
        f"human-normalised: mean {np.mean(normalised):+.3f}, median {np.median(normalised):+.3f}; "
        f"the published score is inside the interval in {inside} of {len(rows)} games"
    )


def atari():
    """stepping without vision beside AtariPreprocessing; then 30 random games of each of the 26"""
    yield from stepping()
    yield from random_play()
