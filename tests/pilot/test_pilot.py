"""The pilot on Scenes made by hand."""

import math

import numpy as np
import pytest

import playglass
from benchmarks.plain_vision import DIRECTIONS
from playglass import load_profile
from playglass.pilot.pilot import Pilot
from playglass.scene import LOST, PLAYING, RESETTING, SUSPENDED, Layout


class Bench:
    """One row of `spaceprox`, whose Scenes the test writes."""

    def __init__(self, **overrides):
        self.profile = load_profile(
            load_profile(
                "spaceprox", {"readings.score": {"title": "(.)", "bar": False, "change": False}}
            ),
            {k.replace("__", "."): v for k, v in overrides.items()},
        )
        self.scene = Layout(*self.profile.scene_sizes).empty_scene(1)
        self.pilot = Pilot(self.profile, 1)
        self.step = self.pilot.step

    def show(
        self, time_s, enemies=(), bullets=(), player=(480, 320), status=PLAYING, score=0, **row
    ):
        fields = {"time_s": time_s, "status": status, "screen": -1, "exited": False} | row
        self.scene.rows[0] = tuple(fields.get(name, 0) for name in self.scene.rows.dtype.names)
        for index, places in enumerate([[player] if player else [], enemies, bullets]):
            self.scene.counts[0, index] = len(places)
            for slot, place in enumerate(places):
                self.scene.objects[0, index, slot] = (*place, 10, 10, 80, 0)
        self.scene.readings[0] = 100, 24, score
        self.ended = self.pilot.observe(self.scene)
        held = self.pilot.act(np.zeros(len(self.profile.actions)))[0]
        return (float(held.x), float(held.y)) if held.keys else None

    def flags(self):
        return {
            name
            for name in ("valid", "live", "terminated", "truncated")
            if getattr(self.step, name)[0]
        }


@pytest.mark.parametrize("dt_s", [0.04, 0.08, 0.2])
def test_motion_comes_from_real_time_stamps_and_the_aim_meets_the_target(dt_s):
    bench = Bench()
    bench.show(5.0, [(800, 200)])
    now = np.array([800 - 30 * dt_s, 200 + 90 * dt_s])
    player = 480 + 240 * dt_s, 320
    aim = bench.show(5.0 + dt_s, [now], player=player)
    assert bench.step.observation[0, 3] == pytest.approx(240 * 0.08 / 48)
    shot_s = (math.dist(aim, player) - 27) / 560
    assert aim == pytest.approx(now + np.array([-30, 90]) * shot_s, abs=0.05)


def test_a_target_that_no_shot_can_catch_is_aimed_at_directly():
    bench = Bench(gunner__shot_speed=50)
    bench.show(0, [(600, 320)])
    assert bench.show(0.08, [(610, 320)]) == (610, 320)


def test_the_gunner_waits_to_learn_the_motion_of_a_far_target_but_not_of_a_near_one():
    assert Bench().show(0, [(900, 320)]) is None
    assert Bench().show(0, [(560, 320)]) == (560, 320)


def test_a_target_is_left_to_a_shot_that_was_seen_to_leave_and_taken_up_again_if_it_survives():
    bench, enemies = Bench(), [(200, 320), (680, 320)]
    bench.show(0, enemies)
    assert bench.show(0.08, enemies) == (680, 320)
    assert bench.show(0.16, enemies) == (680, 320)  # no shot left the gun
    assert bench.show(0.24, enemies, bullets=[(540, 320)]) == (200, 320)
    assert bench.show(0.40, enemies, bullets=[(630, 320)]) == (200, 320)
    assert bench.show(0.64, enemies) == (680, 320)


def test_smoothing_averages_steady_motion_and_drops_it_at_a_turn():
    bench = Bench()
    for step, x in enumerate([800, 807, 812, 819, 824]):
        bench.show(0.08 * step, [(x, 200)])
    assert bench.step.observation[0, 8] == pytest.approx(6 / 48)
    bench.show(0.4, [(818, 200)])
    assert bench.step.observation[0, 8] == pytest.approx(-6 / 48)


def test_an_unreadable_reading_pays_nothing_until_it_is_read_again():
    bench, rewards = Bench(), []
    for step, score in enumerate([np.nan, 500, np.nan, 600, 0, 100]):
        bench.show(0.08 * step, score=score)
        rewards.append(bench.step.reward[0] / bench.profile.reward["score"].weight)
    assert rewards == pytest.approx([0, 0, 0, 100, 0, 100])


def test_a_pause_is_a_gap_in_one_episode_and_its_time_does_not_count():
    bench = Bench(game__episode_s=0.16)
    bench.show(0)
    assert bench.flags() == {"live"}
    bench.show(0.08)
    assert bench.flags() == {"valid", "live"}
    assert bench.show(0.16, [(500, 320)], status=SUSPENDED) is None
    assert bench.flags() == set()
    bench.show(9, player=(100, 100))
    assert (bench.flags(), bench.step.observation[0, 3]) == ({"live"}, 0)
    bench.show(9.08)
    assert bench.flags() == {"valid", "truncated"}
    assert (bench.ended[0].ending, bench.ended[0].steps) == ("time limit", 2)
    assert bench.ended[0].elapsed_s == pytest.approx(0.16)


