"""Proximal policy optimisation with a clipped objective and a KL stop."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from playglass.compiled import Array
from playglass.errors import TrainingError
from playglass.learn.network import ActorCritic
from playglass.learn.rollout import Rollout, advantages
from playglass.profile.fields import SourceName
from playglass.profile.training import Ppo

KL_STOP = 1.5
"""A cycle stops at the first minibatch whose KL exceeds this many times the target."""


class EpochLog(NamedTuple):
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
    observations: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


class PpoLearner:
    def __init__(
        self, network: ActorCritic, settings: Ppo, source: SourceName, rng: np.random.Generator
    ) -> None:
        self.network, self.rng = network, rng
        self._settings, self._source = settings, source
        self._parameters = list(network.parameters())
        self._optimizer = torch.optim.Adam(self._parameters, eps=1e-5, fused=True)

    def update(self, rollout: Rollout, steps_before: int) -> list[EpochLog]:
        """Run one cycle on a rollout, after steps_before transitions have been learned from."""
        settings = self._settings
        # Tied to steps, not to the budget, so that a resumed run equals an unbroken one.
        rate = settings.learning_rate[self._source]
        rate /= 1 + steps_before / (settings.halving_steps or math.inf)
        self._optimizer.param_groups[0]["lr"] = rate
        samples, logs = self._samples(rollout), []
        for _ in range(settings.epochs[self._source]):
            logs.append(self._epoch(samples, rate))
            if logs[-1].kl_stop:
                break
        if not all(parameter.isfinite().all() for parameter in self._parameters):
            raise TrainingError(
                "The network's weights overflowed. The last good checkpoint is kept. Lower "
                "ppo.learning_rate or the reward weights."
            )
        return logs

    def optimizer_state(self) -> dict[str, Array]:
        return {
            f"{index}.{name}": value.numpy()
            for index, state in self._optimizer.state_dict()["state"].items()
            for name, value in state.items()
        }

    def set_optimizer_state(self, arrays: Mapping[str, Array]) -> None:
        whole = self._optimizer.state_dict()
        for key, value in arrays.items():
            index, name = key.split(".")
            whole["state"].setdefault(int(index), {})[name] = torch.tensor(value)
        self._optimizer.load_state_dict(whole)

    def _samples(self, rollout: Rollout) -> Minibatch:
        last_values = self.network.assess(rollout.observations[-1])[1]
        gains = advantages(rollout, last_values, self._settings.gamma, self._settings.gae_lambda)
        columns = (
            rollout.observations[:-1],
            rollout.actions,
            rollout.log_probabilities,
            gains,
            gains + rollout.values,
        )
        return Minibatch(*(torch.from_numpy(column[rollout.valid]) for column in columns))

    def _epoch(self, samples: Minibatch, rate: float) -> EpochLog:
        count = len(samples.returns)
        order = torch.from_numpy(self.rng.permutation(count))
        figures, steps, stopped = [], 0, False
        for chosen in order.tensor_split(math.ceil(count / self._settings.minibatch[self._source])):
            loss, measured = self._loss(Minibatch(*(c.index_select(0, chosen) for c in samples)))
            figures.append(measured)
            stopped = measured[4] > KL_STOP * self._settings.target_kl
            if stopped:
                break
            self._optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(
                self._parameters, self._settings.max_grad_norm, foreach=True
            )
            self._optimizer.step()
            steps += 1
        return EpochLog._make([*np.mean(figures, axis=0).tolist(), rate, steps, stopped])

    def _loss(self, batch: Minibatch) -> tuple[Tensor, list[float]]:
        """Return the loss, and the first six figures of an EpochLog."""
        settings = self._settings
        groups, values = self.network(batch.observations)
        log_ratio, entropy_loss = -batch.log_probabilities, torch.zeros(())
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
