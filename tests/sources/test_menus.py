"""The `window` source's state machine and pacing, on a fake desktop and a fake clock."""

import numpy as np
import pytest
from helpers import TOY_PROFILE, FakeClock

from playglass import load_profile
from playglass.errors import GameError
from playglass.scene import CONTROLS, LOST, PLAYING, RESETTING, SUSPENDED
from playglass.sources.window import WindowSource

MENUS = {
    "screens": {
        "start": {"title": "start", "leave": ["down", "enter"]},
        "over": {"title": "over", "leave": "r"},
        "paused": {"title": "paused", "leave": "p"},
    },
    "endings": {"exit": False, "over": {"kind": "screen", "screen": "over"}},
}
LEAVES = {"start": "enter", "over": "r", "paused": "p"}


class FakeDesktop:
    def __init__(self, clock):
        self.clock, self.launches, self.presses, self.held = clock, [], [], frozenset()
        self.frames, self.state, self.code, self.deaf = 0, "closed", None, False
        self.moves, self.dialog, self.hindered, self.answering = [], None, None, None

    def launch(self, seed):
        self.launches.append(seed)
        self.state, self.code = "start", None

    def grab(self):
        if self.state == "closed":
            return None
        self.frames += self.state != "frozen"
        frame = np.zeros((240, 400, 4), np.uint8)
        if self.state != "black":
            frame[100:120, 100:120, 1], frame[1, self.frames % 400, 0] = 255, 255
        return frame

    def hold(self, keys):
        self.presses += [(key, self.clock.now()) for key in keys - self.held]
        self.held, self.changed_s = keys, self.clock.now()
        if LEAVES.get(self.state) in keys and not self.deaf:
            self.state = "play"

    def point(self, x, y, relative=False, in_popup=False):
        self.pointer = x, y
        self.moves.append((x, y, "mouse_left" in self.held))

    def popup(self):
        return self.dialog

    def hindrance(self):
        return self.hindered

    def answers(self):
        return self.answering

    def settle(self):
        pass

    def windows(self):
        return []

    def title(self):
        return self.state

    def exit_code(self):
        return self.code

    def error_output(self):
        return ""

    def close(self):
        self.state = "closed"


class Rig:
    def __init__(self, overrides=None):
        self.profile = load_profile(load_profile(TOY_PROFILE, MENUS), overrides or {})
        self.clock = FakeClock()
        self.game, self.other = FakeDesktop(self.clock), FakeDesktop(self.clock)
        self.source = WindowSource(self.profile, [self.game, self.other], self.clock)
        for row in range(2):
            self.source.restart(row, 40 + row, fresh=True)
        while self.step() != [PLAYING, PLAYING]:
            pass
        self.step()

    def step(self, *keys, at=None):
        controls = np.zeros(2, CONTROLS)
        controls[:] = self.profile.key_bits(keys), *(at or (0, 0)), at is not None, 0, 0, False
        return self.source.step(controls).rows["status"].tolist()

    def until(self, status):
        for count in range(2000):
            if self.step("left" if count % 2 else "right")[0] == status:
                return count
        pytest.fail("the status never came")


def test_a_start_menu_is_left_by_its_keys_in_order():
    rig = Rig()
    (first, first_s), (second, second_s) = rig.game.presses[:2]
    assert (first, second, rig.game.launches) == ("down", "enter", [40])
    assert second_s - first_s >= 0.1


def test_an_ending_releases_the_keys_and_one_copys_menu_does_not_stall_the_other():
    rig = Rig({"window.settle_s": 0.3})
    rig.game.state = "over"
    assert rig.step("left") == [PLAYING, PLAYING]
    assert rig.source.scene.rows["screen"].tolist() == [1, -1]
    rig.source.restart(0, 1, fresh=False)
    assert (rig.game.held, rig.other.held) == (set(), {"left"})
    rig.game.presses.clear()
    assert rig.step("right") == [RESETTING, PLAYING]
    assert rig.other.held == {"right"}
    assert rig.until(PLAYING) >= 6
    assert ([key for key, _ in rig.game.presses], rig.game.launches) == (["r"], [40])


def test_a_life_that_is_cut_short_is_followed_by_a_new_launch():
    rig = Rig()
    rig.source.restart(0, 7, fresh=False)
    rig.until(PLAYING)
    assert rig.game.launches == [40, 7]


@pytest.mark.parametrize("state", ["paused", "black"])
def test_a_pause_or_a_black_frame_suspends_a_copy_with_no_key_held(state):
    rig = Rig()
    rig.game.state, rig.game.deaf = state, True
    assert rig.step("left") == [SUSPENDED, PLAYING]
    assert "left" not in rig.game.held
    rig.game.state = "play"
    assert rig.step("left") == [PLAYING, PLAYING]
    assert rig.game.launches == [40]


