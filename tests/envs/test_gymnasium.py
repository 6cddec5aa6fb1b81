import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import playglass

SHORT = {"game.episode_s": 1}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", ["sim", "pixels"])
@pytest.mark.parametrize("name", ["spaceprox", "spaceprox-classic", "lavaduel"])
def test_check_env(name, source):
    env = gymnasium.make(f"playglass:playglass/{name}-v0", source=source)
    check_env(env.unwrapped)
    assert env.action_space == gymnasium.spaces.Discrete(9)


def test_render_gives_rgb():
    env = playglass.make("spaceprox", render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render()[170, 480].tolist() == [46, 61, 84]


def test_the_vector_environment_equals_gymnasiums_own_over_single_ones():
    ours = playglass.make_vec("spaceprox", 3, overrides=SHORT)
    theirs = SyncVectorEnv([lambda: playglass.make("spaceprox", overrides=SHORT)] * 3)
    assert (
        ours.metadata["autoreset_mode"]
        == theirs.metadata["autoreset_mode"]
        == AutoresetMode.NEXT_STEP
    )
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    np.testing.assert_equal(ours.reset(seed=9)[0], theirs.reset(seed=9)[0])
    endings = 0
    for actions in np.random.default_rng(0).integers(9, size=(45, 3)):
        a, b = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(a[:4], b[:4])
        if a[3].any():
            endings += 1
            assert a[4]["ending"].tolist() == b[4]["ending"].tolist() == ["time limit"] * 3
            np.testing.assert_equal(a[4]["metrics"], b[4]["metrics"])
    assert endings == 3


def test_results_are_not_overwritten_by_later_steps():
    envs = gymnasium.make_vec("playglass:playglass/spaceprox-v0", 2)
    first = envs.reset(seed=0)[0]
    kept = first.copy()
    assert not np.array_equal(envs.step(np.array([1, 2]))[0], kept)
    assert np.array_equal(first, kept)


def test_info_holds_each_reward_term_and_at_the_end_the_games_metrics():
    env, score = playglass.make("spaceprox-classic", overrides={"game.episode_s": 6}), 0
    env.reset(seed=0)
    for _ in range(75):
        _, reward, _, truncated, info = env.step(0)
        assert sum(info["reward_terms"].values()) == pytest.approx(reward, abs=1e-6)
        score += info["reward_terms"]["score"] / 0.00025
    assert truncated
    assert score > 0
    expected = {"score_per_min": 10 * score, "hp_lost_per_min": 0, "survival_s": 6}
    assert info["metrics"] == pytest.approx(expected)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_stable_baselines3_learns_on_our_environment():
    sets = {"game.episode_s": 2, "reward": False}
    profile = playglass.load_profile("spaceprox", sets)
    env = Monitor(playglass.make(profile, overrides={"reward.idle.weight": 1}))
    model = PPO("MlpPolicy", env, n_steps=128, n_epochs=4, learning_rate=3e-3, gamma=0.5, seed=0)
    assert evaluate_policy(model.learn(1024), env, n_eval_episodes=2)[0] == 25  # idle at every step
