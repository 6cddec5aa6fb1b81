import numpy as np
import pytest
import torch

from playglass import load_profile
from playglass.learn import backprop, qnet
from playglass.learn.contract import Elapsed, Spaces
from playglass.learn.registry import LEARNERS
from playglass.learn.rollout import Rollout
from playglass.policy.blueprint import blueprint, setup_of


def reference_network(**settings):
    profile = load_profile("lavaduel-classic", {"qnet": settings})
    return profile, qnet.TanhNetwork(*blueprint(profile, LEARNERS["qnet"]))


def torch_twin(model):
    weights = {name: torch.tensor(a, requires_grad=True) for name, a in model.weights().items()}

    def q_values(observation):
        x = torch.tensor(observation).double()
        for layer in range(4):
            x = torch.tanh(weights[f"{layer}.weight"] @ x + weights[f"{layer}.bias"])
        return x

    return weights, q_values


def test_the_reference_network_is_26_10_6_6_4_whatever_the_seed():
    profile, model = reference_network()
    assert [model.arrays[f"{i}.weight"].shape for i in range(4)] == [
        (10, 26),
        (6, 10),
        (6, 6),
        (4, 6),
    ]
    assert 0.95 < max(np.abs(a).max() for a in model.arrays.values()) < 1
    np.testing.assert_equal(
        qnet.TanhNetwork(*blueprint(profile, LEARNERS["qnet"]), seed=5).weights(), model.weights()
    )


@pytest.mark.parametrize("action", range(4))
def test_gradients_equal_autograds(action):
    _, model = reference_network()
    observation = np.random.default_rng(action).uniform(-0.3, 0.3, 26)
    weights, q_values = torch_twin(model)
    (cost := (q_values(observation)[action] - 0.3) ** 2 / 2).backward()
    _, gradient = reference_network()
    gradient.layers[:] = 0
    backprop.forward(model.layers, model.sizes, observation, model.activations)
    ours = backprop.backward(
        model.layers, model.sizes, model.activations, action, 0.3, gradient.layers
    )
    assert ours == pytest.approx(cost.item())
    for name, weight in weights.items():
        np.testing.assert_allclose(gradient.arrays[name], weight.grad, atol=1e-12)


@pytest.mark.parametrize("minibatch", [1, 4])
def test_updates_equal_torchs_sgd_with_a_step_size_for_each_layer_and_skip_greedy_steps(minibatch):
    profile, model = reference_network(minibatch=minibatch)
    rng, (weights, q_values) = np.random.default_rng(0), torch_twin(model)
    seen, actions = (
        rng.uniform(-1, 1, (17, 1, 26)).astype(np.float32),
        rng.integers(4, size=(16, 1, 1)),
    )
    rewards, log_probs = (
        rng.uniform(-0.5, 0, (16, 1)).astype(np.float32),
        np.tile([[-1.0], [0.0]], (8, 1)),
    )
    rollout = Rollout(
        seen, actions, log_probs, None, rewards, rng.random((16, 1)) < 0.5, np.ones((16, 1), bool)
    )
    outcome = qnet.OnlineLearner(model, setup_of(profile, rows=1)).update(rollout, 0, rng)

    groups = [{"params": [w], "lr": 10.0 ** (int(name[0]) - 4)} for name, w in weights.items()]
    optimizer = torch.optim.SGD(groups)
    for steps in np.arange(0, 16, 2).reshape(-1, minibatch):
        optimizer.zero_grad()
        for t in steps:
            target = rewards[t, 0].item() + 0.5 * q_values(seen[t + 1, 0]).max().detach()
            ((q_values(seen[t, 0])[actions[t, 0, 0]] - target) ** 2 / 2 / minibatch).backward()
        optimizer.step()
    assert outcome.optimized == 8
    for name, weight in weights.items():
        np.testing.assert_allclose(model.arrays[name], weight.detach(), atol=1e-9)


@pytest.mark.parametrize(
    ("inputs", "function", "samples", "sharpness", "error"),
    [
        (2, lambda x: np.hypot(*x.T) / 1.5, 200_000, 1, 0.02),
        (1, lambda x: np.sin(20 * x[:, 0]), 1_500_000, 10, 0.1),  # six periods need steep units
        (1, lambda x: x[:, 0] / 2, 50_000, 1, 0.01),
    ],
    ids=["length", "sine", "half"],
)
def test_it_fits_the_three_reference_functions(inputs, function, samples, sharpness, error):
    """With γ = 0 and one action, Q-learning is regression. Inputs and outputs are scaled to ±1."""
    model = qnet.TanhNetwork(Spaces(inputs, (1,)), {"hidden": [40], "step_sizes": [0, 0]})
    model.layers[0] *= sharpness
    rng, scratch = np.random.default_rng(0), (model.activations, np.zeros_like(model.layers))
    for step in (0.02, 0.003):
        x = rng.uniform(-1, 1, (samples // 2, inputs)).astype(np.float32)
        before, after = (x, np.zeros(len(x), np.int64)), (function(x), x)
        qnet.learn_online(
            model.layers, model.sizes, scratch, before, after, np.full(2, step), 0.0, 1
        )
    unseen = rng.uniform(-1, 1, (1000, inputs)).astype(np.float32)
    assert np.abs(model.q_values(unseen)[:, 0] - function(unseen)).mean() < error


@pytest.mark.parametrize(("share", "greedy"), [(0.24, 0.2), (0.25, 0.3)])
def test_random_moves_last_five_frames_and_greed_rises_after_a_quarter(share, greedy):
    profile, model = reference_network()
    explorer, rng = (
        qnet.OnlineLearner.explorer(model, setup_of(profile, rows=4000)),
        np.random.default_rng(0),
    )
    seen, live = np.zeros((4000, 26), np.float32), np.ones(4000, bool)
    actions, log_probs, _ = map(
        np.array,
        zip(*(explorer.act(seen, live, Elapsed(0, share), rng) for _ in range(6)), strict=True),
    )
    random = log_probs[0] < 0
    assert random.mean() == pytest.approx(1 - greedy, abs=0.02)
    assert (actions[:5, random] == actions[0, random]).all()
    assert (actions[5, random] != actions[0, random]).mean() > 0.6
    assert (actions[0, ~random] == model.q_values(seen[:1]).argmax()).all()
