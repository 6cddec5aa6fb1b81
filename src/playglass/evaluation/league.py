"""Who beats whom, among a self-play run's snapshots and the bot."""

from itertools import combinations
from typing import Any

import numpy as np

from playglass import stats
from playglass.envs.arena import EVALUATION, seed_stream
from playglass.envs.versus import Opponents
from playglass.evaluation.episodes import Player, play_episodes
from playglass.policy.loading import load
from playglass.profile.judging import EndingMetric
from playglass.profile.schema import Profile
from playglass.runs.folder import Run
from playglass.runs.snapshots import Snapshots
from playglass.sources.registry import Sim

_SNAPSHOTS, _GAMES = 4, 100


def points_metric(profile: Profile) -> EndingMetric | None:
    """Return the metric that says who won and who lost, if the profile has one."""
    return next((m for m in profile.metrics.values() if m.kind == "ending" and m.against), None)


def league(run: Run, metric: EndingMetric) -> dict[str, Any]:
    """Return each snapshot's share of the points against each earlier one and the bot."""
    profile, entries = run.profile, Snapshots(run.path).spread(_SNAPSHOTS)
    policies = [load(run.path / entry["file"]) for entry in entries]
    names = ["bot", *(f"cycle {entry['cycle']}" for entry in entries)]
    table: list[list[Any]] = [[None] * len(names) for _ in names]
    for older, newer in combinations(range(len(names)), 2):
        opponents = Opponents(profile, [policies[older - 1].act]) if older else None
        player = Player(policies[newer - 1], profile, opponents=opponents)
        play_episodes([player], Sim, seed_stream(0, EVALUATION, _GAMES), _GAMES)
        points = np.array([metric.points(episode.ending) for episode in player.episodes])
        table[newer][older] = stats.rate_interval(points).as_json()
        table[older][newer] = stats.rate_interval(1 - points).as_json()
    return {"names": names, "games": _GAMES, "points": table}
