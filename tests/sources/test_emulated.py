"""Atari and Gymnasium games, held against those libraries' own stepping."""

import csv

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import assert_same_training, check_books, until

import playglass
from playglass import errors
from playglass.emulators import open_emulator
from playglass.envs.arena import Arena
from playglass.errors import PlayglassError
from playglass.scene import LIFE_LOST
from playglass.sources.registry import Pixels
from playglass.studio.launch import serving
from playglass.studio.stage import Input

CATCH = "gym:catch:Catch-v0"


@pytest.mark.parametrize("name", ["catch:Catch-v0", "catch:Vector-v0", "CartPole-v1"])
def test_frames_rewards_and_endings_are_the_environments_own(name):
    ours = playglass.make(f"gym:{name}", render_mode="rgb_array")
    theirs, rng, total, over = gymnasium.make(name, render_mode="rgb_array"), np.random.default_rng(0), 0, False  # fmt: skip
    ours.reset(seed=3), theirs.reset(seed=3)
    while not over:
        action = int(rng.integers(ours.action_space.n))
        _, *outcome, info = ours.step(action)
        assert outcome == list(theirs.step(action)[1:4])
        assert np.array_equal(ours.render(), theirs.render())
        total, over = total + outcome[0], any(outcome[1:])
    assert info["metrics"]["score"] == total
    check_env(playglass.make(f"gym:{name}"), skip_render_check=True)


@pytest.mark.parametrize(
    ("name", "action", "theirs"), [("Many", 70, 65), ("Multi", [1, 2], [1, 2])]
)
def test_any_discrete_action_reaches_the_environment(name, action, theirs):
    env = playglass.make(f"gym:catch:{name}-v0")
    env.reset(seed=0), env.step(action)
    assert np.array_equal(
        env.arena.source.copies[0].desktop.game._env.unwrapped.last_action, theirs
    )


def test_a_profile_adds_screens_and_gives_its_own_reward_and_ending(tmp_path):
    (tmp_path / "a.toml").write_text("""
        extends = "gym:catch:Menu-v0"
        colours = { blue = "#0000ff", red = "#ff0000" }
        objects.ball = { colour = "red", region = [0, 0, 96, 40] }
        screens.menu = { picture = [{ colour = "blue" }], leave = "action_1" }
        reward.living.weight = 0.5
        endings.low = { kind = "missing", object = "ball" }
    """)
    env = playglass.make(tmp_path / "a.toml")
    for _ in range(2):
        env.reset(seed=0)
        steps = [env.step(0)[1:] for _ in range(9)]  # the ball falls 4 px a step, from 8
        assert [step[:2] for step in steps] == [(0.5, False)] * 8 + [(0, True)]
        assert (steps[-1][-1]["ending"], steps[-1][-1]["metrics"]["score"]) == ("low", 0)


def test_atari_plays_as_the_emulator_does_and_a_lost_life_ends_the_return():
    import ale_py

    with Arena(playglass.load_profile("atari:Breakout"), Pixels, 1) as arena:
        arena.reset([5])
        ale = ale_py.ALEInterface()
        ale.setFloat("repeat_action_probability", 0)
        ale.loadROM(ale_py.roms.get_rom_path("breakout"))
        ale.restoreState(arena.source.copies[0].desktop.game._ale.cloneState())
        rng, ends = np.random.default_rng(0), 0
        while not arena.ended:
            action, lives = rng.integers(4), ale.lives()
            step = arena.step(np.array([action]))
            assert step.reward[0] == sum(
                ale.act(ale.getMinimalActionSet()[action]) for _ in range(4)
            )
            assert (arena.return_ends[0], step.terminated[0]) == (
                ale.lives() < lives,
                ale.game_over(),
            )
            ends += arena.return_ends[0]
            assert (arena.source.frame(0)[..., 2::-1] != ale.getScreenRGB()).mean() < 0.003
    assert (ends, arena.profile.game.episode_s * 15) == (5, 27_000)


def test_an_atari_episode_depends_on_its_seed_and_on_sticky_actions_alone():
    def play(game, seed):
        game.reset(seed)
        outcomes = [game.step(action)[1] for action in (3, 4, 1) * 100]
        return game.frame.tobytes(), outcomes.count(LIFE_LOST)

    game = open_emulator("atari:assault")
    first, other = play(game, 1), play(game, 2)
    assert other != first == play(game, 1) != play(open_emulator("atari:assault", sticky=0.25), 1)


