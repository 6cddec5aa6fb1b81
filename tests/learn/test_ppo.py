import numpy as np
import pytest
from stable_baselines3.common.logger import Logger

from benchmarks.peers import sb3_ppo
from playglass import load_profile, make
from playglass.learn.choice import choose
from playglass.learn.ppo import ActorCritic, PpoLearner
from playglass.learn.registry import LEARNERS
from playglass.learn.rollout import Rollout, advantages
from playglass.policy.blueprint import blueprint, setup_of

PLAIN = {"actor": [], "critic": [], "layer_norm": False, "activation": "relu"}


class GlobalPermutations:
    """Shuffles as stable-baselines3 does."""

    permutation = staticmethod(np.random.permutation)


def weights_of(policy):
    """List a stable-baselines3 policy's weights in the order of ours."""
    extractor, action, value = policy.mlp_extractor, policy.action_net, policy.value_net
    parts = policy.features_extractor, extractor.policy_net, action, extractor.value_net, value
    found = [p.detach().numpy().copy() for part in parts for p in part.parameters()]
    if len(extractor.policy_net) or len(extractor.value_net):
        return found
    return [*found[:-4], np.concatenate(found[-4::2]), np.concatenate(found[-3::2])]


@pytest.mark.parametrize(
    ("overrides", "stops"),
    [
        ({"ppo.target_kl": 10}, False),
        ({"ppo.target_kl": 0.002}, True),
        ({"ppo.target_kl": 10, "actions.gun": {"hold": [], "fire": ["space"]}}, False),
        ({"ppo.target_kl": 10, "network": {"actor": [], "activation": "tanh"}}, False),
        (
            {
                "network": PLAIN,
                "game.episode_s": 999,
                "ppo": {"rollout_steps": 2048, "minibatch": 2048, "epochs": 2},
            },
            False,
        ),
    ],
)
def test_one_cycle_equals_stable_baselines3s_on_the_same_batch_and_weights(overrides, stops):
    profile = load_profile("spaceprox-classic", overrides)
    env, steps = make(profile), profile.ppo.rollout_steps["sim"]
    model = sb3_ppo(profile, env, "sim", seed=0)
    _, callback = model._setup_learn(steps)
    model.set_logger(Logger(None, []))
    model.collect_rollouts(model.env, callback, model.rollout_buffer, steps)
    buffer = model.rollout_buffer
    rollout = Rollout(
        np.concatenate([buffer.observations, model._last_obs[None]]),
        buffer.actions.astype(np.int64),
        *(array.copy() for array in (buffer.log_probs, buffer.values, buffer.rewards)),
        terminated=np.zeros((steps, 1), bool),
        valid=np.ones((steps, 1), bool),
    )
    network = ActorCritic(*blueprint(profile, LEARNERS["ppo"]))
    for ours, theirs in zip(network.arrays.values(), weights_of(model.policy), strict=True):
        assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(theirs), rel=1e-4)
        ours[...] = theirs
    before = network.flat.copy()

    np.random.seed(1)
    model.train()
    np.random.seed(1)
    logs = (
        PpoLearner(network, setup_of(profile, rows=1)).update(rollout, 0, GlobalPermutations).logs
    )

    assert np.abs(network.flat - before).max() > 4e-4
    for ours, theirs in zip(network.arrays.values(), weights_of(model.policy), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5, rtol=0)
    logged = model.logger.name_to_value
    assert (len(logs), logs[-1].kl_stop) == (logged["train/n_updates"], stops)
    assert logs[-1].kl == pytest.approx(logged["train/approx_kl"], rel=1e-2)
    if not stops:
        names = {"policy_loss": "policy_gradient_loss"}
        for name in ("policy_loss", "value_loss", "entropy_loss", "clip_fraction"):
            mean = np.mean([getattr(log, name) for log in logs])
            assert mean == pytest.approx(logged[f"train/{names.get(name, name)}"], rel=1e-2)


def test_advantages_match_the_forward_sum_across_endings_and_gaps():
    rng, (steps, count), gamma, decay = np.random.default_rng(0), (30, 6), 0.9, 0.8
    values, rewards = rng.normal(size=(steps + 1, count)), rng.normal(size=(steps, count))
    valid = rng.random((steps, count)) < 0.8
    terminated = valid & ~np.roll(valid, -1, axis=0) & (rng.random((steps, count)) < 0.5)
    rollout = Rollout(None, None, None, values[:-1], rewards, terminated, valid)
    actual = advantages(rollout, values[-1], gamma, decay)
    for t, n in np.ndindex(steps, count):
        expected, k = 0, t
        while k < steps and valid[k, n]:
            future = 0 if terminated[k, n] else values[k + 1, n]
            expected += (gamma * decay) ** (k - t) * (rewards[k, n] + gamma * future - values[k, n])
            k += 1
        assert actual[t, n] == pytest.approx(expected, abs=1e-5)


def test_actions_are_drawn_as_often_as_their_probabilities_say():
    log_probs = np.log(np.tile(np.float32([0.1, 0.6, 0.3]), (20_000, 1)))
    actions, joint = choose([log_probs, log_probs], np.random.default_rng(0))
    shares = np.bincount(actions @ [3, 1]).reshape(3, 3) / len(log_probs)
    assert shares == pytest.approx(np.exp(log_probs[0] + log_probs[0, :, None]), abs=0.01)
    assert joint == pytest.approx(log_probs[0][actions].sum(axis=1))
    assert (choose([log_probs], None)[0] == 1).all()
