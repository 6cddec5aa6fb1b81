"""Games whose windows come and go, played through the whole life cycle."""

import contextlib
import os
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import TOY_PROFILE, centres, marked, paint, start_cli, until

import playglass
from playglass.desktop.bars import BarFinder
from playglass.desktop.contract import UNKNOWN_SIZE
from playglass.desktop.shared import SharedDesktop
from playglass.errors import GameError, ProfileError
from playglass.sources.desktops import launcher_of, open_desktop

pytestmark = pytest.mark.usefixtures("tidy")
ACTIONS = {
    **{"idle": [], "left": "left", "right": False, "change": "v", "quit": "q"},
    "turn": {"shift": [20, 0]},
    "sweep": {"drag": [[10, 20], [50, 50], [300, 100]]},
    "flick": {"onto": "square", "drag_by": [-30, -5]},
}
IDLE, LEFT, CHANGE, QUIT, TURN, SWEEP, FLICK = range(7)


def awkward(*habits, launcher=None, **more):
    command = ["{python}", "awkward_game.py", *habits]
    if launcher:
        command = ["{python}", "awkward_launcher.py", launcher, *command]
    sets = {"game": {"command": command, "size": [320, 240], "folder": str(TOY_PROFILE.parent)}}
    sets |= {"actions.move": ACTIONS, "endings.gone": {"kind": "missing", "object": "square"}}
    sets |= {"window": {"menu_s": 30, "launch_s": 60, "frozen_s": 0}}
    return playglass.load_profile(TOY_PROFILE, sets | more)


def title(env):
    return env.arena.source.title(0)


def square(env):
    (place,) = centres(env.profile, env.arena.source.scene, "square")
    return place


def play_until(env, action, condition):
    def step():
        assert env.step(action)[2:4] == (False, False)
        return condition()

    until(step)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.private
@pytest.mark.parametrize(
    "habit", ["reopens", "resizes", *map(slow, ["restarts", "outgrows", "fills"])]
)
def test_a_change_of_video_mode_is_no_death(habit):
    with playglass.make(awkward(habit)) as env:
        env.reset()
        play_until(env, CHANGE, lambda: "changes=1" in title(env))
        play_until(env, IDLE, lambda: square(env) == pytest.approx((200, 210), abs=1))
        play_until(env, LEFT, lambda: square(env)[0] < 190)
        env.step(SWEEP)
        play_until(env, IDLE, lambda: title(env).count("(") == 3)
        ends = np.array(re.findall(r"\((\d+), (\d+)\)", title(env))[:2], int)
        scale, shift = 5 if habit == "outgrows" else 1, (80 * (habit == "resizes"), 0)
        assert (ends - shift) / scale == pytest.approx(np.array([[10, 20], [300, 100]]), abs=1)
        assert env.arena.source.copies[0].launches == 1


@pytest.mark.private
@pytest.mark.parametrize("launcher", ["detaches", "200x120", slow("800x600")])
def test_the_game_is_played_and_not_its_launcher_and_its_exit_is_seen(launcher, tmp_path):
    with playglass.make(awkward(launcher=launcher, **{"game.env.TEST_MARK": str(tmp_path)})) as env:
        env.reset()
        play_until(env, LEFT, lambda: square(env)[0] < 190)
        first = marked(str(tmp_path))
        while not any((result := env.step(QUIT))[2:4]):
            pass
        assert (result[1], result[4]["ending"]) == (-1, "exit")
        env.reset()
        assert (title(env)[:5], square(env)) == ("Slide", (200, 210))
        assert not set(first) & set(marked(str(tmp_path)))
    assert marked(str(tmp_path)) == []


@pytest.mark.parametrize(
    "place", [slow("shared"), pytest.param("private", marks=pytest.mark.private)]
)
def test_a_game_of_unknown_size_outranks_its_larger_launcher_and_gets_the_keys(place, request):
    profile = awkward(
        launcher="800x600", **{"game.size": UNKNOWN_SIZE, "actions.move.sweep": False}
    )
    if place == "shared":
        request.getfixturevalue("own_desktop")
    made = (
        SharedDesktop(profile, launcher_of(profile)) if place == "shared" else open_desktop(profile)
    )
    with contextlib.closing(made) as desktop:
        desktop.launch(0)
        until(lambda: desktop.grab() is not None and "key=" in desktop.title())
        assert (desktop.popup(), desktop.grab().shape) == (None, (240, 320, 4))
        until(lambda: not desktop.hindrance())
        desktop.hold(frozenset("a"))
        until(lambda: "key=(4, 97)" in desktop.title())


