import numpy as np
import pytest
from scipy.special import huber

import playglass
from playglass.learn.contract import Spaces
from playglass.learn.dqn import DqnLearner, DuelingNetwork
from playglass.learn.encoder import SHIFT_PX, shifted
from playglass.learn.replay import Replay, Transitions, bytes_per_step
from playglass.learn.rollout import Rollout, RolloutBuffer
from playglass.policy.blueprint import setup_of


def part(rollout, start, stop):
    return Rollout(
        rollout.observations[start : stop + 1], *(each[start:stop] for each in rollout[1:])
    )


@pytest.mark.parametrize("kept", [100, 7, 2])
def test_n_step_returns_match_a_walk_across_rollouts_and_round_the_ring(kept):
    rng, (steps, rows) = np.random.default_rng(0), (12, 20)
    valid, rewards = rng.random((steps, rows)) < 0.8, rng.normal(size=(steps, rows))
    terminated = valid & ~np.roll(valid, -1, axis=0) & (rng.random((steps, rows)) < 0.5)
    seen = np.indices((steps + 1, rows)).transpose(1, 2, 0)
    whole = Rollout(seen, seen[:-1, :, :1], rewards, rewards, rewards, terminated, valid)
    replay = Replay(kept * rows, Spaces(2, (steps,)), rows)
    for start, stop in ((0, 5), (5, 6), (6, 12)):
        replay.add(part(whole, start, stop))
    found = replay.sample(4000, 0.9, 3, rng)
    assert {tuple(each) for each in found.observations} == {
        (t, n) for t, n in np.argwhere(valid) if t > steps - kept
    }
    for (t, n), action, total, discount, following in zip(
        found.observations.astype(int), *found[1:], strict=True
    ):
        end = t
        while end < min(steps, t + 3) and valid[end, n]:
            end += 1
        assert total == pytest.approx(
            sum(0.9 ** (k - t) * rewards[k, n] for k in range(t, end)), abs=1e-5
        )
        assert discount == pytest.approx(0 if terminated[end - 1, n] else 0.9 ** (end - t))
        assert (action, following.tolist()) == (t, [end, n])


def test_a_rollout_from_a_new_game_is_not_joined_to_the_last():
    replay, ones = Replay(50, Spaces(1, (2,)), 1), np.ones((1, 1), bool)
    for first in (1, 5):
        replay.add(
            Rollout(
                np.array([[[first]], [[first + 1]]]),
                np.zeros((1, 1, 1), int),
                0,
                0,
                ones,
                ~ones,
                ones,
            )
        )
    found = replay.sample(50, 1, 3, np.random.default_rng(0))
    assert set(zip(found.observations[:, 0], found.following[:, 0], strict=True)) == {
        (1, 2),
        (5, 6),
    }


def test_frames_are_stored_once_and_stacked_again_as_the_pilot_stacked_them():
    sets = {"picture": {"size": [32, 24], "grey": False}, "game.episode_s": 0.5}
    with playglass.make("spaceprox", overrides=sets) as env:
        arena, rng = env.arena, np.random.default_rng(0)
        step = arena.reset([0])
        buffer = RolloutBuffer(0, step.observation)
        for action in rng.integers(1, 9, size=(30, 1, 1)):
            arena.step(action)
            buffer.add(
                action,
                step.reward,
                step.reward,
                step.reward,
                step.terminated,
                step.valid,
                step.observation,
            )
    rollout, spaces = buffer.take(), arena.pilot.spaces
    replay = Replay(100, spaces, 1)
    replay.add(rollout)
    played = {each["picture"].tobytes() for each in rollout.observations[:, 0]}
    drawn = replay.sample(500, 0.9, 1, rng)
    assert {each["picture"].tobytes() for each in np.concatenate(drawn[::4])} == played
    assert bytes_per_step(spaces) < 32 * 24 * 3 + 100


def test_the_model_picks_the_next_action_and_the_target_network_rates_it():
    profile, rng = playglass.load_profile("lavaduel"), np.random.default_rng(0)
    model, target = (DuelingNetwork(Spaces(3, (4,)), profile.dqn, seed) for seed in (0, 1))
    for network in (model, target):
        network.arrays["4.weight"] *= 200
    learner = DqnLearner(model, setup_of(profile, rows=1))
    learner.set_state(learner.state() | {"target": target.flat})
    before, after = rng.normal(size=(2, 50, 3)).astype(np.float32)
    actions, (returns, discounts) = rng.integers(4, size=50), rng.random((2, 50), np.float32)
    picked = model.q_values(after).argmax(axis=1)
    assert (picked != target.q_values(after).argmax(axis=1)).any()
    errors = (
        model.q_values(before)[range(50), actions]
        - returns
        - discounts * target.q_values(after)[range(50), picked]
    )
    loss, _ = learner.loss(Transitions(before, actions, returns, discounts, after), 0, 0, rng)
    assert loss == pytest.approx(huber(1, errors).mean(), rel=1e-5)


def test_a_random_shift_moves_all_frames_of_a_stack_alike_and_a_little():
    seen = Spaces(0, (2,), (2, 1, 16, 16)).blank(300)
    seen["picture"][:, :, 8, 8] = 255
    moved = shifted(seen, np.random.default_rng(0))["picture"]
    places = np.argwhere(moved).reshape(300, 2, 4)[..., 2:] - 8
    assert (places[:, 0] == places[:, 1]).all()
    assert set(places.ravel()) == set(range(-SHIFT_PX, SHIFT_PX + 1))
