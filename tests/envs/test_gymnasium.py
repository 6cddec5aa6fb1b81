import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import playglass
from playglass.envs import vector

SHORT = {"game.episode_s": 1, "lockstep.jitter_s": 0}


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


@pytest.mark.parametrize("name", ["spaceprox-hard", "lavaduel"])
def test_copies_that_are_split_between_threads_play_as_in_one_batch(name, monkeypatch):
    def play(threads):
        monkeypatch.setattr(vector, "thread_count", lambda: threads)
        envs = playglass.make_vec(name, 400, overrides={"game.episode_s": 1})
        assert envs.arena.rows == 400 // threads
        envs.reset(seed=4)
        return [envs.step(each) for each in np.random.default_rng(0).integers(9, size=(30, 400))]

    np.testing.assert_equal(play(3), play(1))


def test_some_copies_are_reset_and_seeded_as_in_gymnasiums_own_vector_environment():
    sets = {"game.episode_s": 0.4}
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: playglass.make("spaceprox", overrides=sets)] * 3
    )

    def play(envs):
        seen = [envs.reset(seed=[1, 2, 3])[0]]
        for steps, mask in ((2, [1, 0, 0]), (3, [0, 1, 0])):  # the second time, two have just ended
            seen += [envs.step(np.array([1, 2, 3]))[:4] for _ in range(steps)]
            seen.append(envs.reset(seed=7, options={"reset_mask": np.array(mask, bool)})[0])
        seen.append(envs.step(np.array([1, 2, 3]))[0][:2])
        return [*seen, envs.reset(seed=[1, None, 3])[0][::2]]

    ours = playglass.make_vec("spaceprox", 3, overrides=sets)
    np.testing.assert_equal(play(ours), play(theirs))
    with pytest.raises(ValueError, match="3 booleans"):
        ours.reset(options={"reset_mask": [0, 2]})
