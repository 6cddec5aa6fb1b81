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
from playglass.learn.encoder import Encoder, Seen, as_seen, shifted
from playglass.learn.greedy import EpsilonGreedy, QModel, joint_count
from playglass.learn.replay import Replay, Transitions, bytes_per_step
from playglass.learn.rollout import Rollout
from playglass.learn.symmetry import Symmetry
from playglass.learn.torch_parts import Adam, TorchModel, decayed, linear, stack, twin
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile
from playglass.profile.training import Dqn

SHOWN_SHARE, SHOWN_PASSES = 0.25, 100
"""Recorded play fills this share of each batch, after this many passes over it alone."""
_MARGIN, _MOST_IMITATIONS, _TRUST_STEPS = 0.2, 4000, 10_000


class Log(NamedTuple):
    """Means over a cycle's updates."""

    td_loss: float
    mean_q: float
    epsilon: float
    updates: int
    replay_size: int


class DuelingNetwork(TorchModel, QModel):
    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        super().__init__()
        self.spaces, hidden = spaces, Dqn.model_validate(layout).hidden
        self.symmetry = Symmetry(spaces)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.encoder = Encoder(spaces)
            self.trunk = stack((self.encoder.width, *hidden), "relu", layer_norm=True)
            self.head = linear(hidden[-1], 1 + joint_count(spaces), gain=0.01)
        self.gather_weights()

    def forward(self, seen: Seen) -> Tensor:
        both = self.head(self.trunk(self.encoder(seen)))
        value, advantages = both[:, :1], both[:, 1:]
        return advantages + (value - advantages.mean(dim=1, keepdim=True))

    @torch.inference_mode()
    def q_values(self, observations: Array) -> Array:
        """Ask about each mirror image too, and take the mean: their errors partly cancel."""
        views = self.symmetry.all_views(observations)
        return self.symmetry.mean(self(as_seen(views)).numpy())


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
        if settings.replay_mb * 2**20 > psutil.virtual_memory().total / 2:
            raise ProfileError(
                f"{profile.name}: dqn.replay_mb: it is over half of the memory here. Lower it."
            )
        self._replay = Replay(min(settings.replay_size, fitting), model.spaces, rows)
        self._shown = Replay(fitting, model.spaces, 1)
        self._adam = Adam(model, settings.max_grad_norm, profile.train.device)
        self._target = twin(model, self._adam.device).requires_grad_(False)

    def imitate(self, shown: Rollout, rng: np.random.Generator) -> None:
        self._shown.add(shown)
        batch = self._settings.batch
        for _ in range(min(_MOST_IMITATIONS, SHOWN_PASSES * len(self._shown) // batch + 1)):
            self._learn(batch, 1.0, self._settings.learning_rate, rng)
        self._adam.publish()

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings, count = self._settings, int(rollout.valid.sum())
        self._replay.add(rollout)
        updates = min(
            math.ceil(count * settings.updates_per_step), settings.cycle_updates[self._source]
        )
        rate = decayed(settings.learning_rate, settings.halving_steps, steps_before)
        shown = round(SHOWN_SHARE * settings.batch) if len(self._shown) else 0
        trust = 0.5 ** (steps_before / _TRUST_STEPS)  # so that it can outgrow its teacher
        figures = [self._learn(shown, trust, rate, rng) for _ in range(updates) if self._replay]
        self._adam.publish(-math.expm1(-len(figures) / settings.averaged_updates))
        now = epsilon(settings, self._source, steps_before, self._rows)
        log = Log._make(
            [*np.mean(figures or [(0, 0)], axis=0).tolist(), now, updates, len(self._replay)]
        )
        return Outcome([log], count)

    def loss(self, batch: Transitions, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the Huber loss and all Q values. The model picks, and the target network rates."""
        network, device = self._adam.network, self._adam.device
        before, after = (shifted(as_seen(each, device), rng) for each in batch[::4])
        actions, returns, discounts = map(self._adam.tensor, batch[1:4])
        with torch.no_grad():
            best = network(after).argmax(dim=1, keepdim=True)
            targets = returns + discounts * self._target(after).gather(1, best)[:, 0]
        values = network(before)
        taken = values.gather(1, actions[:, None])[:, 0]
        return torch.nn.functional.smooth_l1_loss(taken, targets), values

    def state(self) -> dict[str, Array]:
        arrays = self._adam.state() | self._replay.state("replay") | self._shown.state("shown")
        return arrays | {"target": self._target.flat.cpu().numpy()}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._adam.set_state(arrays)
        self._replay.set_state(arrays, "replay")
        self._shown.set_state(arrays, "shown")
        self._target.flat.copy_(torch.tensor(arrays["target"]))

    def _learn(
        self, shown: int, trust: float, rate: float, rng: np.random.Generator
    ) -> tuple[float, float]:
        """Take one step on a batch whose first `shown` transitions are recorded play."""
        settings, network = self._settings, self._adam.network
        n_step = settings.n_step[self._source]
        draws = [(self._shown, shown), (self._replay, settings.batch - shown)]
        parts = [each.sample(n, settings.gamma, n_step, rng) for each, n in draws if n]
        batch = (
            parts[0]
            if len(parts) == 1
            else Transitions(*map(np.concatenate, zip(*parts, strict=True)))
        )
        batch = network.symmetry.shuffle(batch)
        error, values = self.loss(batch, rng)
        loss = error
        if shown:  # the player's action must lead the others by a margin (Hester and others, 2018)
            theirs, values_shown = self._adam.tensor(batch.actions[:shown, None]), values[:shown]
            others = (values_shown + _MARGIN).scatter(1, theirs, values_shown.gather(1, theirs))
            loss = (
                error + trust * (others.amax(dim=1) - values_shown.gather(1, theirs)[:, 0]).mean()
            )
        self._adam.descend(loss, rate)
        self._target.flat.lerp_(network.flat, settings.target_rate)
        return error.item(), values.detach().mean().item()
