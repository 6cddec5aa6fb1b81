"""Judge policies by the game's own metrics, over a fixed set of whole episodes."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playglass.envs.arena import EVALUATION, seed_stream
from playglass.errors import PlayglassError
from playglass.profile.fields import SourceName
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.schema import Profile
from playglass.sources.choose import NORMAL, Speed, most_copies, source_name
from playglass.workflows.calibration import check_clock_control, true_speed
from playglass.workflows.judging.episodes import Player, play_episodes
from playglass.workflows.judging.metrics import Metrics
from playglass.workflows.limits import check_range
from playglass.workflows.policies import BOT, Policy, PolicyLike, opponents_of, resolve

EPISODES: dict[SourceName, int] = {"sim": 100, "pixels": 10, "window": 4}
COPIES: dict[SourceName, int] = {"sim": 512, "pixels": 4, "window": 4}
MAX_EPISODES = 1_000_000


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
    if seconds is not None:
        game = load_profile(game, {"game.episode_s": seconds})
    where = source_name(game, source)
    check_clock_control(game, where, speed)
    wanted = [policies] if isinstance(policies, str | os.PathLike | Policy) else list(policies)
    if not wanted:
        raise PlayglassError("Name at least one policy, such as a run folder or 'random'.")
    players = line_up(game, wanted, seed, stochastic)
    for player in players:
        player.opponents = opponents_of(vs, game, seed, stochastic)
    count, copies = (
        episodes or EPISODES[where],
        instances or min(COPIES[where], most_copies(game, where)),
    )
    pace = true_speed(game, min(copies, count * len(players)), speed)
    opponent = None if vs == BOT else vs.name if isinstance(vs, Policy) else os.fspath(vs)
    return contest(game, players, where, count, copies, seed, on_progress, pace) | {
        "opponent": opponent
    }


def line_up(
    game: Profile, policies: Sequence[PolicyLike], seed: int, stochastic: bool
) -> list[Player]:
    # A policy that is named twice gets other luck the second time.
    lucks = (np.random.default_rng([seed, policies[:i].count(p)]) for i, p in enumerate(policies))
    return [
        Player(*resolve(p, game, luck, stochastic)) for p, luck in zip(policies, lucks, strict=True)
    ]


def contest(
    game: Profile,
    players: list[Player],
    source: SourceName,
    episodes: int,
    copies: int,
    seed: int,
    on_progress: Callable[[int, int], None] | None = None,
    speed: Speed = NORMAL,
) -> dict[str, Any]:
    """Play the players on the same seeds, and sum up."""
    timing = play_episodes(
        players, source, seed_stream(seed, EVALUATION, episodes), copies, on_progress, speed
    )
    paired = source != "window" or (game.game.takes_seed and not game.window.attach)
    metrics, results = [Metrics(game, player.episodes) for player in players], []
    for index, (player, own) in enumerate(zip(players, metrics, strict=True)):
        against, facts = (
            own.against(metrics[0], paired) if index else None,
            player.policy.facts or {},
        )
        results.append(
            {
                "policy": player.policy.name,
                "episodes": episodes,
                "stochastic": player.policy.rng is not None,
                "trained_on": facts.get("source"),
                "pretraining": facts.get("pretraining"),
                "clock_control": facts.get("clock_control"),
                "passed_gates": facts.get("passed_gates"),
                "metrics": own.estimates(),
                "against_first": against,
                "verdict": against and against[game.metric_names[0]]["verdict"],
            }
        )
    return {
        "profile": game.name,
        "source": source,
        "seed": seed,
        "episode_s": game.game.episode_s,
        "speed": speed.measured,
        "paired": paired,
        "timing": timing.summary() if timing else None,
        "results": results,
    }
