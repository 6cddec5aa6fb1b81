"""The opponents of a self-play training: earlier snapshots of the learner, and the bot."""

from functools import partial

import numpy as np

from playglass.compiled import Array
from playglass.envs.versus import Opponents
from playglass.learn.choice import choose
from playglass.learn.contract import Model
from playglass.training.messages import Plan


class Pool:
    """Slot k is refreshed every 2^k periods, so the pool spans from the recent to the old."""

    def __init__(self, plan: Plan) -> None:
        settings = plan.profile.selfplay
        self._models = [plan.new_model() for _ in range(settings.pool)]
        self._refresh_steps, self._period = settings.refresh_steps, np.zeros(1, np.int64)
        self.rng = np.random.default_rng()
        """The actor puts its own here, so that one saved state covers both."""
        policies = [partial(self._act, model) for model in self._models]
        self.opponents = Opponents(plan.profile, policies, settings.bot_share)
        self.state = {"period": self._period}
        for slot, model in enumerate(self._models):
            self.state |= {f"{slot}.{name}": array for name, array in model.arrays.items()}

    def offer(self, weights: dict[str, Array], steps: int) -> None:
        if steps // self._refresh_steps > self._period[0]:
            self._period += 1
            for slot, model in enumerate(self._models):
                # Each takes its turn half way between two of the next one's, so that they differ.
                if slot == 0 or self._period[0] % 2**slot == 2 ** (slot - 1):
                    model.set_weights(weights)

    def _act(self, model: Model, observations: Array, keys: Array | None) -> Array:
        return choose(model.assess(observations)[0], self.rng)[0]
