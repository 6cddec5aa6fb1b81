"""Proximal policy optimisation with a clipped objective and a KL stop."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from playglass.compiled import Array
from playglass.learn.choice import choose
from playglass.learn.contract import Learner, Moment, Outcome
from playglass.learn.encoder import Seen, as_seen, shifted
from playglass.learn.network import ActorCritic
from playglass.learn.rollout import Rollout, advantages
from playglass.learn.torch_parts import Adam, decayed
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile

KL_STOP = 1.5
"""A cycle stops at the first minibatch whose KL exceeds this many times the target."""
_IMITATION_PASSES, _IMITATION_BATCH, _MOST_IMITATIONS = 100, 128, 4000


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


class Minibatch(NamedTuple):
    seen: Seen
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


class Sampler:
    """Explores by drawing from the policy."""

    def __init__(self, network: ActorCritic) -> None:
        self._network, self.state = network, dict[str, Array]()

    def act(
        self, observations: Array, live: Array, moment: Moment, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        groups, values = self._network.assess(observations)
        return *choose(groups, rng), values


def explorer(network: ActorCritic, profile: Profile, source: SourceName, rows: int) -> Sampler:
    return Sampler(network)


class PpoLearner(Learner):
    def __init__(
        self, network: ActorCritic, profile: Profile, source: SourceName, rows: int
    ) -> None:
        self._network, self._settings, self._source = network, profile.ppo, source
        self._adam = Adam(network, profile.ppo.max_grad_norm, profile.train.device)

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings = self._settings
        rate = decayed(settings.learning_rate[self._source], settings.halving_steps, steps_before)
        samples, logs = self._samples(rollout), []
        for _ in range(settings.epochs[self._source]):
            logs.append(self._epoch(samples, rate, rng))
            if logs[-1].kl_stop:
                break
        self._adam.publish()
        # If the acting policy was old, the KL stop may have come before the first step.
        return Outcome(logs, len(samples.returns) if logs[0].optimizer_steps else 0)

    def imitate(self, shown: Rollout, rng: np.random.Generator) -> None:
        """Make the player's actions likely, and fit the values to the returns that followed."""
        samples = self._samples(shown)
        count, rate = len(samples.returns), self._settings.learning_rate[self._source]
        for _ in range(min(_MOST_IMITATIONS, _IMITATION_PASSES * count // _IMITATION_BATCH + 1)):
            chosen = self._adam.tensor(rng.integers(count, size=_IMITATION_BATCH))
            groups, values = self._adam.network(shifted(samples.seen.take(chosen), rng))
            loss = self._settings.value * (values - samples.returns[chosen]).square().mean()
            for odds, taken in zip(groups, samples.actions[chosen].T, strict=True):
                loss = loss + torch.nn.functional.cross_entropy(odds, taken, label_smoothing=0.1)
            self._adam.descend(loss, rate)
        self._adam.publish()

    def state(self) -> dict[str, Array]:
        return self._adam.state()

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)

    def _samples(self, rollout: Rollout) -> Minibatch:
        last_values = self._network.assess(rollout.observations[-1])[1]
        gains = advantages(rollout, last_values, self._settings.gamma, self._settings.gae_lambda)
        columns = rollout.actions, rollout.log_probabilities, gains, gains + rollout.values
        seen = as_seen(rollout.observations[:-1][rollout.valid], self._adam.device)
        return Minibatch(seen, *(self._adam.tensor(column[rollout.valid]) for column in columns))

    def _epoch(self, samples: Minibatch, rate: float, rng: np.random.Generator) -> Log:
        count = len(samples.returns)
        order = self._adam.tensor(rng.permutation(count))
        figures, steps, stopped = [], 0, False
        for chosen in order.tensor_split(math.ceil(count / self._settings.minibatch[self._source])):
            seen = shifted(samples.seen.take(chosen), rng)
            rest = (column.index_select(0, chosen) for column in samples[1:])
            loss, measured = self._loss(Minibatch(seen, *rest))
            figures.append(measured)
            stopped = measured[4] > KL_STOP * self._settings.target_kl
            if stopped:
                break
            self._adam.descend(loss, rate)
            steps += 1
        return Log._make([*np.mean(figures, axis=0).tolist(), rate, steps, stopped])

    def _loss(self, batch: Minibatch) -> tuple[Tensor, list[float]]:
        """Return the loss, and the first six figures of a Log."""
        settings = self._settings
        groups, values = self._adam.network(batch.seen)
        log_ratio, entropy_loss = -batch.log_probabilities, values.new_zeros(())
        for g, log_probabilities in enumerate(groups):
            log_ratio = log_ratio + log_probabilities.gather(1, batch.actions[:, g, None])[:, 0]
            entropy_loss = entropy_loss + (log_probabilities.exp() * log_probabilities).sum() / len(
                values
            )
        gains, ratio = batch.advantages, log_ratio.exp()
        if len(gains) > 1:
            gains = (gains - gains.mean()) / (gains.std() + 1e-8)
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        policy_loss = -torch.min(gains * ratio, gains * clipped).mean()
        value_loss = torch.nn.functional.mse_loss(values, batch.returns)
        loss = policy_loss + settings.value * value_loss + settings.entropy * entropy_loss
        with torch.no_grad():
            kl, clip_fraction = (ratio - 1 - log_ratio).mean(), (ratio != clipped).float().mean()
            figures = torch.stack([policy_loss, value_loss, entropy_loss, loss, kl, clip_fraction])
        return loss, figures.tolist()
