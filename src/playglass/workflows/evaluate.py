"""Judge policies by the game's own metrics, over a fixed set of whole episodes."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playglass import stats
from playglass.envs.arena import EVALUATION, Arena, seed_stream
from playglass.errors import PlayglassError
from playglass.pilot.episode import Episode
from playglass.profile.fields import SourceName
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.schema import Profile
from playglass.sources.choose import source_name
from playglass.workflows.episodes import play_episodes
from playglass.workflows.limits import check_range
from playglass.workflows.policies import Policy, PolicyLike, resolve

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
    wanted = [policies] if isinstance(policies, str | os.PathLike | Policy) else list(policies)
    if not wanted:
        raise PlayglassError("Name at least one policy, such as a run folder or 'random'.")
    players = [
        # A policy that is named twice gets other luck the second time.
        resolve(each, game, np.random.default_rng([seed, wanted[:i].count(each)]), stochastic)
        for i, each in enumerate(wanted)
    ]
    seeds = seed_stream(seed, EVALUATION, episodes or EPISODES[where])
    played, timing = _play(players, where, seeds, instances or COPIES[where], on_progress)
    paired = where != "window" or game.game.takes_seed
    samples = [metric_samples(game, each) for each in played]
    results = [
        {
            "policy": policy.name,
            "episodes": len(seeds),
            "metrics": {name: _estimate(values).as_json() for name, values in own.items()},
            "against_first": _compare(game, own, samples[0], paired) if index else None,
        }
        for index, ((policy, _), own) in enumerate(zip(players, samples, strict=True))
    ]
    return {
        "profile": game.name,
        "source": where,
        "seed": seed,
        "episode_s": game.game.episode_s,
        "stochastic": stochastic,
        "paired": paired,
        "timing": timing,
        "results": results,
    }


def metric_samples(profile: Profile, episodes: list[Episode]) -> dict[str, stats.Floats]:
    """Return, for each metric, a sample for each episode."""
    fractions = [episode.fractions(profile) for episode in episodes]
    return {
        name: stats.ratio_samples(*zip(*(each[name] for each in fractions), strict=True))
        for name in fractions[0]
    }


def _play(
    players: list[tuple[Policy, Profile]],
    source: SourceName,
    seeds: list[int],
    copies: int,
    on_progress: Callable[[int, int], None] | None,
) -> tuple[list[list[Episode]], dict[str, Any] | None]:
    # In real time, policies with the same pilot play side by side, under the same load.
    groups: dict[object, list[int]] = {}
    for index, (_, profile) in enumerate(players):
        groups.setdefault(profile.model_dump_json() if source == "window" else index, []).append(
            index
        )
    played: dict[int, list[Episode]] = {}
    finished, timing = 0, None

    def count() -> None:
        nonlocal finished
        finished += 1
        if on_progress is not None:
            on_progress(finished, len(players) * len(seeds))

    for group in groups.values():
        with Arena(players[group[0]][1], source, min(copies, len(group) * len(seeds))) as arena:
            results = play_episodes(arena, [players[i][0] for i in group], seeds, count)
            if arena.source.timing is not None:
                timing = arena.source.timing.plus(timing)
        played |= zip(group, results, strict=True)
    return [played[index] for index in range(len(players))], timing.summary() if timing else None


def _estimate(samples: stats.Floats) -> stats.Estimate:
    estimate = stats.mean_interval(samples)
    return estimate._replace(low=max(0.0, estimate.low))  # no metric can be negative


def _compare(
    profile: Profile, own: dict[str, stats.Floats], first: dict[str, stats.Floats], paired: bool
) -> dict[str, Any]:
    comparison = {}
    for name, samples in own.items():
        gap = stats.difference(samples, first[name], paired)
        higher = name not in profile.metrics or profile.metrics[name].kind == "gain"
        comparison[name] = {**gap.as_json(), "verdict": stats.verdict(gap, higher)}
    return comparison
