"""Proximal policy optimisation with a clipped objective and a KL stop.

docs/learners.md derives the loss, and the gradient that `clipped_loss` writes.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array, clamp, kernel
from playglass.learn.adam import Adam, decayed
from playglass.learn.choice import choose
from playglass.learn.contract import Elapsed, Learner, Model, Outcome, Setup
from playglass.learn.encoder import shifted
from playglass.learn.layers import Backward, Chain, Fork, Layer, Linear, hidden_layers, orthogonal
from playglass.learn.network import Network
from playglass.learn.rollout import Rollout, advantages, transitions_in
from playglass.machine import MOST_THREADS, side_by_side, stretch
from playglass.profile.training import Ppo, PpoNetwork

KL_STOP = 1.5
"""A cycle stops at the first minibatch whose KL exceeds this many times the target."""

_IMITATION_PASSES, _IMITATION_BATCH, _MOST_IMITATIONS, _SMOOTHING = 100, 128, 4000, 0.1
_LANE_SAMPLES = 1024  # a minibatch is split between threads in parts of at least this many


class Log(NamedTuple):
    """Means over one pass through a rollout, including a minibatch that stopped it."""

    policy_loss: float
    value_loss: float
    entropy_loss: float
    total_loss: float
    kl: float
    clip_fraction: float
    learning_rate: float
    optimizer_steps: int
    kl_stop: bool


class Samples(NamedTuple):
    """Transitions, one to a row."""

    actions: Array
    log_probs: Array
    """Under the policy that acted."""
    advantages: Array
    returns: Array


class ActorCritic(Network, Model):
    """Its outputs are each group's logits, and then the value."""

    def _layers(self, inputs: int, layout: Any, rng: np.random.Generator) -> list[Layer]:
        shape, sizes = PpoNetwork.model_validate(layout), self.spaces.action_sizes
        self.edges = np.cumsum([0, *sizes])
        """Where each group's logits begin."""
        trunk = inputs, *shape.shared
        layers = hidden_layers(trunk, shape.activation, shape.layer_norm, rng)
        actor, critic = (trunk[-1], *shape.actor), (trunk[-1], *shape.critic)
        last = orthogonal(actor[-1], sum(sizes), 0.01, rng), orthogonal(critic[-1], 1, 1.0, rng)
        if not (shape.actor or shape.critic):
            return [*layers, Linear(np.concatenate(last))]
        heads = (
            Chain(*hidden_layers(widths, shape.activation, False, rng), Linear(weight))
            for widths, weight in zip((actor, critic), last, strict=True)
        )
        return [*layers, Fork(*heads)]

    def log_probs_and_value(self, observations: Array) -> tuple[Array, Backward]:
        """As `forward`, but with log-probabilities in place of the logits."""
        outputs, backward = self.forward(observations)
        _log_softmax(outputs, self.edges)
        return outputs, backward

    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        outputs = self.log_probs_and_value(observations)[0]
        return [outputs[:, a:b] for a, b in pairwise(self.edges.tolist())], outputs[:, -1]