@pytest.mark.parametrize(
    ("state", "code"),
    [("closed", -9), ("closed", None), ("frozen", None), ("black", None), ("paused", None)],
)
def test_a_copy_that_fails_in_play_is_lost_and_then_replaced(state, code):
    rig = Rig()
    rig.game.state, rig.game.code, rig.game.deaf = state, code, True
    rig.until(LOST)
    rig.game.deaf = False
    rig.until(PLAYING)
    assert (len(rig.game.launches), len(rig.other.launches)) == (2, 1)


@pytest.mark.parametrize(
    ("answering", "moving_steps", "overrides", "keys", "hung_after_s"),
    [
        (True, 200, {}, [("left",), ()], None),  # it pushes against a wall
        (None, 0, {}, [()], None),  # a picture that has never moved by itself
        (
            True,
            0,
            {"actions.move.idle": {"point": [5, 5]}},
            [("left",), ("right",)],
            None,
        ),  # it keeps missing
        (False, 0, {}, [()], 3),
        (True, 0, {}, [("left",), ("right",)], 3),
        (None, 200, {}, [()], 30),
    ],
)
def test_a_still_picture_is_a_hang_only_on_proof(
    answering, moving_steps, overrides, keys, hung_after_s
):
    rig = Rig(overrides)
    for _ in range(moving_steps):
        rig.step()
    rig.game.state, rig.game.answering = "frozen", answering
    lost = next((0.05 * i for i in range(800) if rig.step(*keys[i % len(keys)])[0] == LOST), None)
    assert lost == (hung_after_s and pytest.approx(hung_after_s, abs=0.2))


def test_a_copy_that_keeps_failing_stops_everything_with_the_cause():
    rig = Rig()
    rig.game.state, rig.game.deaf = "paused", True
    with pytest.raises(
        GameError, match=r"stays on the screen 'start'\. Check .*screens\.start\.leave"
    ):
        rig.until(PLAYING)
    assert len(rig.game.launches) == 3


def test_a_game_that_exits_in_every_life_is_not_relaunched_for_ever():
    rig = Rig()
    for _ in range(2):
        rig.game.state, rig.game.code = "closed", 0
        rig.until(LOST)
        rig.source.restart(0, 1, fresh=False)
        rig.until(PLAYING)
        rig.step()
    rig.game.state, rig.game.code = "closed", 0
    with pytest.raises(GameError, match=r"add `exit = \{\}` under \[endings\]"):
        rig.step()


def test_work_comes_out_of_the_step_and_only_overruns_are_missed():
    rig, times = Rig(), []
    for work_s in (0.01, 0.04, 0.0, 0.09, 0.01):
        rig.clock.time_s += work_s
        rig.step()
        times.append(rig.source.scene.rows["time_s"][0])
    assert np.diff(times) == pytest.approx([0.05, 0.05, 0.09, 0.05])
    assert rig.source.timing.missed == 1


def test_a_tapped_key_is_let_go_within_the_step():
    rig = Rig({"controls.tapped": "left", "controls.tap_s": 0.03})
    rig.step("left", "right")
    assert rig.game.held == {"right"}
    assert rig.game.changed_s - rig.game.presses[-1][1] == pytest.approx(0.03)


@pytest.mark.parametrize(
    ("pointer", "expected"), [("scaled", (300, 238)), ("unscaled", (150, 119))]
)
def test_the_pointer_is_mapped_to_a_stretched_window(pointer, expected):
    rig = Rig({"game.pointer": pointer})
    rig.step(at=(150, 119))
    assert rig.game.pointer == expected


def test_chords_typing_waits_clicks_and_drags_are_played_in_order():
    steps = ["Ctrl+N", {"type": "A1"}, {"wait_s": 1}, {"onto": "square"}]
    steps += [{"drag": [[10, 10], [50, 30]]}, {"keys": "enter", "hold_s": 0.3}]
    game = Rig({"screens.start.leave": steps}).game
    keys, times = zip(*game.presses, strict=True)
    assert [set(keys[:2]), set(keys[2:4]), *keys[4:8]] == [
        *({"ctrl", "n"}, {"shift", "a"}),
        *("1", "mouse_left", "mouse_left", "enter"),
    ]
    assert times[5] - times[4] > 1
    assert game.moves[:2] == [(110, 110, False), (20, 20, False)]  # the window is twice the size
    assert game.moves[2:] == [(20 + 20 * i, 20 + 10 * i, True) for i in range(1, 5)]


def test_the_rest_of_a_screens_steps_never_reach_the_next_screen_or_play():
    rig = Rig({"screens.start.leave": ["enter", "q"], "screens.over.leave": [{"wait_s": 1}, "q"]})
    rig.game.state = "over"
    rig.step()
    rig.source.restart(0, 1, fresh=False)
    rig.step()
    rig.game.state = "paused"
    rig.until(PLAYING)
    assert [key for key, _ in rig.game.presses] == ["enter", "p"]


def test_each_screen_has_its_own_time_out():
    rig = Rig({"screens.paused.timeout_s": 20})
    rig.game.state, rig.game.deaf = "paused", True
    assert rig.until(LOST) * 0.05 == pytest.approx(20, abs=0.2)


