"""How much play the checks after a training may take, so that they stay short beside it."""

import math
from typing import NamedTuple

from playglass.evaluation.episodes import LEAST_EPISODES
from playglass.evaluation.metrics import is_rate
from playglass.runs.folder import Run
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES

_MOST_EPISODES, _SHORTEST_S, _LONGEST_WAIT_S = 100, 2.0, 60.0
_PATIENCE_S = 45.0  # even after the shortest training, an episode in a window may last this long
_WINDOWS_AFTER_SIMULATION = 4  # more would take the default training past 1 GB
_PIXEL_STEPS_PER_S = 1500


class Allowance(NamedTuple):
    episodes: int
    """The most for each policy."""
    seconds: float
    """The longest episode."""
    copies: int
    wait_s: float = math.inf
    """After this long, no further episode is begun."""


def for_whole_episodes(run: Run, source: Kind, policies: int, share: float) -> Allowance:
    """Play as many whole episodes as begin within a share of the run's training time.

    Where the main metric is a rate, short stretches measure it just as well.
    """
    profile, trained_s = run.profile, run.summary["train_seconds"]
    if not source.has_frames:
        return Allowance(_MOST_EPISODES, profile.game.episode_s, _MOST_EPISODES)
    if is_rate(profile, profile.metric_names[0]):
        return for_stretches(run, source, policies, share)
    longest_s = max(_PATIENCE_S, math.ceil(trained_s)) if source.real_time else math.inf
    seconds, wait_s = (
        min(profile.game.episode_s, longest_s),
        min(share * trained_s, _LONGEST_WAIT_S),
    )
    return Allowance(_MOST_EPISODES, seconds, _copies(run, source), wait_s)


def for_stretches(run: Run, source: Kind, policies: int, share: float) -> Allowance:
    """Fit a few stretches of play for each policy into a share of the run's training time."""
    profile, copies = run.profile, _copies(run, source)
    full_s, wait_s = (
        profile.game.episode_s,
        min(share * run.summary["train_seconds"], _LONGEST_WAIT_S),
    )
    if not source.real_time:
        game_s = wait_s * _PIXEL_STEPS_PER_S * profile.controls.step_s / policies
        episodes = max(LEAST_EPISODES, int(game_s / full_s))
        return Allowance(episodes, min(full_s, max(_SHORTEST_S, game_s // episodes)), copies)
    rounds = math.ceil(LEAST_EPISODES * policies / copies)
    seconds = min(full_s, max(_SHORTEST_S, round(wait_s / rounds)))
    return Allowance(rounds * copies // policies, seconds, copies)


def _copies(run: Run, source: Kind) -> int:
    if not source.real_time:
        return min(source.eval_copies, LEAST_EPISODES)
    measured = SOURCES[run.facts["source"]].real_time
    copies = run.facts["instances"] if measured else _WINDOWS_AFTER_SIMULATION
    return min(copies, source.most_copies(run.profile))
