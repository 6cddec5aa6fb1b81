"""Atari's scores as discovery finds them on the screen, held against the emulator's own."""

import contextlib
import csv
import tempfile
from collections import deque
from pathlib import Path

import numpy as np
import tomlkit

from benchmarks.atari100k import STUDY
from playglass import load_profile
from playglass.discovery.numbers import NumberFinder
from playglass.emulators import open_emulator
from playglass.emulators.contract import MOST_STEPS
from playglass.scene import TERMINATED
from playglass.vision.numbers import Unreadable
from playglass.vision.readings import Readings
from playglass.vision.view import Palette, View

WATCHED_STEPS, EPISODES, HELD_STEPS, LAST_FRAMES = 3000, 20, 3, 300


def random_play(game, profile, seed, most_steps):
    """Yield the emulator's score after each step of one episode."""
    rng, total = np.random.default_rng(seed), 0.0
    keys = [frozenset(each.keys) for group in profile.actions.values() for each in group.values()]
    game.reset(seed)
    for step in range(most_steps):
        if step % HELD_STEPS == 0:
            action = game.action(keys[rng.integers(len(keys))] | keys[rng.integers(len(keys))])
        reward, outcome = game.step(action)
        yield (total := total + reward)
        if outcome >= TERMINATED:
            return


def discovered(game, name, folder):
    """Return the profile with the readings that are found, and the finding of the score."""
    profile, steps, seed = load_profile(name), 0, 0
    finder = NumberFinder(profile.game.size)
    while steps < WATCHED_STEPS:
        for _ in random_play(game, profile, seed := seed + 1, WATCHED_STEPS - steps):
            if (steps := steps + 1) % 3 == 0:
                finder.add(game.frame, "", steps * profile.controls.step_s, seed)
    numbers = finder.conclude(folder / "files")
    (folder / "game.toml").write_text(tomlkit.dumps({"extends": name} | numbers.tables))
    return load_profile(folder / "game.toml"), numbers.findings[0]


def right_episodes(game, profile):
    """Count new episodes whose last reading is the emulator's score."""
    readings, right = Readings(profile, Palette(profile), real_time=False), 0
    reader, region = readings.digits["score"], profile.readings["score"].digits.region
    for seed in range(1000, 1000 + EPISODES):
        play = ((game.frame, total) for total in random_play(game, profile, seed, MOST_STEPS))
        frames, totals = zip(*deque(play, LAST_FRAMES), strict=True)
        crops = [View(frame, profile.game.size, None).crop(region) for frame in frames]
        right += last_reading(reader, crops) == totals[-1]
    return right


def last_reading(reader, crops):
    for crop in crops[::-1]:
        with contextlib.suppress(Unreadable):
            if (text := reader.read(crop)).isdecimal():
                return int(text)
    return 0


def atari_scores(games=None):
    """the score found in 3,000 random steps, at the end of 20 new episodes"""
    with STUDY.with_suffix(".csv").open(encoding="utf-8") as file:
        games, passed = games or [row["game"] for row in csv.DictReader(file)], 0
    for name in games:
        with (
            contextlib.closing(open_emulator(f"atari:{name}")) as game,
            tempfile.TemporaryDirectory() as folder,
        ):
            profile, finding = discovered(game, f"atari:{name}", Path(folder))
            right = right_episodes(game, profile) if finding.value else 0
        passed += right >= 0.95 * EPISODES
        verdict = "sure" if finding.sure else "unsure" if finding.value else "no score"
        yield f"{name}: {verdict}, right in {right} of {EPISODES}"
    yield f"right in 95% of episodes in {passed} of {len(games)} games"