@pytest.mark.parametrize("name", [CATCH, "atari:breakout"])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, name):
    def train(out, steps):
        sets = {
            "train.algo": "dqn",
            "dqn.batch": 4,
            "dqn.cycle_updates": 1,
            "picture.size": [16, 16],
        }
        return playglass.train(
            name, steps=steps, overrides=sets, out=tmp_path / out, evaluate=False
        )

    whole = train("whole", 400)
    resumed = playglass.resume(train("parts", 230), steps=176, evaluate=False)
    assert_same_training(whole, resumed)
    assert resumed.summary["total_score"] == whole.summary["total_score"]
    with (whole.path / "cycles.csv").open() as file:
        paid = sum(float(row["reward"]) * int(row["transitions"]) for row in csv.DictReader(file))
    assert whole.summary["total_score"] == pytest.approx(paid, abs=1e-3)


def test_a_game_that_ignores_its_seed_resumes_with_a_new_episode(tmp_path):
    sets = {"train.algo": "dqn", "dqn.batch": 4, "dqn.cycle_updates": 1, "picture.size": [16, 16]}
    run = playglass.train("gym:catch:Unseeded-v0", steps=48, overrides=sets, out=tmp_path, evaluate=False)  # fmt: skip
    assert (
        check_books(playglass.resume(run, steps=48, evaluate=False))["optimized_transitions"] >= 80
    )


def test_every_workflow_takes_such_a_game(tmp_path):
    sets = {"train.algo": "dqn", "dqn.batch": 4, "dqn.cycle_updates": 1, "picture.size": [16, 16]}
    run = playglass.train(CATCH, steps=64, overrides=sets, out=tmp_path / "run")
    assert run.summary["evaluations"][0]["source"] == "pixels"
    assert "The emulator gave the reward" in (run.path / "report.html").read_text(encoding="utf-8")
    results = [playglass.evaluate(CATCH, ["random", run], episodes=4, instances=n) for n in (1, 3)]
    assert results[0] == results[1]
    assert playglass.probe(CATCH, run, steps=100)["episodes_ended"] == 1
    assert playglass.see(CATCH)["size"] == [96, 96]
    assert playglass.doctor(CATCH, seconds=5)["ok"]
    playglass.watch(CATCH, run, video=tmp_path / "a.gif", seconds=1, overlay=True)
    assert (tmp_path / "a.gif").stat().st_size > 500
    (tmp_path / "s.toml").write_text('profile = "gym:CartPole-v1"\nseeds = 2\nepisodes = 2\nvariants.a.policy = "idle"')  # fmt: skip
    (row,) = playglass.study(tmp_path / "s.toml", out=tmp_path / "study", workers=1)["variants"]
    assert 8 <= row["metrics"]["score"]["mean"] <= 11  # it always pushes left


def test_copies_that_wait_for_another_stand_still():
    envs = playglass.make_sb3("gym:CartPole-v1", 3)
    envs.seed(0), envs.reset()
    infos = [info for _ in range(30) for info in envs.step(np.array([0, 1, 0]))[3] if info]
    assert len(infos) > 5
    assert all(8 <= info["episode"]["l"] == info["metrics"]["score"] <= 11 for info in infos)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("atari:brekout", {}, "no Atari game named 'brekout'. Did you mean 'breakout'"),
        ("atari:combat", {}, "no one-player rules|no Atari game"),
        ("gym:CartPol-v1", {}, "cannot be made: .*Did you mean"),
        ("gym:nowhere:X-v0", {}, "cannot be made: No module named"),
        ("gym:Pendulum-v1", {}, "takes discrete ones only"),
        ("gym:catch:Blind-v0", {}, "has no picture"),
        (CATCH, {"source": "window"}, "Use --source pixels"),
        ("spaceprox", {"overrides": {"game.sticky_actions": 0.25}}, "only an `environment`"),
    ],
)
def test_what_cannot_be_played_gets_one_clear_message(name, options, message):
    with pytest.raises(PlayglassError, match=message):
        playglass.make(name, **options)


def test_the_environments_reward_can_be_capped():
    env = playglass.make(CATCH, overrides=["reward.environment.at_most=1"])
    env.reset(seed=0)
    paid = [(env.step(0)[1], env.arena.source.scene.rows["reward"][0]) for _ in range(19 * 5)]
    assert all(ours == np.clip(theirs, -1, 1) for ours, theirs in paid)


def test_it_has_no_window_to_record():
    with pytest.raises(PlayglassError, match="has no window"):
        playglass.record(CATCH)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    monkeypatch.delitem(__import__("sys").modules, "playglass.emulators.atari", raising=False)
    with pytest.raises(PlayglassError, match=r"playglass\[atari\]"):
        playglass.load_profile("atari:pong")


def test_the_studio_shows_such_a_game_and_passes_keys_to_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving(CATCH) as (_, session):
        session.start(None)
        session.stage.send(Input(frozenset("2"), None))
        until(
            lambda: session.view(None, "")["shots"] and session.stage.latest.frame[90, 90, 1] == 255
        )
        assert session.view(None, "")["sight"]["picture"].startswith("data:image/jpeg")
    assert playglass.load_profile(tmp_path / "my-gym-catch-Catch-v0.toml").game.environment == CATCH
