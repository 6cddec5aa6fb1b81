"""Choose which of a run's snapshots is its policy."""

from typing import Any

import numpy as np

from playglass import stats
from playglass.compiled import Array
from playglass.envs.arena import VALIDATION, seed_stream
from playglass.envs.versus import Opponents
from playglass.evaluation.budget import Allowance, for_stretches
from playglass.evaluation.episodes import Player, play_episodes
from playglass.evaluation.meter import Meter, check_gates, failures, metered
from playglass.evaluation.metrics import Metrics, is_rate
from playglass.pilot.episode import LOST_COPY
from playglass.policy.loading import load
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile
from playglass.runs.folder import EPISODES, Run
from playglass.runs.logs import read_numbers
from playglass.runs.snapshots import Snapshots
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES

_VALIDATION_EPISODES, _LATE_SNAPSHOTS, _LEAST_EVIDENCE = 64, 3, 5
Entry = dict[str, Any]


def promote(run: Run, stochastic: bool = False) -> dict[str, Any]:
    """Choose a snapshot that passes the gates, and record why in the run's summary."""
    source = SOURCES[run.facts["source"]]
    promotion = (_by_training if source.has_frames else _by_validation)(run, source, stochastic)
    run.write_summary(run.summary | {"promotion": promotion})
    return promotion


def _by_validation(run: Run, source: Kind, stochastic: bool) -> dict[str, Any]:
    """Where play is cheap, every snapshot plays whole episodes, and the best is taken."""
    profile, entries = run.profile, Snapshots(run.path).entries
    allowance = Allowance(_VALIDATION_EPISODES, profile.game.episode_s, _VALIDATION_EPISODES)
    played = _play(run, source, entries, allowance, stochastic)
    candidates = [
        _candidate(profile, entry, Metrics(profile, player.episodes).means(), meter)
        for entry, (player, meter) in zip(entries, played, strict=True)
    ]
    signs = {name: 1 if profile.higher_is_better(name) else -1 for name in profile.metric_names}

    def rank(each: Entry) -> tuple[Any, ...]:
        return (
            each["passed"],
            *(sign * each["metrics"][m] for m, sign in signs.items()),
            each["cycle"],
        )

    best = max(candidates, key=rank)
    on = f"{allowance.episodes} validation episodes on {source.name}"
    on += ", against the bot and other snapshots" * profile.selfplay.enabled
    reason = _reason(best, candidates, profile.metric_names[0], on)
    return _promotion(best, candidates, reason, allowance.episodes, allowance.seconds)


def _by_training(run: Run, source: Kind, stochastic: bool) -> dict[str, Any]:
    """Where play is dear, keep the last policy unless the training's own episodes speak against
    it."""
    profile, snapshots, metric = run.profile, Snapshots(run.path), run.profile.metric_names[0]
    entries = snapshots.spread(_LATE_SNAPSHOTS, first=len(snapshots.entries) // 2)
    logged = _episodes_round(run, entries)
    means: list[dict[str, float | None]] = [
        {name: float(np.mean(values)) if len(values) else None for name, values in own.items()}
        for own in logged
    ]
    meters: list[Meter | None] = [None] * len(entries)
    if profile.gates:  # shares of steps and rates, which a short stretch can measure
        allowance = for_stretches(run, source, len(entries), share=0.15)
        for index, (player, meter) in enumerate(_play(run, source, entries, allowance, stochastic)):
            rates = Metrics(profile, player.episodes).means().items()
            means[index] |= {name: value for name, value in rates if is_rate(profile, name)}
            meters[index] = meter
    candidates = [
        _candidate(profile, entry, mean, meter) | {"episodes": len(own[metric])}
        for entry, mean, meter, own in zip(entries, means, meters, logged, strict=True)
    ]
    standing = [i for i, each in enumerate(candidates) if each["passed"]] or range(len(entries))
    best = last = standing[-1]
    for index in reversed(standing[:-1]):
        own, theirs = logged[index][metric], logged[best][metric]
        if min(len(own), len(theirs)) >= _LEAST_EVIDENCE:
            gap = stats.difference(own, theirs, paired=False)
            best = (
                index if stats.verdict(gap, profile.higher_is_better(metric)) == "better" else best
            )
    chosen: Entry = candidates[best]
    if not chosen["passed"]:
        reason = f"No snapshot passed the gates, of {len(entries)} tried. Cycle {chosen['cycle']} "
        reason += f"stands in, but its {failures(chosen['gates'])}."
    elif best != last:
        reason = f"Cycle {chosen['cycle']} was promoted: round it, the training's episodes had a "
        reason += f"clearly better {metric} than later."
    else:
        which = "the last" if last == len(entries) - 1 else "the last that passed the gates"
        reason = (
            f"Cycle {chosen['cycle']} was promoted: it is {which}, and the training's episodes "
        )
        reason += "show no earlier one to be better."
    return _promotion(chosen, candidates, reason, chosen["episodes"], profile.game.episode_s)


def _episodes_round(run: Run, entries: list[Entry]) -> list[dict[str, Array]]:
    """Return, for each snapshot, each metric of the training episodes that ended nearest to it."""
    log = read_numbers(run.path / EPISODES, leaving_out=LOST_COPY)
    times = np.array([each["train_seconds"] for each in entries])
    # The last has no episodes after it, so the stretch before the first is as short as its own.
    reach = np.diff(times).mean() / 2 if len(times) > 1 else times[0] / 4
    nearest = np.abs(log["train_seconds"][:, None] - times).argmin(axis=1)
    nearest[log["train_seconds"] < times[0] - reach] = -1
    names = run.profile.metric_names
    return [
        {name: log[f"metric.{name}"][nearest == i] for name in names} for i in range(len(times))
    ]


def _play(
    run: Run, source: Kind, entries: list[Entry], allowance: Allowance, stochastic: bool
) -> list[tuple[Player, Meter]]:
    """Play on seeds that no reported result uses."""
    profile = metered(load_profile(run.profile, {"game.episode_s": allowance.seconds}))
    opponents, snapshots = None, Snapshots(run.path)
    if profile.selfplay.enabled:  # all may beat the bot, which would tell them apart by nothing
        rivals = snapshots.spread(4, len(snapshots.entries) // 3)
        acts = [load(run.path / each["file"]).act for each in rivals]
        opponents = Opponents(profile, acts, profile.selfplay.bot_share)
    meters = [Meter(profile) for _ in entries]
    policies = [load(run.path / entry["file"], stochastic, seed=0) for entry in entries]
    players = [
        Player(policy, profile.knowing(policy.known), opponents, [meter])
        for policy, meter in zip(policies, meters, strict=True)
    ]
    seeds = seed_stream(run.facts["seed"], VALIDATION, allowance.episodes)
    play_episodes(players, source, seeds, allowance.copies)
    return list(zip(players, meters, strict=True))


def _candidate(
    profile: Profile, entry: Entry, metrics: dict[str, float | None], meter: Meter | None
) -> Entry:
    gates = check_gates(profile, {**(meter.measures() if meter else {}), **metrics})
    return {**entry, "metrics": metrics, "gates": gates, "passed": all(g["ok"] for g in gates)}


def _promotion(
    best: Entry, candidates: list[Entry], reason: str, episodes: int, seconds: float
) -> dict[str, Any]:
    chosen = {"checkpoint": best["file"], "passed": best["passed"], "reason": reason}
    return chosen | {"episodes": episodes, "episode_s": seconds, "candidates": candidates}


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
