"""Choose which of a run's snapshots is its policy."""

from typing import Any

from playglass.envs.arena import VALIDATION, seed_stream
from playglass.envs.versus import Opponents
from playglass.evaluation.budget import affordable
from playglass.evaluation.episodes import Player, play_episodes
from playglass.evaluation.meter import Meter, check_gates, failures, metered
from playglass.evaluation.metrics import Metrics
from playglass.policy.loading import load
from playglass.profile.loader import load_profile
from playglass.runs.folder import Run
from playglass.runs.snapshots import Snapshots
from playglass.sources.registry import SOURCES

_SLOW_CANDIDATES = 3


def promote(run: Run, stochastic: bool = False) -> dict[str, Any]:
    """Play the snapshots on validation episodes, and record the best that passes the gates.

    The episodes come from the run's own source, on seeds that no reported result uses.
    """
    source, snapshots = SOURCES[run.facts["source"]], Snapshots(run.path)
    entries = snapshots.entries
    if source.has_frames:
        # Few episodes rank noisily, so only late snapshots stand: a wrong pick then costs little.
        entries = snapshots.spread(_SLOW_CANDIDATES, first=2 * len(entries) // 3)
    budget = affordable(run, source, len(entries), share=0.15, sim_episodes=64)
    profile = metered(load_profile(run.profile, {"game.episode_s": budget.seconds}))
    opponents = None
    if profile.selfplay.enabled:  # all may beat the bot, which would tell them apart by nothing
        rivals = [
            load(run.path / each["file"]).act for each in snapshots.spread(4, len(entries) // 3)
        ]
        opponents = Opponents(profile, rivals, profile.selfplay.bot_share)
    meters = [Meter(profile) for _ in entries]
    players = [
        Player(load(run.path / entry["file"], stochastic, seed=0), profile, opponents, [meter])
        for entry, meter in zip(entries, meters, strict=True)
    ]
    seeds = seed_stream(run.facts["seed"], VALIDATION, budget.episodes)
    play_episodes(players, source, seeds, budget.copies)
    candidates = []
    for entry, player, meter in zip(entries, players, meters, strict=True):
        metrics = Metrics(profile, player.episodes).means()
        gates = check_gates(profile, meter.measures() | metrics)
        passed = all(gate["ok"] for gate in gates)
        candidates.append({**entry, "metrics": metrics, "gates": gates, "passed": passed})
    metric = profile.metric_names[0]
    signs = {name: 1 if profile.higher_is_better(name) else -1 for name in profile.metric_names}

    def rank(each: dict[str, Any]) -> tuple[Any, ...]:
        return (
            each["passed"],
            *(sign * each["metrics"][m] for m, sign in signs.items()),
            each["cycle"],
        )

    best = max(candidates, key=rank)
    played = f"{len(seeds)} validation episodes on {source.name}"
    played += ", against the bot and other snapshots" if opponents else ""
    promotion = {
        "checkpoint": best["file"],
        "passed": best["passed"],
        "reason": _reason(best, candidates, metric, played),
        "episodes": len(seeds),
        "episode_s": budget.seconds,
        "candidates": candidates,
    }
    run.write_summary(run.summary | {"promotion": promotion})
    return promotion


def _reason(best: dict[str, Any], candidates: list[dict[str, Any]], metric: str, on: str) -> str:
    passed, value = sum(each["passed"] for each in candidates), best["metrics"][metric]
    figure = f"{metric} ({value:,.{0 if value >= 100 else 2}f} over {on})"
    if not passed:
        return (
            f"No snapshot passed the gates, of {len(candidates)} tried. Cycle {best['cycle']} "
            f"stands in, as it had the best {figure}, but its {failures(best['gates'])}."
        )
    among = f"the {passed} of {len(candidates)} snapshots that passed the gates"
    if not best["gates"]:
        among = f"{len(candidates)} snapshots (the profile sets no gates)"
    return f"Cycle {best['cycle']} was promoted: it had the best {figure} among {among}."
