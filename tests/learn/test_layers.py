"""Our backward passes against torch's autograd, on the same weights."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from playglass import load_profile
from playglass.learn.contract import Spaces
from playglass.learn.dqn import DqnLearner, DuelingNetwork
from playglass.learn.replay import Transitions
from playglass.policy.blueprint import setup_of


def q_by_torch(weights, seen):
    def dense(x):
        x = functional.linear(x, next(weights), next(weights))
        return functional.layer_norm(x, x.shape[1:], next(weights), next(weights))

    if seen.dtype.names:
        x = torch.tensor(seen["picture"].copy()) / 255
        for stride, padding in ((3, 2), (2, 1), (2, 1)):
            x = functional.conv2d(x, next(weights), next(weights), stride, padding).relu()
        x = torch.cat([torch.tensor(seen["vector"].copy()), dense(x.flatten(1)).tanh()], dim=1)
    else:
        x = torch.tensor(seen)
    x = functional.linear(dense(dense(x).relu()).relu(), next(weights), next(weights))
    return x[:, :1] + x[:, 1:] - x[:, 1:].mean(dim=1, keepdim=True)


@pytest.mark.parametrize("picture", [None, (2, 1, 24, 32)])
@pytest.mark.parametrize("demonstrations", [0, 10])
def test_the_gradient_of_dqns_loss_is_what_autograd_finds(picture, demonstrations):
    profile, rng = load_profile("lavaduel", {"train.device": "cpu"}), np.random.default_rng(0)
    model = DuelingNetwork(Spaces(5, (4,), picture), profile.dqn)
    model.flat += rng.normal(scale=0.05, size=len(model.flat)).astype(np.float32)
    seen, vectors = model.spaces.blank(40), rng.normal(size=(40, 5))
    if picture:  # of one shade each, so that the random shift changes nothing
        seen["vector"], seen["picture"] = vectors, rng.integers(256, size=(40, 2, 1, 1))
    else:
        seen[:] = vectors
    actions, returns = rng.integers(4, size=40), rng.normal(size=40).astype(np.float32)
    learner = DqnLearner(model, setup_of(profile, rows=1))
    learner.loss(Transitions(seen, actions, returns, 0 * returns, seen), demonstrations, 0.5, rng)

    weights = [torch.tensor(each, requires_grad=True) for each in model.arrays.values()]
    values = q_by_torch(iter(weights), seen)
    taken = values[range(40), actions]
    rivals = (values + 0.2 * (torch.arange(4) != torch.tensor(actions)[:, None])).amax(dim=1)
    loss = functional.smooth_l1_loss(taken, torch.tensor(returns))
    loss = loss + 0.5 * (rivals - taken)[:demonstrations].sum() / max(1, demonstrations)
    expected = torch.cat([each.flatten() for each in torch.autograd.grad(loss, weights)])
    np.testing.assert_allclose(learner._online.gradient, expected, atol=1e-5, rtol=1e-3)
