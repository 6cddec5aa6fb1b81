"""Deep Q-learning: double, dueling, n-step, with LayerNorm, replay and a target network."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array, clamp, kernel
from playglass.learn.adam import Adam, decayed, polyak
from playglass.learn.contract import Learner, Outcome, Setup
from playglass.learn.encoder import shifted
from playglass.learn.greedy import EpsilonGreedy, QModel, joint_count
from playglass.learn.layers import Backward, Layer, Linear, hidden_layers, orthogonal
from playglass.learn.network import Network
from playglass.learn.replay import Replay, Transitions, bytes_per_step
from playglass.learn.rollout import Rollout, transitions_in
from playglass.learn.symmetry import Symmetry
from playglass.machine import require_memory
from playglass.profile.training import Dqn

DEMONSTRATION_SHARE, DEMONSTRATION_PASSES = 0.25, 100
"""Recorded play fills this share of each batch, after this many passes over it alone."""
_MARGIN, _MOST_IMITATIONS, _TRUST_STEPS = 0.2, 4000, 10_000
_HEAD_START_EPSILON = 0.1
_DRAW_BYTES = 2**18  # as many batches as fit in this are drawn at once


class Log(NamedTuple):
    """Means over a cycle's updates."""

    td_loss: float
    mean_q: float
    epsilon: float
    updates: int
    replay_size: int


class Dueling(Layer):
    """From a state's value and each action's advantage, give Q = V + A − mean A."""

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        def backward(grad: Array, wanted: bool) -> Array:
            total = grad.sum(axis=1, keepdims=True)
            return np.concatenate([total, grad - total / grad.shape[1]], axis=1)

        values = np.empty((len(inputs), inputs.shape[1] - 1), np.float32)
        _duel(inputs, values)
        return values, backward


class DuelingNetwork(Network, QModel):
    def _layers(self, inputs: int, layout: Any, rng: np.random.Generator) -> list[Layer]:
        self.symmetry, hidden = Symmetry(self.spaces), Dqn.model_validate(layout).hidden
        head = Linear(orthogonal(hidden[-1], 1 + joint_count(self.spaces), 0.01, rng))
        return [*hidden_layers((inputs, *hidden), "relu", True, rng), head, Dueling()]

    def q_values(self, observations: Array) -> Array:
        """Ask about each mirror image too, and take the mean: their errors partly cancel."""
        return self.symmetry.mean(self.forward(self.symmetry.all_views(observations))[0])


def epsilon(setup: Setup, steps: int) -> float:
    settings = setup.settings(Dqn)
    share = steps / setup.rows / setup.pick(settings.explore_steps)
    return max(settings.final_epsilon, settings.first_epsilon * (1 - share))


