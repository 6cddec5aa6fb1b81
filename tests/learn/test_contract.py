"""Every learner solves toy tasks whose answers are known."""

import numpy as np
import pytest

from playglass import load_profile
from playglass.found import whole_numbers
from playglass.learn.choice import choose
from playglass.learn.contract import Elapsed, Spaces
from playglass.learn.registry import LEARNERS
from playglass.learn.rollout import Rollout, RolloutBuffer
from playglass.policy.blueprint import setup_of
from playglass.profile.acting import Action

ROWS, REWARD = 64, 0.4
SETTINGS = {
    "network.shared": [16],
    "ppo": {"gamma": 0.5, "learning_rate": 0.02, "epochs": 4, "entropy": 0, "minibatch": 256, "target_kl": 1},
    "dqn": {"gamma": 0.5, "hidden": [16], "learning_rate": 0.01, "batch": 128, "explore_steps": 125, "averaged_updates": 10, "cycle_updates": 6, "target_rate": 0.1},
    "setq": {"anneal_steps": 0, "gamma": 0.5, "table_bits": 8, "width": 16, "hidden": [16], "learning_rate": 0.005, "batch": 64, "cycle_updates": 8, "averaged_updates": 5, "first_epsilon": 0.2, "final_epsilon": 0.05},
    "qnet": {"hidden": [8], "step_sizes": [0.1, 0.1], "hold_steps": 1},
    "qtable": {"form": "toy", "forms": {"toy": {"axes": [{"feature": "unit", "edges": [0.5]}]}}},
}  # fmt: skip


def learn_toy(name, ends_by, action_sizes=(2,)):
    """Pay for taking, in every group, the action that the observation names. A life is one step."""
    profile, algorithm = load_profile("lavaduel-classic", SETTINGS), LEARNERS[name]
    setup = setup_of(profile)._replace(actions=[[Action()] * size for size in action_sizes])
    layout = algorithm.layout(setup, {"unit": range(2)})
    model = algorithm.model_class(Spaces(2, action_sizes), layout)
    explorer, learner = (
        algorithm.explorer(model, setup_of(profile, rows=ROWS)),
        algorithm(model, setup_of(profile, rows=ROWS)),
    )
    rng, live, states = np.random.default_rng(0), np.ones(ROWS, bool), np.eye(2, dtype=np.float32)
    buffer = RolloutBuffer(4 * ROWS, seen := states[rng.integers(2, size=ROWS)])
    for steps in range(0, 50 * 4 * ROWS, 4 * ROWS):
        while not buffer.full:
            acted = explorer.act(seen, live, Elapsed(steps, 0), rng)
            rewards = REWARD * (acted[0] == seen[:, 1:]).all(axis=1).astype(np.float32)
            seen = states[rng.integers(2, size=ROWS)]
            buffer.add(*acted, rewards, live & (ends_by == "death"), live, seen)
            live = ~live
        outcome = learner.update(buffer.take(), steps, rng)
        assert 0 < outcome.optimized <= 4 * ROWS
        assert outcome.logs[0]._fields == algorithm.log_columns
    twin = algorithm.model_class(model.spaces, layout, seed=9)
    twin.set_weights(model.weights())
    log_probs, values = twin.assess(states)
    if name == "setq":
        rated = twin.rate(whole_numbers(states), np.arange(2), (0,))
        values = rated[:, 0] + rated[:, 1:].max(axis=1)
    elif name != "ppo":
        values = twin.q_values(states).max(axis=1)
    return choose(log_probs, None)[0].tolist(), values


@pytest.mark.parametrize("ends_by", ["death", "time limit"])
@pytest.mark.parametrize("name", LEARNERS)
def test_the_best_action_and_its_value_are_learned(name, ends_by):
    actions, values = learn_toy(name, ends_by)
    bootstraps = ends_by == "time limit" or name == "qnet"  # the reference never stops
    assert actions == [[0], [1]]
    # setq counts a usual reward as 1, or as less if that makes the mean 0.1 a step.
    reward = 0.11 if name == "setq" else REWARD
    assert values == pytest.approx(reward / (1 - 0.5) if bootstraps else reward, abs=0.05)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_product_of_action_groups_is_learned(name):
    assert learn_toy(name, "death", (2, 3))[0] == [[0, 0], [1, 1]]


@pytest.mark.parametrize("name", ["ppo", "dqn"])
def test_the_side_on_which_a_picture_is_bright_is_learned(name):
    profile, algorithm = load_profile("lavaduel-classic", SETTINGS), LEARNERS[name]
    profile = load_profile(profile, {"ppo.learning_rate": 2e-3, "dqn.learning_rate": 2e-3})
    spaces, rng = Spaces(0, (2,), (1, 1, 16, 16)), np.random.default_rng(0)
    model, states = (
        algorithm.model_class(spaces, algorithm.layout(setup_of(profile), {})),
        np.zeros(2, spaces.dtype),
    )
    states["picture"][0, :, :, :6] = states["picture"][1, :, :, 10:] = 255
    learner, yes = algorithm(model, setup_of(profile, rows=ROWS)), np.ones((1, ROWS), bool)
    for _ in range(15):
        sides = rng.integers(2, size=(2, ROWS))
        log_probs, values = model.assess(states[sides[0]])
        actions, chances = choose(
            log_probs if name == "ppo" else [np.full((ROWS, 2), np.log(0.5))], rng
        )
        rewards = (sides[0] == actions.T).astype(np.float32)
        learner.update(
            Rollout(states[sides], actions[None], chances[None], values[None], rewards, yes, yes),
            0,
            rng,
        )
    assert choose(model.assess(states)[0], None)[0].tolist() == [[0], [1]]
