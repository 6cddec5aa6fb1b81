"""Play several policies on the same seeds, and compare each with the first."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playglass.envs.arena import EVALUATION, seed_stream
from playglass.evaluation.episodes import Player, play_episodes
from playglass.evaluation.metrics import Metrics
from playglass.policy.loading import PolicyLike, resolve
from playglass.profile.schema import Profile
from playglass.sources.contract import NORMAL, Kind, Speed

MAX_EPISODES = 1_000_000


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
    source: Kind,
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
    paired = not source.real_time or (game.game.takes_seed and not game.window.attach)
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
        "source": source.name,
        "seed": seed,
        "episode_s": game.game.episode_s,
        "speed": speed.measured,
        "paired": paired,
        "timing": timing.summary() if timing else None,
        "results": results,
    }