class Sampler:
    """Explores by drawing from the policy."""

    def __init__(self, network: ActorCritic) -> None:
        self._network, self.state = network, dict[str, Array]()

    def act(
        self, observations: Array, live: Array, elapsed: Elapsed, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        groups, values = self._network.assess(observations)
        return *choose(groups, rng), values


class PpoLearner(Learner):
    name = "ppo"
    sections = ("ppo", "network")
    model_class = ActorCritic
    log_columns = Log._fields
    value_name = "V"
    off_policy = False
    replays = False

    def __init__(self, network: ActorCritic, setup: Setup) -> None:
        self._network, self._pick = network, setup.pick
        self._settings = settings = setup.settings(Ppo)
        network.use_device(setup.device)
        self._adam = Adam(network, settings.max_grad_norm)
        # By the settings and not by the cores, so that the result is the same on any number.
        lanes = min(MOST_THREADS, setup.pick(settings.minibatch) // _LANE_SAMPLES)
        self._lanes = [network, *(network.lane(setup.device) for _ in range(lanes - 1))]

    @staticmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        return setup.settings(PpoNetwork).model_dump(mode="json")

    @staticmethod
    def cycle_steps(setup: Setup) -> int:
        return transitions_in(setup.pick(setup.settings(Ppo).rollout_steps), setup.rows)

    @staticmethod
    def explorer(network: ActorCritic, setup: Setup) -> Sampler:
        return Sampler(network)

    @staticmethod
    def head_start_settings(setup: Setup, layout: Any | None) -> dict[str, Any]:
        return {"network": layout} if layout else {}

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings = self._settings
        rate = decayed(self._pick(settings.learning_rate), settings.halving_steps, steps_before)
        (seen, samples), valid, logs = self._samples(rollout), np.flatnonzero(rollout.valid), []
        for _ in range(self._pick(settings.epochs)):
            order = valid[rng.permutation(len(valid))]
            logs.append(self._epoch(seen, samples, order, rate, rng))
            if logs[-1].kl_stop:
                break
        # If the acting policy was old, the KL stop may have come before the first step.
        return Outcome(logs, len(valid) if logs[0].optimizer_steps else 0)

    def imitate(self, demonstrations: Rollout, rng: np.random.Generator) -> None:
        """Make the player's actions likely, and fit the values to the returns that followed."""
        (seen, samples), valid = self._samples(demonstrations), np.flatnonzero(demonstrations.valid)
        sizes, rows = self._network.spaces.action_sizes, np.arange(_IMITATION_BATCH)[:, None]
        updates = _IMITATION_PASSES * len(valid) // _IMITATION_BATCH + 1
        for _ in range(min(_MOST_IMITATIONS, updates)):
            chosen = rng.choice(valid, _IMITATION_BATCH)
            outputs, backward = self._network.log_probs_and_value(shifted(seen[chosen], rng))
            grad = np.empty_like(outputs)  # of a smoothed cross-entropy, and a squared error
            grad[:, :-1] = np.exp(outputs[:, :-1]) - _SMOOTHING / np.repeat(sizes, sizes)
            grad[rows, self._network.edges[:-1] + samples.actions[chosen]] -= 1 - _SMOOTHING
            grad[:, -1] = 2 * self._settings.value * (outputs[:, -1] - samples.returns[chosen])
            backward(grad / _IMITATION_BATCH, False)
            self._adam.descend(self._pick(self._settings.learning_rate))

    def state(self) -> dict[str, Array]:
        return self._adam.state

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)

    def _samples(self, rollout: Rollout) -> tuple[Array, Samples]:
        last_values = self._network.assess(rollout.observations[-1])[1]
        gains = advantages(rollout, last_values, self._settings.gamma, self._settings.gae_lambda)
        columns = rollout.actions, rollout.log_probs, gains, gains + rollout.values
        seen, *rest = (
            each.reshape(-1, *each.shape[2:]) for each in (rollout.observations, *columns)
        )
        return seen, Samples(*rest)

    def _epoch(
        self, seen: Array, samples: Samples, order: Array, rate: float, rng: np.random.Generator
    ) -> Log:
        batches = math.ceil(len(order) / self._pick(self._settings.minibatch))
        figures, steps, stopped = [], 0, False
        for chosen in np.array_split(order, batches):
            figures.append(self._find_gradient(seen, samples, chosen, rng))
            if stopped := bool(figures[-1][4] > KL_STOP * self._settings.target_kl):
                break
            self._adam.descend(rate)
            steps += 1
        return Log._make([*np.mean(figures, axis=0).tolist(), rate, steps, stopped])

    def _find_gradient(
        self, seen: Array, samples: Samples, chosen: Array, rng: np.random.Generator
    ) -> Array:
        """Leave a minibatch's gradient in the network. Returns the first six figures of a Log."""
        settings, lanes = self._settings, self._lanes
        observations = shifted(seen.take(chosen, axis=0), rng)
        weights = settings.clip, settings.value, settings.entropy, 1 / len(chosen)
        standard = _mean_and_spread(samples.advantages, chosen)

        def work(lane: int) -> tuple[float, ...]:
            part = stretch(lane, len(lanes), len(chosen))
            outputs, backward = lanes[lane].log_probs_and_value(observations[part])
            grad, edges = np.exp(outputs), self._network.edges
            figures = clipped_loss(outputs, edges, samples, chosen[part], standard, weights, grad)
            backward(grad, False)
            return figures

        figures = side_by_side(work, len(lanes))
        for lane in lanes[1:]:
            self._network.gradient += lane.gradient
        return np.sum(figures, axis=0)


@kernel
def clipped_loss(
    outputs: Array,
    edges: Array,
    samples: Samples,
    chosen: Array,
    standard: tuple[float, float],
    weights: tuple[float, float, float, float],
    grad: Array,
) -> tuple[float, float, float, float, float, float]:
    """Return what the `chosen` samples add to the first six figures of a Log.

    grad comes with the probabilities, and leaves with the gradient for the logits and the value.
    """
    (mean, spread), (clip, value_weight, entropy_weight, share) = standard, weights
    policy_loss = value_loss = entropy_loss = kl = clip_fraction = 0.0
    for n, i in enumerate(chosen):
        log_ratio = -float(samples.log_probs[i])
        for g in range(len(edges) - 1):
            log_ratio += outputs[n, edges[g] + samples.actions[i, g]]
        ratio, advantage = math.exp(log_ratio), (samples.advantages[i] - mean) / spread
        clipped = clamp(ratio, 1 - clip, 1 + clip)
        pull = ratio * advantage if ratio * advantage <= clipped * advantage else 0.0
        for g in range(len(edges) - 1):
            entropy = 0.0
            for a in range(edges[g], edges[g + 1]):
                entropy -= grad[n, a] * outputs[n, a]
            for a in range(edges[g], edges[g + 1]):
                grad[n, a] *= share * (pull + entropy_weight * (outputs[n, a] + entropy))
            grad[n, edges[g] + samples.actions[i, g]] -= share * pull
            entropy_loss -= share * entropy
        error = outputs[n, -1] - samples.returns[i]
        grad[n, -1] = share * value_weight * 2 * error
        policy_loss -= share * min(ratio * advantage, clipped * advantage)
        value_loss += share * error**2
        kl += share * (ratio - 1 - log_ratio)
        clip_fraction += share * (ratio != clipped)
    total_loss = policy_loss + value_weight * value_loss + entropy_weight * entropy_loss
    return policy_loss, value_loss, entropy_loss, total_loss, kl, clip_fraction


@kernel
def _mean_and_spread(values: Array, chosen: Array) -> tuple[float, float]:
    if len(chosen) == 1:
        return 0.0, 1.0
    mean = squares = 0.0
    for i in chosen:
        mean += values[i] / len(chosen)
    for i in chosen:
        squares += (values[i] - mean) ** 2
    return mean, math.sqrt(squares / (len(chosen) - 1)) + 1e-8


@kernel
def _log_softmax(outputs: Array, edges: Array) -> None:
    for logits in outputs:
        for g in range(len(edges) - 1):
            most, total = logits[edges[g]], np.float32(0)
            for a in range(edges[g], edges[g + 1]):
                most = max(most, logits[a])
            for a in range(edges[g], edges[g + 1]):
                total += math.exp(logits[a] - most)
            most += math.log(total)
            for a in range(edges[g], edges[g + 1]):
                logits[a] -= most
