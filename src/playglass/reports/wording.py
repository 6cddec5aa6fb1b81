"""How figures are written, on a page and in a terminal alike."""

from typing import Any

from playglass.profile.judging import EndingMetric, ReadingMetric
from playglass.profile.schema import Profile


def number(value: float | None, sign: str = "") -> str:
    if value is None:
        return "?"
    size = abs(value)
    digits = 0 if size >= 100 else 1 if size >= 10 else 3 if 0 < size < 0.1 else 2
    return f"{value:{sign},.{digits}f}"


def bounds(estimate: dict[str, Any], sign: str = "") -> str:
    if so_far := estimate.get("so_far"):
        return f"not all finished; so far {number(so_far['mean'])}, {bounds(so_far)}"
    if estimate["low"] is None and estimate["high"] is None:
        return "no interval"  # from one sample, or from two totals that were both cut
    if estimate["high"] is None:
        return f"{number(estimate['low'], sign)} or more, as some were cut"
    if estimate["low"] is None:
        return f"{number(estimate['high'], sign)} or less, as some were cut"
    reach = f"{number(estimate['low'], sign)} to {number(estimate['high'], sign)}"
    return f"none finished, so {reach}" if estimate["mean"] is None else reach


def interval(estimate: dict[str, Any], sign: str = "") -> str:
    return f"{number(estimate['mean'], sign)} ({bounds(estimate, sign)})"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def meaning(name: str, profile: Profile) -> str:
    """Say what a metric measures, and which way is good."""
    metric = profile.metrics.get(name)
    if metric is None:
        what = "Seconds that an episode lasts"
    elif metric.description:
        what = metric.description.rstrip(".")
    elif isinstance(metric, ReadingMetric):
        way = {"gain": "The rise in", "loss": "The fall in", "net": "The change in"}[metric.kind]
        what = f"{way} {metric.reading} in {'a minute' if metric.per_minute else 'an episode'}"
        what += f", × {metric.scale:.3g}" * (metric.scale != 1)
    elif isinstance(metric, EndingMetric):
        what = f"The share of episodes that end in “{metric.ending}”"
        what += f", with half for any end but “{metric.against}”" * bool(metric.against)
    else:
        what = "The game's own return"
    return f"{what}. {profile.directions[name].capitalize()} is better."


def finding(comparison: dict[str, Any]) -> str:
    """Say which of two runs is better, and by how much."""
    run, first, metric = comparison["run"], comparison["against"], comparison["metric"]
    if comparison["reason"]:
        return f"{run} cannot be compared with {first}. {comparison['reason']}"
    opening = f"{run} is {comparison['verdict']} than {first}"
    if comparison["verdict"] == "cannot tell":
        opening = f"These episodes cannot tell whether {run} is better than {first}"
    theirs, own = (each["metrics"][metric] for each in comparison["results"])
    means = " against ".join(number(each.get("so_far", each)["mean"]) for each in (own, theirs))
    return (
        f"{opening}: {metric} is {means}, and {comparison['better'][metric]} is better. "
        f"The difference is {interval(comparison['difference'], '+')}."
    )


def protocol(evaluation: dict[str, Any]) -> str:
    """Say in one sentence how an evaluation was made."""
    sped_up = f"sped up {evaluation['speed']:g}×, " if evaluation["speed"] != 1 else ""
    whole = "" if any(each.get("cut_episodes") for each in evaluation["results"]) else "whole "
    return (
        f"{evaluation['results'][0]['episodes']} {whole}episodes each, of at most "
        f"{evaluation['episode_s']:g} s, {sped_up}"
        f"{'on matched seeds' if evaluation['paired'] else 'unpaired'}; 95% intervals."
    )


def caveats(result: dict[str, Any], name: str) -> list[str]:
    """Say what must be known to trust a policy's figures, or a training's."""
    said = [f"The emulator gave {result['emulator_gave']}."] if result.get("emulator_gave") else []
    if cut := result.get("cut_episodes"):
        said.append(
            f"{cut:,} episodes of {name} were cut short, and count as neither won nor lost."
        )
    if lost := result.get("lost_episodes"):
        said.append(
            f"{lost:,} episodes of {name} were lost to a game that crashed or froze, and were "
            "played again. Its figures are those of the rest."
        )
    if refused := result.get("disbelieved_readings"):
        said.append(
            f"{refused:,} readings of {name} were disbelieved, and so neither paid nor counted. If "
            "they were right, widen that reading's `change`."
        )
    if result.get("own_baseline"):
        said.append(f"{name} was compared with a baseline that had its own gunner and step.")
    return said
