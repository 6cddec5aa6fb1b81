"""Lava duel through the spine: its profiles, sources and seats."""

import shutil

import cv2
import numpy as np
import pytest
from helpers import SMALL, always, centres, read
from pettingzoo.test import parallel_api_test, parallel_seed_test
from scipy.spatial.distance import cdist

import playglass
from playglass.envs.arena import Arena
from playglass.envs.versus import Opponents, Rival
from playglass.evaluation.values import ValueMap
from playglass.games.contract import INPUT
from playglass.games.lavaduel import rules
from playglass.learn.contract import Spaces
from playglass.learn.qtable import Table
from playglass.learn.registry import LEARNERS
from playglass.policy.blueprint import blueprint
from playglass.policy.loading import Policy
from playglass.sources.registry import SOURCES
from playglass.training.messages import Plan
from playglass.training.selfplay import Pool
from playglass.vision.reader import Vision


def test_the_classic_state_and_reward_follow_the_reference():
    env, rng = playglass.make("lavaduel-classic"), np.random.default_rng(0)
    env.reset(seed=2)
    game, terminated, rewards = env.arena.source.game, False, set()
    while not terminated:
        before = game.units[0].copy()
        observation, reward, terminated, _, _ = env.step(rng.integers(4))
        expected, worth = [], []
        for unit, old, bullets in zip(game.units[0], before, game.bullets[0], strict=True):
            flying = sorted(
                bullets[bullets["mass"] > 0], key=lambda b: np.hypot(b.x - unit.x, b.y - unit.y)
            )
            places = [value for b in flying[:3] for value in (b.x / 480 - 1, b.y / 288 - 1)]
            h = 1 + 0.2 * unit.hits
            expected += [*places, *[0] * (6 - len(places)), unit.x / 480 - 1, unit.y / 288 - 1]
            expected += [(unit.x - old.x) * 30 / 400, (unit.y - old.y) * 30 / 400]
            expected += [unit.health / 100, h / 30, unit.bullet_mass / 400]
            worth.append(
                0.7 * (1 - (old.health - unit.health) * 30 / 15) + 0.3 * (1 - min(h, 30) / 30)
            )
        np.testing.assert_allclose(observation, np.clip(expected, -1, 1), atol=1e-4)
        assert reward == pytest.approx(worth[0] - worth[1], abs=1e-6)
        rewards.add(round(reward, 3))
    assert len(rewards) > 4


@pytest.mark.parametrize("name", ["lavaduel-classic", "lavaduel-dodge"])
def test_idle_and_random_land_near_the_known_figures(name):
    results = playglass.evaluate(name, ["idle", "random"], episodes=200)["results"]
    idle, random = ({k: v["mean"] for k, v in each["metrics"].items()} for each in results)
    assert (idle["loss_rate"], random["loss_rate"]) == (1, 1)
    assert (idle["hits_per_min"], idle["survival_s"]) == pytest.approx((59, 10), rel=0.16)
    if name == "lavaduel-dodge":
        assert (random["hits_per_min"], random["survival_s"]) == pytest.approx((35, 11), rel=0.16)


@pytest.mark.parametrize("size", [(960, 576), (1280, 720)])
def test_vision_reads_what_the_simulator_shows_from_both_seats(size):
    env, rng = playglass.make_parallel("lavaduel"), np.random.default_rng(0)
    profile, truth, vision, gaps = env.profile, env.source.scene, Vision(env.profile), []
    env.reset(seed=1)
    while env.agents:
        env.step(dict(zip(env.agents, rng.integers(9, size=2), strict=True)))
        for seat in (0, 1):
            seen = read(profile, cv2.resize(env.source.frame(seat), size), vision=vision)
            assert seen.rows[0].screen == truth.rows[seat].screen
            np.testing.assert_allclose(seen.readings[0], truth.readings[seat], atol=1e-9)
            if env.agents:  # the banner covers some lava
                assert np.array_equal(seen.terrain[0], truth.terrain[seat])
            for name in profile.objects:
                if places := centres(profile, truth, name, seat):
                    gaps += (
                        cdist(places, centres(profile, seen, name) or [(0, 0)]).min(axis=1).tolist()
                    )
    assert sorted(truth.rows["screen"]) == [0, 1]
    assert len(gaps) > 1000
    assert np.mean(np.array(gaps) < 1.5) > 0.96  # the rest overlap, or are half off the edge


def test_a_draw_truncates():
    env = playglass.make("lavaduel-dodge")
    env.reset(seed=0)
    env.arena.source.game.duels[0].frame = rules.DRAW_FRAMES - 2
    _, _, terminated, truncated, info = env.step(0)
    assert (terminated, truncated, info["metrics"]["win_rate"], info["metrics"]["loss_rate"]) == (
        False,
        True,
        0,
        0,
    )


@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_checks():
    parallel_api_test(playglass.make_parallel("lavaduel"), num_cycles=400)
    parallel_seed_test(lambda: playglass.make_parallel("lavaduel"))


