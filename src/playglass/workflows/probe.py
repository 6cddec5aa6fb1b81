"""Look at how a policy behaves over a fixed number of steps."""

import math
from typing import Any

import numpy as np

from playglass.envs.arena import EVALUATION, Arena, seed_stream
from playglass.errors import check_range
from playglass.evaluation.contest import line_up, require_played_with
from playglass.evaluation.episodes import play_step
from playglass.evaluation.meter import Meter, check_gates, metered
from playglass.evaluation.metrics import Metrics
from playglass.policy.loading import PolicyLike
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.sources.registry import choose_source
from playglass.threads import quiet_libraries


def probe(
    profile: ProfileLike,
    policy: PolicyLike,
    *,
    source: str | None = None,
    steps: int = 300,
    seed: int = 0,
    stochastic: bool = False,
    overrides: Overrides = (),
) -> dict[str, Any]:
    """Play one copy for so many steps, across lives. Returns what `probe --json` prints."""
    check_range("steps", steps, 1, 10**8)
    check_range("seed", seed, 0, 2**63 - 1)
    game = load_profile(profile, overrides)
    kind = choose_source(game, source, overrides)
    (player,) = line_up(game, [policy], seed, stochastic)
    require_played_with([player], game, overrides)
    game = metered(player.profile).without_merged_lives()
    player.observers.append(meter := Meter(game))
    with Arena(game, kind, 1) as arena, quiet_libraries():
        arena.reset(seed_stream(seed, EVALUATION, 1))
        memory = arena.pilot.memory
        lowest, episodes = memory.readings[0].copy(), []
        gained, lost = np.zeros((2, len(game.readings)))
        while meter.steps < steps:
            play_step(arena, [player], np.zeros(1, int))
            lowest = np.fmin(lowest, memory.readings[0])
            if arena.ended or meter.steps == steps:
                episodes.append(arena.pilot.episode(0))
                gained, lost = gained + memory.gains[0], lost + memory.losses[0]
    readings = {"final": memory.readings[0], "lowest": lowest, "gained": gained, "lost": lost}
    measures, metrics = meter.measures(), Metrics(game, episodes).means()
    gates = check_gates(game, measures | metrics)
    return {
        "profile": game.name,
        "policy": player.policy.name,
        "algo": (player.policy.facts or {}).get("algo"),
        "source": arena.kind.name,
        "steps": meter.steps,
        "stochastic": player.policy.rng is not None,
        "action_counts": meter.action_counts(),
        **measures,
        "max_entropy": math.log(math.prod(game.action_sizes)),
        "episodes_ended": len(episodes) - (not arena.ended),
        "readings": {
            name: {key: None if np.isnan(v[i]) else float(v[i]) for key, v in readings.items()}
            for i, name in enumerate(game.readings)
        },
        "metrics": metrics,
        "gates": gates,
        "passed": all(gate["ok"] for gate in gates),
    }
