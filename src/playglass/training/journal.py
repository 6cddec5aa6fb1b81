"""The three CSV logs of a run: a row for each episode, each cycle and each optimizer epoch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playglass.pilot.episode import Episode
from playglass.runs.accounting import Accounting
from playglass.runs.board import Board
from playglass.runs.folder import CYCLES, EPISODES, EPOCHS
from playglass.runs.logs import CsvLog
from playglass.training.messages import Delivery, Plan

_WHEN = ("step", "train_seconds")


def add_totals(accounting: Accounting, episode: Episode) -> None:
    accounting.disbelieved_readings += episode.disbelieved
    accounting.total_score += episode.amounts.get("score", 0)


class Journal:
    def __init__(self, plan: Plan, sizes: Mapping[str, int], done: Accounting) -> None:
        run, profile = plan.path, plan.profile
        self._profile = profile
        metrics = [f"metric.{name}" for name in profile.metric_names]
        terms = [f"reward.{name}" for name in profile.reward]
        actions = [f"action.{g}.{name}" for g, group in profile.actions.items() for name in group]
        self._columns = columns = {
            EPISODES: ["episode", *_WHEN, "copy", "length", "ending", *metrics, "reward", *terms],
            CYCLES: ["cycle", *_WHEN, "transitions", "reward", *terms, *actions],
            EPOCHS: ["cycle", "epoch", *_WHEN, *plan.learner.log_columns],
        }
        self._logs = {
            name: CsvLog(run / name, columns[name], sizes.get(name, 0)) for name in columns
        }
        self._board = Board(run, done.recorded_interactions) if profile.train.tensorboard else None

    def close(self) -> None:
        if self._board is not None:
            self._board.close()

    def _append(self, log: str, rows: Sequence[Sequence[Any]]) -> None:
        self._logs[log].append(rows)
        if self._board is not None and rows:
            self._board.add(log.removesuffix(".csv"), self._columns[log], rows)

    def sizes(self) -> dict[str, int]:
        return {name: log.size for name, log in self._logs.items()}

    def add_episodes(
        self, accounting: Accounting, episodes: Sequence[tuple[int, float, Episode]]
    ) -> None:
        rows = []
        for step, seconds, episode in episodes:
            accounting.completed_episodes += 1
            add_totals(accounting, episode)
            rows.append(
                (
                    *(accounting.completed_episodes, step, seconds),
                    *(episode.row, episode.steps, episode.ending),
                    *map(episode.metrics(self._profile).get, self._profile.metric_names),
                    *(sum(episode.terms.values()), *episode.terms.values()),
                )
            )
        self._append(EPISODES, rows)

    def add_cycle(self, accounting: Accounting, epochs: Sequence[Any], delivery: Delivery) -> None:
        """Log each epoch, and the rollout's mean reward and share of each action."""
        assert delivery.rollout is not None
        assert delivery.term_totals is not None
        cycle = accounting.completed_cycles
        when = accounting.recorded_interactions, accounting.train_seconds
        self._append(EPOCHS, [(cycle, i, *when, *log) for i, log in enumerate(epochs, 1)])
        taken = delivery.rollout.actions[delivery.rollout.valid]
        sizes = enumerate(self._profile.action_sizes)
        counts = [np.bincount(taken[:, group], minlength=size) for group, size in sizes]
        means = np.concatenate([[delivery.term_totals.sum()], delivery.term_totals, *counts])
        self._append(CYCLES, [(cycle, *when, len(taken), *(means / len(taken)).tolist())])
