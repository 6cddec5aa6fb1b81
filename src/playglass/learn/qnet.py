"""The reference learner of Lava duel: online Q-learning with a small network and no framework.

As in the reference, there is no replay and no target network, greedy steps cause no update, and
the end of a game does not stop bootstrapping.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array, kernel
from playglass.learn import backprop
from playglass.learn.contract import Elapsed, Learner, Outcome, Setup, Spaces
from playglass.learn.greedy import EpsilonGreedy, QModel, joint, joint_count
from playglass.learn.rollout import Rollout
from playglass.profile.training import Qnet


class Log(NamedTuple):
    cost: float
    """The mean of ½(Q − target)² before each update."""
    updates: int


class TanhNetwork(QModel):
    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        self.spaces, settings = spaces, Qnet.model_validate(layout)
        self.sizes = np.array([spaces.observation_size, *settings.hidden, joint_count(spaces)])
        self.layers = np.zeros(
            (len(self.sizes) - 1, self.sizes[1:].max(), self.sizes[:-1].max() + 1)
        )
        self.activations = np.zeros((len(self.sizes), self.sizes.max()))
        self.arrays = {}
        for index, (inputs, outputs) in enumerate(pairwise(self.sizes)):
            self.arrays[f"{index}.weight"] = self.layers[index, :outputs, :inputs]
            self.arrays[f"{index}.bias"] = self.layers[index, :outputs, -1]
        rng = np.random.default_rng(seed if settings.init_seed is None else settings.init_seed)
        for array in self.arrays.values():
            array[...] = rng.uniform(-settings.init_range, settings.init_range, array.shape)

    def q_values(self, observations: Array) -> Array:
        values = np.empty((len(observations), self.sizes[-1]))
        backprop.forward_all(self.layers, self.sizes, observations, self.activations, values)
        return values


class OnlineLearner(Learner):
    name = "qnet"
    sections = ("qnet",)
    model_class = TanhNetwork
    log_columns = Log._fields
    value_name = "Mean Q"
    off_policy = True
    replays = False

    def __init__(self, model: TanhNetwork, setup: Setup) -> None:
        self._model, self._settings = model, setup.settings(Qnet)

    @staticmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        return setup.settings(Qnet).model_dump(mode="json")

    @staticmethod
    def cycle_steps(setup: Setup) -> int:
        return setup.pick(setup.settings(Qnet).cycle_steps)

    @staticmethod
    def explorer(model: TanhNetwork, setup: Setup) -> EpsilonGreedy:
        settings = setup.settings(Qnet)

        def epsilon(elapsed: Elapsed) -> float:
            return 1 - settings.greedy[elapsed.share >= settings.switch_share]

        return EpsilonGreedy(model, setup.rows, epsilon, settings.hold_steps)

    @staticmethod
    def head_start_settings(setup: Setup, layout: Any | None) -> dict[str, Any]:
        return {"qnet.hidden": layout["hidden"]} if layout else {}

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        model, settings = self._model, self._settings
        used = rollout.valid & (rollout.log_probs < 0)
        if not (count := int(used.sum())):
            return Outcome([], 0)
        n, t = used.T.nonzero()  # copy by copy, so that updates follow the order of play
        cost = learn_online(
            model.layers,
            model.sizes,
            (model.activations, np.zeros_like(model.layers)),
            (rollout.observations[t, n], joint(rollout.actions[t, n], model.spaces)),
            (rollout.rewards[t, n] * settings.reward_scale, rollout.observations[t + 1, n]),
            np.array(settings.step_sizes),
            settings.gamma,
            settings.minibatch,
        )
        return Outcome([Log(cost, -(-count // settings.minibatch))], count)


@kernel
def learn_online(
    layers: Array,
    sizes: Array,
    scratch: tuple[Array, Array],
    before: tuple[Array, Array],
    after: tuple[Array, Array],
    step_sizes: Array,
    gamma: float,
    minibatch: int,
) -> float:
    """Learn from (observations, actions) and (rewards, next ones). Returns the mean cost."""
    (activations, gradients), (observations, actions), (rewards, following) = scratch, before, after
    cost, gathered = 0.0, 0
    for n in range(len(actions)):
        backprop.forward(layers, sizes, following[n], activations)
        best = -1.0
        for j in range(sizes[-1]):
            best = max(best, activations[-1, j])
        backprop.forward(layers, sizes, observations[n], activations)
        target = rewards[n] + gamma * best
        cost += backprop.backward(layers, sizes, activations, actions[n], target, gradients)
        gathered += 1
        if gathered == minibatch or n == len(actions) - 1:
            backprop.descend(layers, sizes, gradients, step_sizes, gathered)
            gathered = 0
    return cost / len(actions)