class DqnLearner(Learner):
    name = "dqn"
    sections = ("dqn", "symmetries")
    model_class = DuelingNetwork
    log_columns = Log._fields
    value_name = "Mean Q"
    off_policy = True
    replays = True

    def __init__(self, model: DuelingNetwork, setup: Setup) -> None:
        self._settings = settings = setup.settings(Dqn)
        self._setup, self._pick = setup, setup.pick
        fitting = int(settings.replay_mb * 2**20 / bytes_per_step(model.spaces))
        require_memory(settings.replay_mb * 2**20, "The replay", "Lower dqn.replay_mb")
        self._replay = Replay(min(settings.replay_size, fitting), model.spaces, setup.rows)
        self._demonstrations = Replay(fitting, model.spaces, 1)
        self._model = model
        self._online, self._target = (model.twin(setup.device) for _ in range(2))
        self._adam = Adam(self._online, settings.max_grad_norm)

    @staticmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        return setup.settings(Dqn).model_dump(mode="json")

    @staticmethod
    def cycle_steps(setup: Setup) -> int:
        return transitions_in(setup.settings(Dqn).rollout_steps, setup.rows)

    @staticmethod
    def explorer(model: DuelingNetwork, setup: Setup) -> EpsilonGreedy:
        hold_steps = setup.settings(Dqn).hold_steps
        return EpsilonGreedy(model, setup.rows, lambda now: epsilon(setup, now.steps), hold_steps)

    @staticmethod
    def head_start_settings(setup: Setup, layout: Any | None) -> dict[str, Any]:
        changes = {"dqn.hidden": layout["hidden"]} if layout else {}
        if setup.settings(Dqn).first_epsilon == 1:
            changes["dqn.first_epsilon"] = _HEAD_START_EPSILON
        return changes

    def imitate(self, demonstrations: Rollout, rng: np.random.Generator) -> None:
        self._demonstrations.add(demonstrations)
        size = self._settings.batch
        updates = min(
            _MOST_IMITATIONS, DEMONSTRATION_PASSES * len(self._demonstrations) // size + 1
        )
        for batch in self._batches(updates, size, rng):
            self._learn(batch, size, 1.0, self._settings.learning_rate, rng)
        self._model.flat[:] = self._online.flat

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings, count = self._settings, int(rollout.valid.sum())
        self._replay.add(rollout)
        updates = min(
            math.ceil(count * settings.updates_per_step), self._pick(settings.cycle_updates)
        )
        rate = decayed(settings.learning_rate, settings.halving_steps, steps_before)
        recorded = round(DEMONSTRATION_SHARE * settings.batch) if len(self._demonstrations) else 0
        trust = 0.5 ** (steps_before / _TRUST_STEPS)  # so that it can outgrow its teacher
        batches = self._batches(updates if self._replay else 0, recorded, rng)
        figures = [self._learn(batch, recorded, trust, rate, rng) for batch in batches]
        share = -math.expm1(-len(figures) / settings.averaged_updates)
        polyak(self._model.flat, self._online.flat, share)
        now = epsilon(self._setup, steps_before)
        means = np.mean(figures or [(0, 0)], axis=0).tolist()
        return Outcome([Log._make([*means, now, updates, len(self._replay)])], count)

    def loss(
        self, batch: Transitions, recorded: int, trust: float, rng: np.random.Generator
    ) -> tuple[float, float]:
        """Leave the gradient in the online network, and return the Huber loss and the mean Q.

        The first `recorded` transitions are recorded play.
        """
        before, after = shifted(batch.observations, rng), shifted(batch.following, rng)
        picks, ratings = self._online.forward(after)[0], self._target.forward(after)[0]
        values, backward = self._online.forward(before)
        grad = np.zeros_like(values)
        figures = _huber(values, picks, ratings, batch[1:4], grad)
        if recorded:  # the player's action must lead by a margin (Hester and others, 2018)
            rows, theirs, rivals = (
                np.arange(recorded),
                batch.actions[:recorded],
                values[:recorded] + _MARGIN,
            )
            rivals[rows, theirs] -= _MARGIN
            grad[rows, rivals.argmax(axis=1)] += trust / recorded
            grad[rows, theirs] -= trust / recorded
        backward(grad, False)
        return figures

    def state(self) -> dict[str, Array]:
        arrays = (
            self._adam.state
            | self._replay.state("replay")
            | self._demonstrations.state("demonstrations")
        )
        return arrays | {"target": self._target.flat}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)
        self._replay.set_state(arrays, "replay")
        self._demonstrations.set_state(arrays, "demonstrations")
        self._target.flat[:] = arrays["target"]

    def _learn(
        self, batch: Transitions, recorded: int, trust: float, rate: float, rng: np.random.Generator
    ) -> tuple[float, float]:
        figures = self.loss(batch, recorded, trust, rng)
        self._adam.descend(rate)
        polyak(self._target.flat, self._online.flat, self._settings.target_rate)
        return figures

    def _batches(
        self, count: int, recorded: int, rng: np.random.Generator
    ) -> Iterator[Transitions]:
        settings, n_step = self._settings, self._pick(self._settings.n_step)
        at_once = max(1, _DRAW_BYTES // (settings.batch * bytes_per_step(self._model.spaces)))
        sizes = [(self._demonstrations, recorded), (self._replay, settings.batch - recorded)]
        for done in range(0, count, at_once):
            batches, parts = min(at_once, count - done), []
            for replay, size in filter(lambda each: each[1], sizes):
                drawn = replay.sample(batches * size, settings.gamma, n_step, rng)
                self._model.symmetry.augment(drawn)
                parts.append([each.reshape(batches, size, *each.shape[1:]) for each in drawn])
            columns = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
            yield from map(Transitions, *columns)


@kernel
def _duel(inputs: Array, values: Array) -> None:
    for n in range(len(values)):
        base = inputs[n, 0]
        for a in range(values.shape[1]):
            base -= inputs[n, 1 + a] / np.float32(values.shape[1])
        for a in range(values.shape[1]):
            values[n, a] = base + inputs[n, 1 + a]


@kernel
def _huber(
    values: Array, picks: Array, ratings: Array, steps: tuple[Array, ...], grad: Array
) -> tuple[float, float]:
    """The online network picks each next action, and the target network rates it."""
    (actions, returns, discounts), loss, total = steps, 0.0, 0.0
    for n in range(len(values)):
        best = 0
        for a in range(values.shape[1]):
            best = a if picks[n, a] > picks[n, best] else best
            total += values[n, a]
        error = values[n, actions[n]] - returns[n] - discounts[n] * ratings[n, best]
        slope = clamp(error, -1.0, 1.0)
        grad[n, actions[n]] = slope / len(values)
        loss += slope * (error - slope / 2)
    return loss / len(values), total / values.size
