import numpy as np
import pytest
from scipy.special import huber

from playglass import load_profile
from playglass.learn.contract import Spaces
from playglass.learn.dqn import DqnLearner, DuelingNetwork
from playglass.learn.replay import Replay, Transitions, n_step
from playglass.learn.rollout import Rollout


def test_n_step_returns_match_a_walk_from_each_transition():
    rng, (steps, rows) = np.random.default_rng(0), (12, 20)
    valid, rewards = rng.random((steps, rows)) < 0.8, rng.normal(size=(steps, rows))
    terminated = valid & ~np.roll(valid, -1, axis=0) & (rng.random((steps, rows)) < 0.5)
    terminated[-1] = valid[-1] & (rng.random(rows) < 0.5)
    seen = np.indices((steps + 1, rows)).transpose(1, 2, 0)
    found = n_step(
        Rollout(seen, None, None, None, rewards, terminated, valid), seen[:-1, :, 0], 0.9, 3
    )
    assert len(found.actions) == valid.sum()
    for (t, n), action, total, discount, following in zip(*found, strict=True):
        end = t
        while end < min(steps, t + 3) and valid[end, n]:
            end += 1
        assert total == pytest.approx(
            sum(0.9 ** (k - t) * rewards[k, n] for k in range(t, end)), abs=1e-5
        )
        assert discount == pytest.approx(0 if terminated[end - 1, n] else 0.9 ** (end - t))
        assert (action, following.tolist()) == (t, [end, n])


def test_replay_keeps_the_latest():
    replay = Replay(5, 1)
    for numbers in (np.arange(3), np.arange(3, 7)):
        replay.add(Transitions(numbers[:, None], numbers, numbers, numbers, numbers[:, None]))
    drawn = replay.sample(200, np.random.default_rng(0))
    assert set(drawn.actions) == {2, 3, 4, 5, 6}
    assert (drawn.following[:, 0] == drawn.actions).all()


def test_the_model_picks_the_next_action_and_the_target_network_rates_it():
    profile, rng = load_profile("lavaduel"), np.random.default_rng(0)
    model, target = (DuelingNetwork(Spaces(3, (4,)), profile.dqn, seed) for seed in (0, 1))
    for network in (model, target):
        network.arrays["head.weight"] *= 200
    learner = DqnLearner(model, profile, "sim")
    learner.set_state(learner.state() | {f"target.{k}": a for k, a in target.weights().items()})
    before, after = rng.normal(size=(2, 50, 3)).astype(np.float32)
    actions, (returns, discounts) = rng.integers(4, size=50), rng.random((2, 50), np.float32)
    picked = model.q_values(after).argmax(axis=1)
    assert (picked != target.q_values(after).argmax(axis=1)).any()
    errors = (
        model.q_values(before)[range(50), actions]
        - returns
        - discounts * target.q_values(after)[range(50), picked]
    )
    loss, _ = learner.loss(Transitions(before, actions, returns, discounts, after))
    assert loss.item() == pytest.approx(huber(1, errors).mean(), rel=1e-5)
