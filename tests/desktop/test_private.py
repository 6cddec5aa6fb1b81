"""What sets a private display apart: nobody else's keys, home folder or clock."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TOY_GAME, TOY_PROFILE, marked, start_cli, toy, until

from playglass import load_profile
from playglass.envs.calibration import frames_in, true_speed
from playglass.errors import GameError, PlayglassError
from playglass.sources.desktops import open_desktop

pytestmark = [pytest.mark.private, pytest.mark.usefixtures("tidy")]


@pytest.fixture
def start(tidy):
    with contextlib.ExitStack() as stack:

        def started(overrides=(), window=True):
            desktop = stack.enter_context(
                contextlib.closing(open_desktop(load_profile(TOY_PROFILE, overrides)))
            )
            desktop.launch(0)
            until(
                lambda: (
                    not window
                    or (desktop.grab() is not None and "down=" in desktop.title())
                    or (desktop.exit_code() and pytest.fail(desktop.error_output()))
                ),
                120,
            )
            return desktop

        yield started


def windows_toy():
    python = Path(os.environ["WINDOWS_PYTHON"])
    return {
        "game.command": [str(python), TOY_GAME],
        "game.env.PYTHONPATH": f"Z:{python.parents[1]}/site",
    }


@pytest.mark.parametrize("game", [dict, pytest.param(windows_toy, marks=pytest.mark.wine)])
def test_copies_do_not_see_each_others_keys_even_after_a_new_launch(start, game):
    one, other = start(game()), start(game())
    for _ in range(2):
        for desktop, key in ((one, "a"), (other, "b")):
            desktop.hold(frozenset(key))
        until(
            lambda: (
                "down=['a'] presses=1 " in one.title() and "down=['b'] presses=1 " in other.title()
            )
        )
        for desktop in (one, other):
            desktop.hold(frozenset())
            desktop.launch(1)
            until(lambda d=desktop: d.grab() is not None and "presses=0" in d.title())


@pytest.mark.wine
def test_no_wine_process_outlives_a_trainer_that_is_killed_outright(tmp_path):
    sets = [
        word
        for key, value in windows_toy().items()
        for word in ("--set", f"{key}={json.dumps(value)}")
    ]
    options = "--instances", 1, "--out", tmp_path / "run", "--set", "window.launch_s=120"
    env = os.environ | {"TEST_MARK": str(tmp_path)}
    process = start_cli("train", TOY_PROFILE, *sets, *options, env=env)
    until((tmp_path / "run" / "snapshots").exists, 300)
    assert {"python.exe", "Xvfb"} < {each.name() for each in marked(str(tmp_path))}
    process.kill()
    process.communicate()
    assert until(lambda: not marked(str(tmp_path)))


def test_a_display_admits_no_one_without_its_cookie(start):
    display = start()._display
    command = [
        sys.executable,
        "-c",
        f"import Xlib.display; Xlib.display.Display('unix{display.name}')",
    ]

    def connects(authority):
        return not subprocess.run(
            command, env=os.environ | {"XAUTHORITY": authority}, capture_output=True
        ).returncode

    assert (connects(display.authority), connects(os.devnull)) == (True, False)


def test_an_error_about_a_window_that_has_gone_is_survived(start):
    desktop = start()
    desktop._backend._window(0x1F000001).kill_client()  # BadValue
    desktop._backend._display.sync()
    assert desktop.grab() is not None


def test_each_launch_has_a_fresh_copy_of_the_home_template(start, tmp_path):
    (tmp_path / "save").write_text("level 1")
    code = "import pathlib, sys; p = pathlib.Path.home() / 'save'; was = p.read_text(); p.write_text('spoilt'); sys.exit(was + sys.argv[1] * (sys.argv[1] != str(p.parent)))"
    desktop = start(
        {"game.command": ["{python}", "-c", code, "{home}"], "game.home": str(tmp_path)},
        window=False,
    )
    for _ in range(2):
        until(desktop.exit_code)
        assert desktop.error_output().strip() == (tmp_path / "save").read_text() == "level 1"
        desktop.launch(0)


def test_a_setgid_game_runs_from_a_plain_copy(start, tmp_path):
    program = Path(shutil.copy("/bin/sh", tmp_path / "game"))
    program.chmod(0o2755)
    desktop = start(
        {"game.command": [str(program), "-c", "stat -L -c %a /proc/$$/exe >&2; exit 3"]},
        window=False,
    )
    until(desktop.exit_code)
    assert desktop.error_output().strip() == "700"


@pytest.mark.slow
def test_the_true_speed_up_is_measured_and_one_without_effect_is_refused():
    before = set(Path("/dev/shm").glob("*faketime*"))
    assert true_speed(load_profile(TOY_PROFILE), 1, 2).measured > 1.5
    with pytest.raises(GameError, match="it has no effect"):
        true_speed(load_profile(TOY_PROFILE, {"game.env.LD_PRELOAD": ""}), 1, 2)
    assert set(Path("/dev/shm").glob("*faketime*")) <= before


def test_clock_control_is_refused_where_it_cannot_apply():
    import playglass

    for options in ({"speed": 2}, {"pause": True}):
        with pytest.raises(PlayglassError, match="private display"):
            playglass.train("spaceprox", **options)


@pytest.mark.slow
def test_a_game_that_draws_four_times_a_second_is_seen_to_speed_up():
    assert true_speed(load_profile(TOY_PROFILE, toy("slow")), 1, 3).measured > 2.4


def test_frames_are_counted_whole_and_pauses_are_left_out():
    assert frames_in([0.002, 0.003, 0.245] * 20 + [2.0]) == pytest.approx((20, 5))


def test_a_hidden_game_is_given_no_way_to_the_speakers(start, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", "unix:/run/user/1000/pulse/native")
    names = "PULSE_SERVER PIPEWIRE_REMOTE ALSA_CONFIG_PATH ALSOFT_DRIVERS SDL_AUDIO_DRIVER"
    desktop = start({"game.command": ["sh", "-c", f"printenv {names} >&2; exit 1"]}, window=False)
    until(desktop.exit_code)
    assert desktop.error_output().split() == ["unix:/dev/null", *["/dev/null"] * 2, "null", "dummy"]
