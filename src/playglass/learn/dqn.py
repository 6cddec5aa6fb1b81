"""Deep Q-learning: double, dueling, n-step, with LayerNorm, replay and a target network."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch
from torch import Tensor

from playglass.compiled import Array
from playglass.errors import ProfileError
from playglass.learn.contract import Learner, Moment, Outcome, Spaces
from playglass.learn.greedy import EpsilonGreedy, QModel, joint, joint_count
from playglass.learn.replay import Replay, Transitions, n_step
from playglass.learn.rollout import Rollout
from playglass.learn.torch_parts import Adam, arrays_of, decayed, linear, stack
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile
from playglass.profile.training import Dqn


class Log(NamedTuple):
    """Means over a cycle's updates."""

    td_loss: float
    mean_q: float
    epsilon: float
    updates: int
    replay_size: int


class DuelingNetwork(torch.nn.Module, QModel):
    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        super().__init__()
        self.spaces, hidden = spaces, Dqn.model_validate(layout).hidden
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.trunk = stack((spaces.observation_size, *hidden), "relu", layer_norm=True)
            self.head = linear(hidden[-1], 1 + joint_count(spaces), gain=0.01)
        self.arrays = arrays_of(self)

    def forward(self, observations: Tensor) -> Tensor:
        both = self.head(self.trunk(observations))
        value, advantages = both[:, :1], both[:, 1:]
        return advantages + (value - advantages.mean(dim=1, keepdim=True))

    @torch.inference_mode()
    def q_values(self, observations: Array) -> Array:
        return self(torch.from_numpy(observations)).numpy()


def epsilon(settings: Dqn, source: SourceName, steps: int) -> float:
    return max(settings.final_epsilon, 1 - steps / settings.explore_steps[source])


def explorer(
    model: DuelingNetwork, profile: Profile, source: SourceName, rows: int
) -> EpsilonGreedy:
    def at(moment: Moment) -> float:
        return epsilon(profile.dqn, source, moment.steps)

    return EpsilonGreedy(model, rows, at, profile.dqn.hold_steps)


class DqnLearner(Learner):
    def __init__(self, model: DuelingNetwork, profile: Profile, source: SourceName) -> None:
        self._model, self._settings, self._source = model, profile.dqn, source
        size = model.spaces.observation_size
        if (
            needed := profile.dqn.replay_size * (4 * size + 16)
        ) > psutil.virtual_memory().total / 4:
            raise ProfileError(
                f"{profile.name}: dqn.replay_size: it would take {needed / 2**30:.1f} GB, which is "
                "over a quarter of this machine's memory. Lower it."
            )
        self._replay = Replay(profile.dqn.replay_size, size)
        self._target = DuelingNetwork(model.spaces, profile.dqn).requires_grad_(False)
        self._target.set_weights(model.weights())
        self._adam = Adam(model, profile.dqn.max_grad_norm)

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings, batch = self._settings, self._settings.batch[self._source]
        actions = joint(rollout.actions, self._model.spaces)
        self._replay.add(new := n_step(rollout, actions, settings.gamma, settings.n_step))
        updates = math.ceil(len(new.actions) * settings.samples_per_step[self._source] / batch)
        figures = []
        rate = decayed(settings.learning_rate, settings.halving_steps, steps_before)
        for _ in range(updates):
            loss, mean_q = self.loss(self._replay.sample(batch, rng))
            self._adam.descend(loss, rate)
            for name, target in self._target.arrays.items():
                target += settings.target_rate * (self._model.arrays[name] - target)
            figures.append((loss.item(), mean_q))
        now = epsilon(settings, self._source, steps_before)
        log = Log._make([*np.mean(figures, axis=0).tolist(), now, updates, len(self._replay)])
        return Outcome([log], len(new.actions))

    def loss(self, batch: Transitions) -> tuple[Tensor, float]:
        """Return the Huber loss and the mean Q. The model picks, and the target network rates."""
        observations, actions, returns, discounts, following = map(torch.from_numpy, batch)
        with torch.no_grad():
            following = following.float()
            best = self._model(following).argmax(dim=1, keepdim=True)
            targets = returns + discounts * self._target(following).gather(1, best)[:, 0]
        values = self._model(observations.float()).gather(1, actions[:, None])[:, 0]
        return torch.nn.functional.smooth_l1_loss(values, targets), values.mean().item()

    def state(self) -> dict[str, Array]:
        target = {f"target.{name}": array for name, array in self._target.arrays.items()}
        return self._adam.state() | self._replay.state() | target

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)
        self._replay.set_state(arrays)
        self._target.set_weights({name: arrays[f"target.{name}"] for name in self._target.arrays})
