"""Tabular Q-learning over a discretisation that the profile names."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array, kernel
from playglass.errors import ProfileError
from playglass.learn.contract import Learner, Outcome, Setup, Spaces
from playglass.learn.greedy import EpsilonGreedy, QModel, joint, joint_count
from playglass.learn.rollout import Rollout
from playglass.machine import require_memory
from playglass.profile.training import MAX_STATES, Qtable


class Log(NamedTuple):
    cost: float
    """The mean of ½(Q − target)² before each update."""
    states_visited: int
    """In this cycle."""


class Table(QModel):
    """The layout has `axes`, each a column of the observation and its cuts, and `merge`."""

    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        self.spaces = spaces
        self._axes = [(int(c), np.array(cuts, np.float32)) for c, cuts in layout["axes"]]
        if (cells := math.prod(len(cuts) + 1 for _, cuts in self._axes)) > MAX_STATES:
            raise ValueError("too many states")
        self._merge = np.array(layout["merge"] or range(cells))
        if self._merge.shape != (cells,) or self._merge.min() < 0 or self._merge.max() >= cells:
            raise ValueError("a cell has no state")
        require_memory(8 * cells * joint_count(spaces), "The table", "Use fewer bins")
        self.values = np.zeros((self._merge.max() + 1, joint_count(spaces)))
        self.arrays = {"table": self.values}

    def states(self, observations: Array) -> Array:
        """From [..., F], return the states [...]."""
        cells = np.zeros(observations.shape[:-1], np.int64)
        for column, cuts in self._axes:
            cells = cells * (len(cuts) + 1) + cuts.searchsorted(observations[..., column], "right")
        return self._merge[cells]

    def q_values(self, observations: Array) -> Array:
        return self.values[self.states(observations)]


class CountingExplorer(EpsilonGreedy):
    """Explores by the action that has been taken least in the state, with ties drawn by lot."""

    def __init__(self, table: Table, rows: int, epsilon: float) -> None:
        super().__init__(table, rows, lambda _: epsilon, hold_steps=1)
        self._table = table
        self._visits = self.state["visits"] = np.zeros(table.values.shape, np.int64)

    def _explore(self, observations: Array, rng: np.random.Generator) -> Array:
        visits = self._visits[self._table.states(observations)]
        return (visits + rng.random(visits.shape)).argmin(axis=1)

    def _note(self, observations: Array, chosen: Array, live: Array) -> None:
        np.add.at(self._visits, (self._table.states(observations[live]), chosen[live]), 1)


class TableLearner(Learner):
    name = "qtable"
    sections = ("qtable",)
    model_class = Table
    log_columns = Log._fields
    value_name = "Mean Q"
    off_policy = True
    replays = False

    def __init__(self, table: Table, setup: Setup) -> None:
        self._table, self._settings = table, setup.settings(Qtable)

    @staticmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        settings, axes = setup.settings(Qtable), []
        if not settings.forms:
            raise ProfileError(
                "qtable.forms: a table needs to be told how to cut the observation into states. "
                "Add a form, as docs/profiles.md shows, or use another --algo."
            )
        for axis in settings.chosen_form.axes:
            if axis.index >= len(columns := blocks[axis.feature]):
                raise ProfileError(
                    f"qtable.forms: the block {axis.feature!r} has {len(columns)} values, so it "
                    f"has no index {axis.index}. Count from 0."
                )
            axes.append((columns[axis.index], axis.cuts))
        return {"axes": axes, "merge": settings.chosen_form.merge}

    @staticmethod
    def cycle_steps(setup: Setup) -> int:
        return setup.pick(setup.settings(Qtable).cycle_steps)

    @staticmethod
    def explorer(table: Table, setup: Setup) -> EpsilonGreedy:
        settings = setup.settings(Qtable)
        if settings.chosen_form.count_visits:
            return CountingExplorer(table, setup.rows, settings.epsilon)
        return EpsilonGreedy(table, setup.rows, lambda _: settings.epsilon, hold_steps=1)

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        states, valid = self._table.states(rollout.observations), rollout.valid
        before, actions = states[:-1][valid], joint(rollout.actions, self._table.spaces)[valid]
        discounts = np.where(rollout.terminated[valid], 0.0, self._settings.gamma)
        steps = before, actions, rollout.rewards[valid], discounts, states[1:][valid]
        cost = _sweep(self._table.values, *steps, self._settings.alpha)
        return Outcome([Log(cost, len(np.unique(before)))], len(before))


@kernel
def _sweep(
    values: Array,
    states: Array,
    actions: Array,
    rewards: Array,
    discounts: Array,
    next_states: Array,
    alpha: float,
) -> float:
    """Update values ([S, A]) by one transition after another. Returns the mean cost."""
    cost = 0.0
    for i in range(len(states)):
        best = -np.inf
        for value in values[next_states[i]]:
            best = max(best, value)
        error = rewards[i] + discounts[i] * best - values[states[i], actions[i]]
        values[states[i], actions[i]] += alpha * error
        cost += error**2 / 2
    return cost / len(states)