def test_both_seats_start_alike_and_one_wins_what_the_other_loses():
    env = playglass.make_parallel("lavaduel")
    observations, _ = env.reset(seed=0)
    columns = env._pilot.block_columns
    for block in ("position", "opponent"):
        np.testing.assert_equal(*(each[columns[block]] for each in observations.values()))
    while env.agents:
        *_, terminated, _, infos = env.step({"player_0": 0, "player_1": 3})  # its left is the lava
    assert terminated == {"player_0": True, "player_1": True}
    assert [info["ending"] for info in infos.values()] == ["won", "lost"]


def test_an_opponent_that_is_passed_in_plays_as_it_would_through_pettingzoo():
    profile = playglass.load_profile("lavaduel", {"game.episode_s": 8})
    weights = np.random.default_rng(0).normal(
        size=(playglass.make(profile).observation_space.shape[0], 9)
    )

    def act(observations, keys=None):
        return (observations @ weights).argmax(axis=-1)[..., None]

    env = playglass.make_parallel(profile)
    with Arena(profile, SOURCES["sim"], 3, Opponents(profile, [act], bot_share=1 / 3)) as arena:
        step, (observations, _) = arena.reset([4] * 3), env.reset(seed=4)
        while env.agents:
            arena.step(np.full(3, 6))
            observations, *_ = env.step(
                {"player_0": 6, "player_1": act(observations["player_1"]).item()}
            )
            assert np.array_equal(step.observation[2], observations["player_0"])
        assert not np.array_equal(step.observation[0], step.observation[2])  # the bot's copy


def test_the_rival_of_a_person_plays_as_the_same_policy_does_in_the_simulator():
    profile = playglass.load_profile("lavaduel", {"lockstep": False})
    policy, inputs = always(5, "lavaduel"), np.zeros((2, 1), INPUT)
    rival, inputs["frames"] = Rival(profile, policy.act), 1
    rival.game.begin(0, 3)
    for frame in range(90):
        rival(inputs, frame == 0)
        rival.game.advance(inputs)
    env = playglass.make_parallel(profile, overrides={"gunner": False})
    with Arena(env.profile, SOURCES["sim"], 1, Opponents(profile, [policy.act])) as arena:
        arena.reset([3])
        for _ in range(30):
            arena.step(np.zeros(1))
        assert arena.source.state["units"].tolist() == rival.game.units.tolist()
    assert rival.game.units[0, 0].hits > 0


def test_the_pool_holds_snapshots_of_many_ages():
    profile = playglass.load_profile("lavaduel", {"selfplay": {"pool": 4, "refresh_steps": 10}})
    plan = Plan(None, profile, SOURCES["sim"], LEARNERS["ppo"], 8, 0, None, False)
    pool, model = Pool(plan), plan.new_model()
    for steps in range(5, 160, 5):
        model.arrays["0.bias"][:] = steps
        pool.offer(model.arrays, steps)
    assert [pool.state[f"{slot}.0.bias"][0] for slot in range(4)] == [150, 150, 140, 120]


def test_self_play_ends_with_a_table_of_who_beats_whom(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    sets = SMALL | {"selfplay.enabled": True, "game.episode_s": 12}
    run = playglass.train("lavaduel", steps=130, out=tmp_path, overrides=sets)
    league = run.summary["league"]
    assert league["names"] == ["bot", "cycle 1", "cycle 2"]
    older, newer = sorted((tmp_path / "snapshots").iterdir())
    again = playglass.evaluate(run.profile, newer, vs=older, episodes=100)["results"][0]["metrics"]
    points = (1 + again["win_rate"]["mean"] - again["loss_rate"]["mean"]) / 2
    assert (
        league["points"][2][1]["mean"]
        == pytest.approx(points)
        == 1 - league["points"][1][2]["mean"]
    )
    assert "Who beats whom" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_value_map_shows_each_tiles_mean_q_and_greedy_move():
    profile = playglass.load_profile("lavaduel-classic", {"qtable.form": "tiles"})
    table = Table(*blueprint(profile, LEARNERS["qtable"]))
    table.values[:] = np.random.default_rng(0).normal(size=(480, 4))
    value_map = ValueMap(Policy("table", *Spaces(26, (4,)), None, model=table), profile)
    with Arena(profile, SOURCES["sim"], 1) as arena:
        arena.reset([0])
        value_map.update(arena, 0)
    np.testing.assert_allclose(value_map.values[:16].ravel(), table.values.mean(axis=1))
    ways = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])
    assert np.array_equal(value_map.moves[:16].reshape(480, 2), ways[table.values.argmax(axis=1)])
    assert np.isnan(value_map.values[16:]).all()  # the HUD


@pytest.mark.private
@pytest.mark.slow
def test_through_a_real_window_from_launch_to_a_loss_and_the_next_game(tidy):
    with playglass.make("lavaduel-dodge", "window") as env:
        env.reset(seed=0)
        scene = env.arena.source.scene
        assert (scene.terrain[0] & 1).sum() == 30 * 16 - 24 * 12
        while not any((result := env.step(3))[2:4]):
            pass
        assert (result[4]["ending"], scene.readings[0, 0]) == ("lost", 0)
        assert result[4]["metrics"]["hits_per_min"] > 0
        env.reset()
        assert (scene.readings[0, 0], centres(env.profile, scene, "player")) == (100, [(240, 256)])
