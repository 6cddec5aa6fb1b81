"""Print the results of workflows for people."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.table import Table

from playglass.cli.terminal import console

Result = dict[str, Any]


def number(value: float | None, sign: str = "") -> str:
    if value is None:
        return "?"
    return f"{value:{sign},.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _interval(estimate: Result, sign: str = "") -> str:
    mean, low, high = (number(estimate[key], sign) for key in ("mean", "low", "high"))
    return f"{mean} ({low} to {high})" if estimate["high"] is not None else mean


def _table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console().print(table)


def _say(text: str = "") -> None:
    console().print(text, soft_wrap=True)


def profiles(result: Result) -> None:
    rows = [(p["name"], ", ".join(p["sources"]), p["description"]) for p in result["profiles"]]
    _table(("profile", "sources", "description"), rows)


def sight(result: Result) -> None:
    _say("{}×{} pixels; screen: {}".format(*result["size"], result["screen"] or "none (in play)"))
    rows = []
    for name, found in [*result["objects"].items(), *result["terrain"].items()]:
        rows += [
            (name, *(f"{each[key]:.1f}" for key in ("x", "y", "width", "height"))) for each in found
        ] or [(name, "not found")]
    _table(("", "x", "y", "width", "height"), rows)
    for name, value in result["readings"].items():
        _say(f"{name}: {'unreadable' if value is None else f'{value:.10g}'}")


def evaluation(result: Result) -> None:
    first = result["results"][0]
    _say(
        f"{result['profile']} on {result['source']}: {first['episodes']} episodes each, of at most "
        f"{result['episode_s']:g} s, {'on matched seeds' if result['paired'] else 'unpaired'}. "
        "95% intervals."
    )
    rows = []
    for each in result["results"]:
        for index, (name, estimate) in enumerate(each["metrics"].items()):
            gap = (each["against_first"] or {}).get(name)
            compared = f"{gap['verdict']}: {_interval(gap, '+')}" if gap else ""
            rows.append(("" if index else each["policy"], name, _interval(estimate), compared))
    against = f"against {first['policy']}" if len(result["results"]) > 1 else ""
    _table(("policy", "metric", "mean", against), rows)


def run(result: Result) -> None:
    _say(
        f"{result['status'].capitalize()} after {result['train_seconds']:.1f} s: "
        f"{result['recorded_interactions']:,} steps = {result['optimized_transitions']:,} learned "
        f"from in {result['completed_cycles']:,} cycles + "
        f"{result['partial_rollout_interactions']:,} in an unfinished rollout + "
        f"{result['discarded_interactions']:,} discarded."
    )
    if timing := result["timing"]:
        _say(f"Missed {timing['missed_deadlines']:,} of {timing['steps']:,} deadlines.")
    for each in result.get("evaluations", ()):
        _say()
        evaluation(each)
    _say()
    if result["last_optimized_checkpoint"] is None:
        _say("It stopped before its first update, so there is no policy yet.")
    else:
        _say(f"Watch it:  playglass watch {result['run']}/profile.toml {result['run']}")
    _say(f"Go on:     playglass train --resume {result['run']}")