@pytest.mark.slow
@pytest.mark.private
def test_a_launcher_that_opens_over_the_game_is_put_behind_it(tmp_path):
    with playglass.make(
        awkward(launcher="800x600", **{"game.env.LATE": str(tmp_path / "now")})
    ) as env:
        env.reset()
        (tmp_path / "now").touch()
        desktop = env.arena.source.copies[0].desktop
        until(lambda: "Launcher" in [each.title for each in desktop.windows()])
        play_until(env, LEFT, lambda: square(env)[0] < 190)
        assert env.arena.source.copies[0].launches == 1


@pytest.mark.slow
@pytest.mark.private
def test_a_detached_game_ends_with_a_playglass_that_is_killed(tmp_path):
    command = "game.command={python} awkward_launcher.py detaches {python} toy_game.py frozen"
    sets = "--set", command, "--set", "window.frozen_s=0"
    env = os.environ | {"TEST_MARK": str(tmp_path)}
    process = start_cli(
        "eval", TOY_PROFILE, "idle", "--episodes", 1, *sets, env=env, cwd=TOY_PROFILE.parent
    )

    def is_detached(each):
        with contextlib.suppress(Exception):
            return each.cmdline()[1] == "toy_game.py" and os.getsid(each.pid) == each.pid

    until(lambda: any(map(is_detached, marked(str(tmp_path)))), 300)
    process.kill()
    process.communicate()
    assert until(lambda: not marked(str(tmp_path)))


@pytest.mark.private
def test_all_of_a_scaled_full_screen_is_seen_without_its_bars():
    with playglass.make(awkward("full")) as env:
        env.reset()
        play_until(env, IDLE, lambda: env.arena.source.frame(0).shape == (960, 1280, 4))
        assert square(env) == pytest.approx((200, 210), abs=0.5)


@pytest.mark.parametrize(
    ("bars", "background", "drawn", "expected"),
    [
        (0, 60, (0, 12, 500, 375), (0, 12, 500, 375)),
        (32, 60, (90, 80, 320, 240), (90, 80, 320, 240)),  # at a whole scale, on grey
        (0, 0, (0, 12, 500, 375), (0, 12, 500, 375)),
        (0, 60, (0, 0, 500, 400), (0, 0, 500, 400)),  # stretched
        (0, 0, (0, 0, 500, 400), (0, 0, 500, 400)),
    ],
)
def test_bars_are_told_from_a_stretched_picture(bars, background, drawn, expected):
    finder, (left, top, width, height) = BarFinder((160, 120), (500, 400)), drawn
    for row in (0, height - 4, height // 2):
        frame = paint(500, 400, (bars,) * 3)
        (picture := frame[top : top + height, left : left + width])[..., :3] = background
        picture[row : row + 4, 50:54] = 255
        found = finder.picture(frame)
    assert found == expected


@pytest.mark.private
def test_relative_moves_go_on_without_end_in_a_game_that_grabs_the_pointer():
    with playglass.make(awkward("grabs")) as env:
        env.reset()
        desktop = env.arena.source.copies[0].desktop
        until(lambda: desktop._backend.is_pointer_grabbed(0))
        for _ in range(30):
            env.step(TURN)
        play_until(env, IDLE, lambda: int(re.search(r"turned=(-?\d+)", title(env))[1]) >= 600)
        assert "turned=600 " in title(env)


@pytest.mark.private
def test_a_drag_starts_on_an_object():
    with playglass.make(awkward()) as env:
        env.reset()
        env.step(FLICK)
        play_until(env, IDLE, lambda: "[(200, 210), (170, 205)]" in title(env))


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"actions.move.sweep.onto": "square"}, "has its own start"),
        ({"actions.other.pull.drag_by": [5, 5]}, "in one group"),
    ],
)
def test_drags_that_cannot_be_played_are_refused(more, expected):
    with pytest.raises(ProfileError, match=expected):
        awkward(**more)


@pytest.mark.private
@pytest.mark.parametrize(
    "fault", [{"colours.green": "#ff00ff"}, slow({"window.title": "Something else"})]
)
def test_a_failure_to_reach_play_saves_the_frame_and_lists_the_windows(fault):
    with playglass.make(awkward(launcher="200x120", **fault)) as env:
        copy = env.arena.source.copies[0]
        env.arena.restart(0, 0)
        until(
            lambda: (
                env.arena.step(np.zeros(1))
                and any("key=" in w.title for w in copy.desktop.windows())
            )
        )
        until(lambda: copy.desktop.grab_any()[210, 200, 1])
        with pytest.raises(GameError) as raised:
            copy.look(1e12)
    said = str(raised.value)
    assert re.search(r"(?s)'Launcher'.*\(200×120\).*'Slide.*\(320×240\)", said)
    saved = Path(re.search("is saved in (.*)", said)[1])
    assert cv2.imread(str(saved))[210, 200].tolist() == [0, 255, 0]
    saved.unlink()
