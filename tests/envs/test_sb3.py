import numpy as np
import pytest
from helpers import TOY_PROFILE
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import playglass

HURT = {"endings.hit": {"kind": "reading", "reading": "health", "at_most": 92}, "gunner": False}


@pytest.mark.parametrize(
    ("name", "source", "sets"),
    [
        ("spaceprox-hard", "sim", HURT | {"game.episode_s": 3}),
        ("lavaduel", "sim", {"game.episode_s": 1}),
        ("spaceprox", "pixels", {"game.episode_s": 1}),
    ],
)
def test_each_copy_plays_as_a_gymnasium_one_less_its_reset_steps(name, source, sets):
    ours = playglass.make_sb3(name, 3, source, sets)
    theirs = [playglass.make_vec(name, 1, source, sets) for _ in range(3)]
    ours.seed(7)
    np.testing.assert_equal(ours.reset(), [env.reset(seed=7 + i)[0][0] for i, env in enumerate(theirs)])  # fmt: skip
    lone_endings = 0
    for actions in np.random.default_rng(0).integers(9, size=(80, 3)):
        observations, rewards, dones, infos = ours.step(actions)
        lone_endings += 0 < dones.sum() < 3
        for i, env in enumerate(theirs):
            seen, reward, terminated, truncated, _ = env.step(actions[i : i + 1])
            assert (rewards[i], dones[i]) == (reward[0], terminated[0] or truncated[0])
            if dones[i]:
                np.testing.assert_equal(infos[i]["terminal_observation"], seen[0])
                assert infos[i]["TimeLimit.truncated"] == truncated[0]
                seen = env.step(np.zeros(1, int))[0]
            np.testing.assert_equal(observations[i], seen[0])
    assert lone_endings or name == "lavaduel"


@pytest.mark.parametrize("batched", [False, True])
def test_stable_baselines3_learns_to_stand_still_when_that_is_paid(batched):
    sets = {"game.episode_s": 2, "reward": False, "lockstep.jitter_s": 0}
    profile = playglass.load_profile(playglass.load_profile("spaceprox", sets), {"reward.idle.weight": 1})  # fmt: skip
    env = playglass.make_sb3(profile, 4) if batched else Monitor(playglass.make(profile))
    options = {
        "n_steps": 32 if batched else 128,
        "n_epochs": 4,
        "learning_rate": 3e-3,
        "gamma": 0.5,
    }
    model = PPO("MlpPolicy", env, seed=0, **options).learn(1024)
    assert evaluate_policy(model, env, n_eval_episodes=4)[0] == 25  # idle at every step


@pytest.mark.private
def test_in_real_windows_an_ending_waits_for_the_next_life(tidy):
    envs = playglass.make_sb3(TOY_PROFILE, 2)
    try:
        envs.reset()
        while not (result := envs.step(np.array([2, 1])))[2].any():
            pass
        observations, _, dones, infos = result
        assert (dones.tolist(), observations[0, 0], infos[0]["ending"]) == (
            [True, False],
            0,
            "exit",
        )
        assert infos[0]["terminal_observation"][0] > 0.5
    finally:
        envs.close()
