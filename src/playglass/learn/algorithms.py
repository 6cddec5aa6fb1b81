"""The algorithms by name, and what each takes from a profile."""

import importlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from playglass.errors import PlayglassError, ProfileError, suggest
from playglass.learn.contract import Explorer, Learner, Model, Moment, Spaces
from playglass.learn.rollout import RolloutBuffer
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile


class Algorithm(NamedTuple):
    """A module of this package, which also has an `explorer` function and a `Log` tuple."""

    name: str
    model_class: str
    learner_class: str

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.name}")

    def layout(self, profile: Profile, blocks: Mapping[str, range]) -> dict[str, Any]:
        """Return, as JSON, all that makes the model. blocks gives each feature block's columns."""
        if self.name == "qtable":
            return _table_layout(profile, blocks)
        section = profile.network if self.name == "ppo" else getattr(profile, self.name)
        return section.model_dump(mode="json")

    def cycle_steps(self, profile: Profile, source: SourceName, rows: int) -> int:
        """Return how many transitions are enough for a cycle."""
        if self.name in ("qnet", "qtable"):
            return getattr(profile, self.name).cycle_steps[source]
        steps = (
            profile.ppo.rollout_steps[source] if self.name == "ppo" else profile.dqn.rollout_steps
        )
        return (steps - 1) * rows + 1  # another step could overshoot; one row gives just `steps`

    def model(self, spaces: Spaces, layout: Any, seed: int = 0) -> Model:
        return getattr(self.module, self.model_class)(spaces, layout, seed)

    def warm_up(self, model: Model, profile: Profile, source: SourceName) -> None:
        """Compile the learner before the clock starts, by a cycle that spoils this model."""
        spaces, rng = model.spaces, np.random.default_rng(0)
        seen = spaces.blank(1)
        buffer, yes = RolloutBuffer(0, seen), np.ones(1, bool)
        actions, _, values = self.explorer(model, profile, source, 1).act(
            seen, yes, Moment(0, 0), rng
        )
        buffer.add(
            actions, np.full(1, -1, np.float32), values, np.zeros(1, np.float32), yes, yes, seen
        )
        self.learner(model, profile, source, 1).update(buffer.take(), 0, rng)

    def explorer(self, model: Model, profile: Profile, source: SourceName, rows: int) -> Explorer:
        return self.module.explorer(model, profile, source, rows)

    def learner(self, model: Model, profile: Profile, source: SourceName, rows: int) -> Learner:
        return getattr(self.module, self.learner_class)(model, profile, source, rows)


ALGORITHMS = {
    each.name: each
    for each in (
        Algorithm("ppo", "ActorCritic", "PpoLearner"),
        Algorithm("dqn", "DuelingNetwork", "DqnLearner"),
        Algorithm("qnet", "TanhNetwork", "OnlineLearner"),
        Algorithm("qtable", "Table", "TableLearner"),
    )
}


def algorithm(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise PlayglassError(f"There is no learner named {name!r}. {suggest(name, ALGORITHMS)}")
    return ALGORITHMS[name]


def _table_layout(profile: Profile, blocks: Mapping[str, range]) -> dict[str, Any]:
    if not profile.qtable.forms:
        raise ProfileError(
            f"{profile.name}: qtable.forms: a table needs to be told how to cut the observation "
            "into states. Add a form, as docs/profiles.md shows, or use another --algo."
        )
    form, axes = profile.qtable.chosen_form, []
    for axis in form.axes:
        if axis.index >= len(columns := blocks[axis.feature]):
            raise ProfileError(
                f"{profile.name}: qtable.forms: the block {axis.feature!r} has {len(columns)} "
                f"values, so it has no index {axis.index}. Count from 0."
            )
        axes.append((columns[axis.index], axis.cuts))
    return {"axes": axes, "merge": form.merge}
