"""Play several policies on the same seeds, and compare each with the first."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playglass.envs.arena import EVALUATION, seed_stream
from playglass.errors import PlayglassError
from playglass.evaluation.episodes import Player, play_episodes
from playglass.evaluation.metrics import WHOLE, Cutting, Metrics
from playglass.policy.loading import BUILT_IN, PolicyLike, resolve
from playglass.profile.loader import Overrides, override_keys
from playglass.profile.schema import Profile
from playglass.sources.contract import NORMAL, Kind, Speed

MAX_EPISODES = 1_000_000
COUNTS = ("lost_episodes", "cut_episodes", "disbelieved_readings")


_HELP = ("gunner", "controls", "actions")


def line_up(
    game: Profile, policies: Sequence[PolicyLike], seed: int, stochastic: bool
) -> list[Player]:
    """A built-in policy plays with the gunner, actions and step of the one it is compared with."""

    def player(index: int, profile: Profile) -> Player:
        # A policy that is named twice gets other luck the second time.
        luck = np.random.default_rng([seed, policies[:index].count(policies[index])])
        return Player(*resolve(policies[index], profile, luck, stochastic))

    built_in = [isinstance(each, str) and each in BUILT_IN for each in policies]
    others = {index: player(index, game) for index, each in enumerate(built_in) if not each}
    shared = next((each.profile for each in others.values()), game)
    for each in others.values() if built_in[0] else ():
        if any(getattr(each.profile, key) != getattr(shared, key) for key in _HELP):
            each.baseline = player(0, each.profile)
    return [others.get(index) or player(index, shared) for index in range(len(policies))]


def require_played_with(players: Sequence[Player], game: Profile, overrides: Overrides) -> None:
    """Refuse an override that every checkpoint would replace by its own setting."""
    ours = game.pilot_settings()
    for path in override_keys(overrides):
        key, trained = path[0], [each for each in players if each.policy.facts]
        if (
            key in ours
            and trained
            and all(p.profile.pilot_settings()[key] != ours[key] for p in trained)
        ):
            raise PlayglassError(
                f"{'.'.join(path)} would have no effect, since {trained[0].policy.name} plays with "
                f"the [{key}] that it was trained with. Leave it out."
            )


def contest(
    game: Profile,
    players: list[Player],
    source: Kind,
    episodes: int,
    copies: int,
    seed: int,
    on_progress: Callable[[int, int], None] | None = None,
    speed: Speed = NORMAL,
    cutting: Cutting = WHOLE,
    wait_s: float = math.inf,
) -> dict[str, Any]:
    """Play the players on the same seeds, and sum up."""
    everyone = [*(each.baseline for each in players if each.baseline), *players]
    seeds = seed_stream(seed, EVALUATION, episodes)
    timing = play_episodes(everyone, source, seeds, copies, on_progress, speed, wait_s)
    paired = not source.real_time or (game.game.takes_seed and not game.window.attach)
    results, first = [], Metrics(game, players[0].episodes, cutting)
    for index, player in enumerate(players):
        own = Metrics(game, player.episodes, cutting) if index else first
        baseline = player.baseline and Metrics(game, player.baseline.episodes, cutting)
        against = own.against(baseline or first, paired) if index else None
        facts = player.policy.facts or {}
        results.append(
            {
                "policy": player.policy.name,
                "episodes": len(player.episodes),
                "lost_episodes": player.lost_episodes,
                "cut_episodes": int(own.cut.sum()),
                "disbelieved_readings": sum(each.disbelieved for each in player.episodes),
                "stochastic": player.policy.rng is not None,
                "algo": facts.get("algo"),
                "trained_on": facts.get("source"),
                "pretraining": facts.get("pretraining"),
                "clock_control": facts.get("clock_control"),
                "passed_gates": facts.get("passed_gates"),
                "metrics": own.estimates(),
                "own_baseline": baseline and baseline.estimates(),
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
        "emulator_gave": game.emulator_gives,
        "paired": paired,
        "better": game.directions,
        "timing": timing.summary() if timing else None,
        "results": results,
    }
