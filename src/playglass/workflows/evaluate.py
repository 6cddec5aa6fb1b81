"""Judge policies by the game's own metrics, over a fixed set of whole episodes."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from playglass.envs.calibration import check_clock_control, true_speed
from playglass.errors import PlayglassError, check_range
from playglass.evaluation.contest import MAX_EPISODES, contest, line_up, require_played_with
from playglass.evaluation.metrics import Cutting
from playglass.policy.loading import BOT, Policy, PolicyLike, opponents_of
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.sources.registry import choose_source


def evaluate(
    profile: ProfileLike,
    policies: PolicyLike | Sequence[PolicyLike],
    *,
    source: str | None = None,
    episodes: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    stochastic: bool = False,
    instances: int | None = None,
    vs: PolicyLike = BOT,
    speed: float = 1,
    overrides: Overrides = (),
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Play each policy, and compare each with the first. Returns what `eval --json` prints."""
    check_range("episodes", episodes, 1, MAX_EPISODES)
    check_range("seconds", seconds, 0.001, 1e7)
    check_range("seed", seed, 0, 2**63 - 1)
    check_range("instances", instances, 1, 2**20)
    game = load_profile(profile, overrides)
    cutting = Cutting(seconds is not None and seconds < game.game.episode_s, asked=True)
    if seconds is not None:
        game = load_profile(game, {"game.episode_s": seconds})
    where = choose_source(game, source, overrides)
    check_clock_control(game, where, speed)
    wanted = [policies] if isinstance(policies, str | os.PathLike | Policy) else list(policies)
    if not wanted:
        raise PlayglassError("Name at least one policy, such as a run folder or 'random'.")
    players = line_up(game, wanted, seed, stochastic)
    require_played_with(players, game, overrides)
    for player in [*players, *(each.baseline for each in players if each.baseline)]:
        player.opponents = opponents_of(vs, game, seed, stochastic)
    count, copies = (
        episodes or where.eval_episodes,
        instances or min(where.eval_copies, where.most_copies(game)),
    )
    pace = true_speed(game, min(copies, count * len(players)), speed)
    opponent = None if vs == BOT else vs.name if isinstance(vs, Policy) else os.fspath(vs)
    return contest(game, players, where, count, copies, seed, on_progress, pace, cutting) | {
        "opponent": opponent
    }