SCORED = {"readings.score.title": r"(\d+)", "window.restart": ["q", "y"]}


def at_the_time_limit(overrides, restart_works):
    """Play to a score of 50, and then give the life up."""
    rig = Rig(overrides)
    for score in (0, 50):
        rig.game.state = f"play {score}"
        rig.step()
    rig.source.restart(0, 7, fresh=False)
    while restart_works and "y" not in rig.game.held:
        rig.step()
    rig.game.state = "play 0" if restart_works else rig.game.state
    return rig


def test_a_life_can_be_given_up_by_keys_in_place_of_a_launch():
    rig = at_the_time_limit(SCORED, restart_works=True)
    rig.until(PLAYING)
    assert ([key for key, _ in rig.game.presses][2:], rig.game.launches) == (["q", "y"], [40])


@pytest.mark.parametrize("overrides", [SCORED, {"window.restart": ["q", "y"]}])
def test_keys_that_do_not_restart_the_game_are_followed_by_a_launch(overrides):
    rig = at_the_time_limit(overrides, restart_works=False)
    rig.until(PLAYING)
    assert rig.game.launches == [40, 7]


@pytest.mark.parametrize(("restart", "fix"), [([], "Put the keys"), (["q"], "Check those steps")])
def test_an_attached_game_never_begins_a_life_within_the_last(restart, fix):
    attached = SCORED | {"window": {"attach": True, "title": "play", "restart": restart}}
    with pytest.raises(GameError, match=fix):
        at_the_time_limit(attached, restart_works=False).until(PLAYING)
    rig = at_the_time_limit(attached, restart_works=False)
    assert {rig.step()[0] for _ in range(10)} == {RESETTING}
    rig.game.state = "over"  # it ends by itself
    rig.until(PLAYING)


def test_a_popup_is_a_screen_and_an_unknown_one_is_never_played_through():
    rig = Rig({"screens.level": {"popup": "Level", "leave": "space"}})
    rig.game.dialog = "Level 2"
    assert rig.step("left") == [SUSPENDED, PLAYING]
    assert rig.game.held == {"space"}
    rig.game.dialog = None
    rig.until(PLAYING)
    rig.step()
    rig.game.dialog = "Update available"
    assert rig.step("left") == [SUSPENDED, PLAYING]
    rig.until(LOST)
    assert "'Update available'" in rig.source.copies[0].troubles[0]


def test_a_copy_without_the_focus_waits_for_ever_and_says_so_once(caplog):
    rig = Rig()
    rig.game.hindered = "the game does not have the focus"
    assert {rig.step("left")[0] for _ in range(1000)} == {SUSPENDED}
    assert (rig.game.held, len(caplog.messages)) == (set(), 1)
    rig.game.hindered = None
    assert (rig.step()[0], rig.game.launches) == (PLAYING, [40])


def test_a_turn_lasts_until_the_picture_is_still():
    rig = Rig({"controls.turn": {"still_s": 0.2, "longest_s": 2}})
    grab, start_s = rig.game.grab, rig.clock.now()
    rig.other.state = "frozen"

    def moving_for_a_second():
        rig.game.state = "play" if rig.clock.now() < start_s + 1 else "frozen"
        return grab()

    rig.game.grab = moving_for_a_second
    rig.step("left")
    assert (rig.clock.now() - start_s, rig.game.held) == (pytest.approx(1.2, abs=0.06), set())
    assert {rig.step("left" if i % 2 else "right")[0] for i in range(200)} == {PLAYING}


def test_a_life_that_was_over_before_the_first_look_is_only_bad_luck():
    clock, profile = FakeClock(), load_profile(TOY_PROFILE)
    game = FakeDesktop(clock)
    launch = game.launch

    def first_ends_unseen(seed):
        launch(seed)
        game.state, game.code = ("closed", 0) if len(game.launches) == 1 else ("play", None)

    game.launch, source = first_ends_unseen, WindowSource(profile, [game], clock)
    source.restart(0, 0, fresh=True)
    statuses = [source.step(np.zeros(1, CONTROLS)).rows["status"][0] for _ in range(2)]
    assert statuses == [LOST, PLAYING]


def test_the_steps_of_start_are_played_after_every_launch_whatever_shows():
    rig = Rig({"screens.start": False, "window.start": ["z", "enter"]})
    rig.source.restart(0, 7, fresh=False)
    rig.until(PLAYING)
    assert [key for key, _ in rig.game.presses if key in ("z", "enter")] == ["z", "enter"] * 2


@pytest.mark.parametrize(("settings", "status"), [({}, PLAYING), ({"window.last_menu": "start"}, RESETTING)])  # fmt: skip
def test_a_logo_before_the_last_menu_is_not_taken_for_play(settings, status):
    rig = Rig(settings)
    rig.source.restart(0, 7, fresh=False)
    rig.game.launch = lambda _: setattr(rig.game, "state", "logo")
    assert [rig.step()[0] for _ in range(10)][-1] == status
    rig.game.state = "start"
    rig.step()
    assert rig.until(PLAYING) < 10
