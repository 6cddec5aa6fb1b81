"""Say whether one run's policy plays better than another's."""

import math
from typing import Any

from playglass import stats
from playglass.errors import PlayglassError
from playglass.evaluation.contest import contest, line_up
from playglass.evaluation.metrics import is_rate, is_share
from playglass.profile.schema import Profile
from playglass.runs.folder import Run
from playglass.sources.contract import Kind
from playglass.sources.registry import SOURCES

Result = dict[str, Any]

_WHICH_GAME = {"simulator", "environment", "url", "command", "sticky_actions"}


class _NotAlike(PlayglassError):
    """The two runs' figures do not measure the same thing."""


def compare(first: Run, other: Run) -> Result:
    """Judge `other` against `first`, by the first's metrics. No window is opened.

    In the simulator both play the same seeds now. Otherwise their closing checks are compared;
    where those are not alike and the game waits for each step, both play after all.
    """
    main = first.profile.metric_names[0]
    kinds = [SOURCES[run.facts["source"]] for run in (first, other)]
    source = max(kinds, key=lambda kind: (kind.real_time, kind.has_frames))
    result: Result = {"metric": main, "better": first.profile.directions, "reason": None}
    try:
        if _game_of(first.profile) != _game_of(other.profile):
            raise _NotAlike("They play different games.")
        result |= _figures(first, other, source)
    except PlayglassError as error:
        return result | {"verdict": "cannot tell", "difference": None, "reason": str(error)}
    gap = result["against_first"][main]
    difference = {key: gap[key] for key in stats.Estimate._fields}
    return result | {"verdict": gap["verdict"], "difference": difference}


def _game_of(profile: Profile) -> object:
    return profile.game.model_dump(include=_WHICH_GAME), profile.window.attach and profile.window


def _figures(first: Run, other: Run, source: Kind) -> Result:
    if source.has_frames:
        try:
            return _from_closing_checks(first, other, source)
        except _NotAlike:
            if source.real_time:
                raise
    players = line_up(first.profile, [first, other], seed=0, stochastic=False)
    played = contest(first.profile, players, source, source.eval_episodes, source.eval_copies, 0)
    results = played["results"]
    return _summed_up(source, results, results[1]["against_first"], paired=True)


def _from_closing_checks(first: Run, other: Run, source: Kind) -> Result:
    fix = f"To play them side by side: playglass eval PROFILE {first.path} {other.path}"
    checks = []
    for run in (first, other):
        found = [e for e in run.summary.get("evaluations", ()) if e["source"] == source.name]
        if not found:
            raise _NotAlike(f"{run.path} has no closing check in {source.in_words}. {fix}")
        checks.append(found[-1])
    results = [check["results"][1] for check in checks]
    names = [n for n in first.profile.metric_names if _means_the_same(n, first, other)]
    if first.profile.metric_names[0] not in names:
        raise _NotAlike(
            f"Their profiles measure {first.profile.metric_names[0]} differently. {fix}"
        )
    same_cut = checks[0]["episode_s"] == checks[1]["episode_s"]
    gaps = {name: _gap(first.profile, name, results, same_cut) for name in names}
    return _summed_up(source, results, gaps, paired=False)


def _means_the_same(name: str, *runs: Run) -> bool:
    def meaning(profile: Profile) -> object:
        metric = profile.metrics.get(name)
        limit_s = None if is_rate(profile, name) else profile.game.episode_s
        return metric and metric.model_dump(exclude={"description"}), limit_s

    return meaning(runs[0].profile) == meaning(runs[1].profile)


def _gap(profile: Profile, name: str, results: list[Result], same_cut: bool) -> Result:
    """A total that was cut could have grown, unless the other was cut as soon and as often."""
    figures = [result["metrics"][name] for result in results]
    theirs, own = (stats.Estimate.from_json(each.get("so_far", each)) for each in figures)
    gap = stats.independent_difference(own, theirs)
    cut = [
        result.get("cut_episodes", 0) / result["episodes"] if "so_far" in each else 0
        for result, each in zip(results, figures, strict=True)
    ]
    if is_share(profile, name):
        gap = stats.unless_too_few(gap, *(result["episodes"] for result in results))
    elif same_cut:
        gap = stats.still_growing(gap, cut[1], cut[0])
    else:
        gap = stats.widened(gap, *(math.inf if share else 0 for share in cut))
    return gap.as_json() | {"verdict": stats.verdict(gap, profile.higher_is_better(name))}


def _summed_up(source: Kind, results: list[Result], gaps: Result, paired: bool) -> Result:
    kept = "episodes", "lost_episodes", "cut_episodes", "metrics"
    sides = [{key: result[key] for key in kept if key in result} for result in results]
    return {"source": source.name, "paired": paired, "results": sides, "against_first": gaps}
