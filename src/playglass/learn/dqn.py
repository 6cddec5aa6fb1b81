"""Deep Q-learning: double, dueling, n-step, with LayerNorm, replay and a target network."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array, clamp, kernel
from playglass.learn.adam import Adam, decayed, follow
from playglass.learn.contract import Learner, Moment, Outcome
from playglass.learn.eye import shifted
from playglass.learn.greedy import EpsilonGreedy, QModel, joint_count
from playglass.learn.layers import Backward, Layer, Linear, hidden_layers, orthogonal
from playglass.learn.network import Network
from playglass.learn.replay import Replay, Transitions, bytes_per_step
from playglass.learn.rollout import Rollout
from playglass.learn.symmetry import Symmetry
from playglass.machine import require_memory
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile
from playglass.profile.training import Dqn

SHOWN_SHARE, SHOWN_PASSES = 0.25, 100
"""Recorded play fills this share of each batch, after this many passes over it alone."""
_MARGIN, _MOST_IMITATIONS, _TRUST_STEPS = 0.2, 4000, 10_000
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
        def backward(blame: Array, wanted: bool) -> Array:
            total = blame.sum(axis=1, keepdims=True)
            return np.concatenate([total, blame - total / blame.shape[1]], axis=1)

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


def epsilon(settings: Dqn, source: SourceName, steps: int, rows: int) -> float:
    share = steps / rows / settings.explore_steps[source]
    return max(settings.final_epsilon, settings.first_epsilon * (1 - share))


def explorer(
    model: DuelingNetwork, profile: Profile, source: SourceName, rows: int
) -> EpsilonGreedy:
    def at(moment: Moment) -> float:
        return epsilon(profile.dqn, source, moment.steps, rows)

    return EpsilonGreedy(model, rows, at, profile.dqn.hold_steps)


class DqnLearner(Learner):
    def __init__(
        self, model: DuelingNetwork, profile: Profile, source: SourceName, rows: int
    ) -> None:
        self._settings = settings = profile.dqn
        self._rows, self._source = rows, source
        fitting = int(settings.replay_mb * 2**20 / bytes_per_step(model.spaces))
        require_memory(settings.replay_mb * 2**20, "The replay", "Lower dqn.replay_mb")
        self._replay = Replay(min(settings.replay_size, fitting), model.spaces, rows)
        self._shown = Replay(fitting, model.spaces, 1)
        self._model = model
        self._online, self._target = (model.twin(profile.train.device) for _ in range(2))
        self._adam = Adam(self._online, settings.max_grad_norm)

    def imitate(self, shown: Rollout, rng: np.random.Generator) -> None:
        self._shown.add(shown)
        size = self._settings.batch
        updates = min(_MOST_IMITATIONS, SHOWN_PASSES * len(self._shown) // size + 1)
        for batch in self._batches(updates, size, rng):
            self._learn(batch, size, 1.0, self._settings.learning_rate, rng)
        self._model.flat[:] = self._online.flat

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings, count = self._settings, int(rollout.valid.sum())
        self._replay.add(rollout)
        updates = min(
            math.ceil(count * settings.updates_per_step), settings.cycle_updates[self._source]
        )
        rate = decayed(settings.learning_rate, settings.halving_steps, steps_before)
        shown = round(SHOWN_SHARE * settings.batch) if len(self._shown) else 0
        trust = 0.5 ** (steps_before / _TRUST_STEPS)  # so that it can outgrow its teacher
        batches = self._batches(updates if self._replay else 0, shown, rng)
        figures = [self._learn(batch, shown, trust, rate, rng) for batch in batches]
        share = -math.expm1(-len(figures) / settings.averaged_updates)
        follow(self._model.flat, self._online.flat, share)
        now = epsilon(settings, self._source, steps_before, self._rows)
        means = np.mean(figures or [(0, 0)], axis=0).tolist()
        return Outcome([Log._make([*means, now, updates, len(self._replay)])], count)

    def loss(
        self, batch: Transitions, shown: int, trust: float, rng: np.random.Generator
    ) -> tuple[float, float]:
        """Leave the gradient in the online network, and return the Huber loss and the mean Q.

        The first `shown` transitions are recorded play.
        """
        before, after = shifted(batch.observations, rng), shifted(batch.following, rng)
        picks, ratings = self._online.forward(after)[0], self._target.forward(after)[0]
        values, backward = self._online.forward(before)
        blame = np.zeros_like(values)
        figures = _huber(values, picks, ratings, batch[1:4], blame)
        if shown:  # the player's action must lead the others by a margin (Hester and others, 2018)
            rows, theirs, rivals = np.arange(shown), batch.actions[:shown], values[:shown] + _MARGIN
            rivals[rows, theirs] -= _MARGIN
            blame[rows, rivals.argmax(axis=1)] += trust / shown
            blame[rows, theirs] -= trust / shown
        backward(blame, False)
        return figures

    def state(self) -> dict[str, Array]:
        arrays = self._adam.state | self._replay.state("replay") | self._shown.state("shown")
        return arrays | {"target": self._target.flat}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)
        self._replay.set_state(arrays, "replay")
        self._shown.set_state(arrays, "shown")
        self._target.flat[:] = arrays["target"]

    def _learn(
        self, batch: Transitions, shown: int, trust: float, rate: float, rng: np.random.Generator
    ) -> tuple[float, float]:
        figures = self.loss(batch, shown, trust, rng)
        self._adam.descend(rate)
        follow(self._target.flat, self._online.flat, self._settings.target_rate)
        return figures

    def _batches(self, count: int, shown: int, rng: np.random.Generator) -> Iterator[Transitions]:
        settings, n_step = self._settings, self._settings.n_step[self._source]
        at_once = max(1, _DRAW_BYTES // (settings.batch * bytes_per_step(self._model.spaces)))
        sizes = [(self._shown, shown), (self._replay, settings.batch - shown)]
        for done in range(0, count, at_once):
            batches, parts = min(at_once, count - done), []
            for replay, size in filter(lambda each: each[1], sizes):
                drawn = replay.sample(batches * size, settings.gamma, n_step, rng)
                self._model.symmetry.shuffle(drawn)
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
    values: Array, picks: Array, ratings: Array, steps: tuple[Array, ...], blame: Array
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
        blame[n, actions[n]] = slope / len(values)
        loss += slope * (error - slope / 2)
    return loss / len(values), total / values.size