def test_a_lost_copy_truncates_its_episode_without_a_transition():
    bench = Bench()
    bench.show(0)
    before = bench.step.observation.copy()
    bench.show(0.08, player=(0, 0), status=LOST, score=999)
    assert (bench.flags(), bench.ended[0].ending) == ({"truncated"}, "lost copy")
    assert (bench.step.reward[0], np.array_equal(bench.step.observation, before)) == (0, True)
    bench.show(0.16, status=RESETTING)
    assert (bench.flags(), bench.ended) == (set(), [])


@pytest.mark.parametrize(
    ("ending", "last"),
    [
        ({"kind": "screen", "screen": "paused"}, {"screen": 1}),
        ({"kind": "reading", "reading": "score", "at_most": 3}, {"score": 3}),
        ({"kind": "missing", "object": "player", "for_s": 0.15}, {"player": None}),
        ({"kind": "exit"}, {"exited": True}),
    ],
)
def test_each_kind_of_ending_terminates_and_lets_go_of_the_keys(ending, last):
    bench = Bench(endings__mine=ending)
    bench.show(0, score=9)
    bench.show(0.08, score=9, player=None)
    assert bench.flags() == {"valid", "live"}
    assert bench.show(0.16, [(500, 320)], **{"score": 9} | last) is None
    assert (bench.flags(), bench.ended[0].ending) == ({"valid", "terminated"}, "mine")


@pytest.mark.parametrize(
    ("degrees", "expected"), [(0, (959, 320)), (-90, (480, 0)), (135, (161, 639))]
)
def test_an_action_can_point_in_a_direction_from_the_player(degrees, expected):
    bench = Bench(
        gunner=False,
        symmetries=False,
        actions__aim={"shoot": {"keys": "space", "aim_deg": degrees}},
    )
    assert bench.show(0) == pytest.approx(expected)


def test_the_miss_block_matches_flying_each_way_in_small_steps():
    block = {"object": "enemy", "speed": 240, "horizon_s": 0.5, "range_px": 120}
    bench, before = (
        Bench(features=False, features__miss=block),
        np.array([(400.0, 250), (600, 330)]),
    )
    speeds = np.array([(150, 100), (-200, 20)])
    bench.show(0, before)
    bench.show(0.08, now := before + 0.08 * speeds)
    times = np.linspace(0, 0.5, 2001)[:, None, None]
    for value, way in zip(bench.step.observation[0], [(0, 0), *DIRECTIONS], strict=True):
        player = (480, 320) + times * 240 * np.divide(way, np.hypot(*way) or 1)
        nearest = np.linalg.norm(now + times * speeds - player, axis=2).min()
        assert value == pytest.approx(max(0, 1 - nearest / 120), abs=1e-3)


def test_a_product_of_groups_holds_the_keys_of_each():
    bench = Bench(actions__extra={"none": [], "jump": ["shift", "mouse_left"]})
    bench.show(0)
    keys = int(bench.pilot.act(np.array([[5, 1]]))[0].keys)
    assert {k for i, k in enumerate(bench.profile.keys) if keys >> i & 1} == {
        "w",
        "a",
        "shift",
        "mouse_left",
    }
    with pytest.raises(ValueError, match="outside the action space"):
        bench.pilot.act(np.array([[5, 2]]))


@pytest.mark.parametrize("bridged", [True, False])
def test_what_is_scored_behind_the_games_own_dialog_is_paid_to_the_action_before_it(bridged):
    bench = Bench()
    bench.show(0, score=0)
    for time_s in (1, 2):
        bench.show(time_s, status=SUSPENDED, bridged=bridged or time_s == 2)
        assert bench.flags() == set()
    bench.show(9, score=500, player=(100, 100))
    assert (bench.step.valid[0], bench.step.reward[0]) == (bridged, pytest.approx(1.0 * bridged))
    assert (bench.step.observation[0, 3], bench.pilot.episode(0).elapsed_s) == (0, 0.08 * bridged)


def scores(sets):
    result = playglass.evaluate("spaceprox", "idle", episodes=32, overrides=sets)
    return result["results"][0]["metrics"]["score_per_min"]


def test_lying_in_wait_raises_the_games_own_score():
    plain, waiting = scores({"gunner.return_s": False, "gunner.ammo": False}), scores({})
    assert waiting["low"] > plain["high"]


def test_a_shot_is_timed_to_arrive_where_a_target_keeps_coming_back():
    bench, fired, place = Bench(gunner__ammo=False), [], (480 + 27 + 280, 320)  # 0.5 s of flight
    for step in range(100):
        shown = step in (0, 1, 2, 30, 31, 32)  # shot twice, the second time at 2.6 s
        if bench.show(0.08 * step, [place] * shown) and not shown:
            fired.append((0.08 * step, *bench.pilot.controls[0][["x", "y"]].tolist()))
    assert fired[0] == pytest.approx((2.6 + 2.1 - 0.5, *place), abs=0.05)
