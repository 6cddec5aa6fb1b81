import re

import pytest
from helpers import TOY_PROFILE, toy

import playglass
from playglass.profile.catalogue import FOLDER

pytestmark = [pytest.mark.private, pytest.mark.usefixtures("tidy")]
OUTSIDE = ["aliens", "circuslinux", "xgalaga++"]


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
