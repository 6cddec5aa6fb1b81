"""How much play the checks after a training may take, so that they stay short beside it."""

import math
from typing import NamedTuple

from playglass.runs.folder import Run
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES

_EPISODES, _SHORTEST_S, _LONGEST_WAIT_S = 3, 2.0, 60.0
_WINDOWS_AFTER_SIMULATION = 4  # more would take the default training past 1 GB
_PIXEL_STEPS_PER_S = 1500


class Allowance(NamedTuple):
    episodes: int
    """For each policy."""
    seconds: float
    """The longest episode."""
    copies: int


def affordable(run: Run, source: Kind, policies: int, share: float, sim_episodes: int) -> Allowance:
    """Fit episodes for several policies into about a share of the run's training time."""
    profile = run.profile
    full_s = profile.game.episode_s
    if not source.has_frames:
        return Allowance(sim_episodes, full_s, sim_episodes)
    wait_s = min(share * run.summary["train_seconds"], _LONGEST_WAIT_S)
    if not source.real_time:
        game_s = wait_s * _PIXEL_STEPS_PER_S * profile.controls.step_s / policies
        episodes = max(_EPISODES, int(game_s / full_s))
        return Allowance(episodes, min(full_s, max(_SHORTEST_S, game_s // episodes)), 4)
    copies = (
        run.facts["instances"]
        if SOURCES[run.facts["source"]].real_time
        else _WINDOWS_AFTER_SIMULATION
    )
    copies = min(copies, source.most_copies(profile))
    rounds = math.ceil(_EPISODES * policies / copies)
    seconds = min(full_s, max(_SHORTEST_S, round(wait_s / rounds)))
    return Allowance(rounds * copies // policies, seconds, copies)
