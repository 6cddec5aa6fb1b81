import itertools
import re

import numpy as np
import pytest
from helpers import TOY_PROFILE, toy

import playglass
from playglass.checkup.response import choices_matter
from playglass.profile.catalogue import FOLDER

pytestmark = [pytest.mark.private, pytest.mark.usefixtures("tidy")]
OUTSIDE = ["aliens", "circuslinux", "dino", "xgalaga++"]


def failures(profile, overrides=(), **options):
    """Timing is left out: it is the machine's, and is judged in the benchmarks."""
    checks = playglass.doctor(profile, overrides=overrides, **options)["checks"]
    assert checks
    return {
        c["name"]: c["detail"]
        for c in checks
        if not c["ok"] and c["name"] not in ("timing", "latency")
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", OUTSIDE)
def test_an_outside_game_passes_with_a_short_profile(name):
    assert failures(name, seconds=20 if name == "xgalaga++" else 60) == {}
    assert len((FOLDER / f"{name}.toml").read_text(encoding="utf-8").splitlines()) <= 80


@pytest.mark.slow
def test_a_turn_based_game_with_no_player_passes():
    assert failures(TOY_PROFILE.with_name("puzzle.toml"), seconds=10) == {}


@pytest.mark.parametrize(
    ("overrides", "check", "advice"),
    [
        (toy("crash"), "launch", r"cannot find level1\.dat"),
        ({"game.command": "no-such-game"}, "launch", "is installed"),
        ({"window.title": "other", "window.launch_s": 2.5}, "window", "These are open: title .toy"),
        (toy("black") | {"window.launch_s": 2.5}, "capture", "software rendering"),
        (toy("frozen") | {"window.frozen_s": 0.2}, "capture", "is frozen"),
        ({"colours.green": "#ff00ff", "window.launch_s": 2.5}, "start", "shows no 'square'"),
    ],
)
def test_a_game_that_does_not_start_fails_the_right_check(overrides, check, advice):
    ((name, detail),) = failures(TOY_PROFILE, overrides).items()
    assert (name, bool(re.search(advice, detail))) == (check, True)


@pytest.mark.slow
def test_each_fault_of_a_profile_is_named():
    faults = {
        "game.size": [200, 200],
        "colours.red": "#ff0000",
        "objects.ghost.colour": "red",
        "readings.score.title": r"Score (\d+)",
        "actions.move": {"left": ["a"], "right": ["d"]},
    }
    assert set(failures(TOY_PROFILE, faults, seconds=3)) == {
        "window",
        "object ghost",
        "reading score",
        "input",
    }


CATCH = {
    "colours": {"red": "#ff0000", "green": "#00ff00", "gold": "#ffd700"},
    "objects.paddle.colour": "green",
    "objects.ball.colour": "red",
}


def arcade(life_s=1e9, **more):
    return {
        "game.command": ["{python}", str(TOY_PROFILE.with_name("toy_arcade.py")), str(life_s)],
        "colours.red": "#ff0000",
        "objects.target.colour": "red",
        "readings.time": {"title": r"time (\d+)", "change": [0, 20]},
        "readings.hits": {"title": r"hits (\d+)"},
    } | {key.replace("__", "."): value for key, value in more.items()}


def test_an_object_that_was_not_met_passes():
    checks = playglass.doctor("gym:catch:Catch-v0", seconds=9, overrides=CATCH | {"objects.bonus.colour": "gold"})["checks"]  # fmt: skip
    assert all(each["ok"] for each in checks)
    assert "Not met" in {each["name"]: each["detail"] for each in checks}["object bonus"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"colours.green": "#00ff10"}, "moves that no object covers"),
        ({"objects.paddle.area": [100, 200]}, "colour usually shows outside every object, as 48 pixels"),
        ({"objects.paddle.region": [0, 0, 96, 50]}, "colour usually shows"),
        ({"colours.green": "#00ff10", "actions.hand.grab.onto": "paddle"}, "cannot play without it"),
        ({"colours.green": "#00ff10", "objects.paddle.rare": True}, None),
    ],
)  # fmt: skip
def test_an_object_that_is_described_wrongly_fails(fault, reason):
    found = failures("gym:catch:Catch-v0", CATCH | fault, seconds=20)
    assert list(found) == ["object paddle"] * bool(reason)
    assert not reason or reason in found["object paddle"]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (lambda step: step // 10 + 50 * (step % 30 == 29), "jumps were not believed"),
        (lambda step: step // 10 * 10, "changes were beyond its `change`"),
        (lambda step: step // 10 + 50 * (step == 29) + 100 * (step > 60), None),
    ],
)
def test_a_reading_that_keeps_jumping_fails(value, reason):
    steps, reading = itertools.count(), {"readings.score": {"python": True, "change": [0, 2]}}
    hooks = {"score": lambda picture: value(next(steps))}
    found = failures(playglass.load_profile("gym:catch:Catch-v0", reading, hooks=hooks), seconds=20)
    assert list(found) == ["reading score"] * bool(reason)
    assert not reason or reason in found["reading score"]


def test_chance_is_seldom_taken_for_an_effect_and_a_rare_effect_is_found():
    rng = np.random.default_rng(0)
    trials = [(rng.random((300, 4)) < 0.25, rng.random((300, 20)) < 0.05) for _ in range(200)]
    assert sum(choices_matter(*each) for each in trials) <= 2
    choices, changes = trials[0]
    changes[:, 0] = choices[:, 1] & (rng.random(300) < 0.3)
    assert choices_matter(choices, changes)


@pytest.mark.slow
def test_clicks_that_seldom_hit_pass_and_so_do_lives_that_reach_the_limit():
    sets = arcade(game__episode_s=3, window__restart=["r"], tracking=False, features=False, controls__moves=False)  # fmt: skip
    sets |= {"features.last_action": {}, "controls.tapped": "mouse_left", "controls.step_s": 0.1}
    sets |= {"actions.move": False, "actions.hand.rest": [], "actions.hand.cell": {"grid": [20, 12], "region": [0, 0, 200, 120], "keys": "mouse_left"}}  # fmt: skip
    assert failures(TOY_PROFILE, sets, seconds=10) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "check", "reason"),
    [
        (arcade(2.5), "ending", r"time went from \d+ back to"),  # from 90 it might have rolled over
        (arcade(window__restart=["t"]), "reset", "window.restart began no new life"),
    ],
)
def test_a_missed_ending_and_a_wrong_restart_fail(overrides, check, reason):
    ((name, detail),) = failures(TOY_PROFILE, overrides, seconds=5).items()
    assert (name, bool(re.search(reason, detail))) == (check, True)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"actions.move.right": False}, "has no mirror image"),
        ({"colours.white": "#123456"}, "no pixel of the colour"),
        ({f"features.f{i}": {"kind": "grid", "object": "bomb", "cells": [64, 64]} for i in range(5)}, "fewer slots"),
    ],
)  # fmt: skip
def test_loading_refuses_what_doctor_refuses(fault, words):
    for use in (playglass.load_profile, playglass.doctor, playglass.see):
        with pytest.raises(playglass.PlayglassError, match=words):
            use("aliens", overrides=fault)
