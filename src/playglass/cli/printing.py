"""Print the results of workflows for people."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from playglass.cli.terminal import console
from playglass.profile.judging import PROBE_MEASURES
from playglass.reports.wording import caveats, duration, finding, interval, number, protocol

Result = dict[str, Any]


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
    rows = [
        (p["name"], ", ".join(p["sources"]), "yes" if p["pretrained"] else "no", p["description"])
        for p in result["profiles"]
    ]
    _table(("profile", "sources", "pretrained", "description"), rows)


def sight(result: Result) -> None:
    _say("{}×{} pixels; screen: {}".format(*result["size"], result["screen"] or "none (in play)"))
    rows = []
    for name, found in [*result["objects"].items(), *result["terrain"].items()]:
        rows += [
            (name, *(f"{each[key]:.1f}" for key in ("x", "y", "width", "height"))) for each in found
        ] or [(name, "not found")]
    for each in result["found"]:
        name = "player" if each["is_player"] else f"class {each['class']}"
        rows.append((name, *(f"{each[key]:.1f}" for key in ("x", "y", "width", "height"))))
    _table(("", "x", "y", "width", "height"), rows)
    for name, value in result["readings"].items():
        why = result["unreadable"].get(name)
        _say(f"{name}: unreadable, since {why}." if value is None else f"{name}: {value:.10g}")
    if result["warning"]:
        _say(result["warning"])
    if files := result.get("frames"):
        fewer = " Random play showed no others." * (len(files) < result["frames_wanted"])
        _say(f"Saved {len(files)} frames in {Path(files[0]).parent}; above is the last.{fewer}")


def _spread(figures: Result) -> str:
    if "median" not in figures:
        return ""
    middle = f"median {number(figures['median'])}, SD {number(figures['std'])}"
    if "iqm" in figures:
        return f"{middle}, IQM {number(figures['iqm']['mean'])}"
    return f"{middle}; each: {'  '.join(map(number, figures['values']))}"


def _named(metric: str, better: Result) -> str:
    return f"{metric} (lower is better)" if better.get(metric) == "lower" else metric


def _comparison(rows: list[Result], label: str, better: Result) -> None:
    """Print a table for each metric, with a line for each policy or variant."""
    for metric in rows[0]["metrics"]:
        lines = []
        for row in (row for row in rows if metric in row["metrics"]):
            figures, gap = row["metrics"][metric], (row["against_first"] or {}).get(metric)
            compared = f"{gap['verdict']}: {interval(gap, '+')}" if gap else ""
            if gap and (odds := gap.get("probability_of_improvement")):
                compared += f", P(better) {odds['mean']:.2f}"
            lines.append((row[label], interval(figures), compared, _spread(figures)))
        _say()
        against = "against the first" if len(rows) > 1 else ""
        _table((_named(metric, better), "mean", against, "spread"), lines)


def _verdicts(rows: list[Result], label: str) -> None:
    _say()
    for row in rows[1:]:
        metric = next(iter(row["metrics"]))
        verdict = row["verdict"] or "not comparable"
        _say(f"{row[label]} against {rows[0][label]}, by {metric}: {verdict}.")


def evaluation(result: Result) -> None:
    against = f", against {result['opponent']}" if result["opponent"] else ""
    _say(f"{result['profile']} on {result['source']}{against}: {protocol(result)}")
    _comparison(result["results"], "policy", result["better"])
    _verdicts(result["results"], "policy")
    for caveat in caveats(result, ""):
        _say(caveat)
    for each in result["results"]:
        if each["algo"]:
            _say(f"{each['policy']} was trained by {each['algo']} on {each['trained_on']}.")
        _help_given(each, each["policy"])
        if each["passed_gates"] is False:
            _say(f"{each['policy']} did not pass its gates.")
    if (timing := result["timing"]) and timing["missed_deadlines"]:
        _say(f"Missed {timing['missed_deadlines']:,} of {timing['steps']:,} deadlines.")


def _help_given(result: Result, name: str) -> None:
    for caveat in caveats(result, name):
        _say(caveat)
    if result["pretraining"]:
        _say(f"{name} started from {result['pretraining']}.")
    if result["clock_control"]:
        _say(f"{name} was trained with the game {result['clock_control']}.")


def check(outcome: Any) -> None:
    _say(f"{'ok    ' if outcome.ok else 'FAILED'}  {outcome.name}: {outcome.detail}")


def diagnosis(result: Result) -> None:
    failed = [each["name"] for each in result["checks"] if not each["ok"]]
    _say(
        f"\nTo mend: {', '.join(failed)}."
        if failed
        else f"\n{result['profile']} is ready to train."
    )


def finding_lines(result: Result) -> list[str]:
    return [
        f"{'sure' if each['sure'] else 'UNSURE':6}  {each['name']:7}  {each['detail']}"
        for each in result["findings"]
    ]


def discovery(result: Result) -> None:
    _say("\n".join([*finding_lines(result), ""]))
    if result["picture"]:
        _say(f"{'Picture:' if result['ok'] else 'It saw:':9}  {result['picture']}")
    _say(f"Profile:   {result['profile']}")
    if result["ok"]:
        demos = f" --demos {_quoted(Path(result['recording']))}" if result["recording"] else ""
        _say(f"Train it:  playglass train {_quoted(Path(result['profile']))}{demos} --minutes 10")


def recording_began(profile: Any) -> None:
    key = profile.window.stop_key.upper()
    console(stderr=True).print(f"Recording while the game has the focus. {key} or Ctrl-C stops.")


def recording(result: Result) -> None:
    size = f"{result['frames']:,} frames, {result['bytes'] / 2**20:.1f} MB"
    _say(f"Recorded {result['seconds']:.0f} s of play ({size}).")
    _say(f"Learn from it:  playglass train PROFILE --demos {_quoted(Path(result['recording']))}")


def study(result: Result) -> None:
    first = result["variants"][0]
    _say(
        f"{result['title']}: {len(first['seeds'])} seeds on {first['source']}, "
        f"{first['episodes']} episodes each; 95% t intervals over seeds."
    )
    _comparison(result["variants"], "variant", first["better"])
    _verdicts(result["variants"], "variant")
    for row in result["variants"]:
        if row["algo"]:
            _say(f"{row['variant']} was trained by {row['algo']}.")
        for caveat in caveats(row, row["variant"]):
            _say(caveat)
    _say(f"\nTable:  {result['table']}\nReport: {result['report']}")


def probe(result: Result) -> None:
    by = f" ({result['algo']})" if result["algo"] else ""
    _say(
        f"{result['policy']}{by} in {result['profile']} on {result['source']}: "
        f"{result['steps']} steps"
    )
    rows = [
        (f"actions: {group}", "  ".join(f"{name} {count}" for name, count in counts.items()))
        for group, counts in result["action_counts"].items()
    ]
    for name in (*PROBE_MEASURES, "max_entropy", "episodes_ended"):
        if (value := result.get(name)) is not None:
            rows.append((name, str(value) if isinstance(value, int) else number(value)))
    for name, figures in result["readings"].items():
        rows.append((name, "  ".join(f"{key} {number(value)}" for key, value in figures.items())))
    _table(("measure", "value"), rows + [(k, number(v)) for k, v in result["metrics"].items()])
    _say()
    for gate in result["gates"]:
        outcome = "passed" if gate["ok"] else "FAILED"
        _say(f"{outcome}  {gate['name']} is {number(gate['value'])}; it must be {gate['wanted']}")


def report(result: Result) -> None:
    for each in result.get("runs", ()):
        budget = f"{each['recorded_interactions']:,} steps in {duration(each['train_seconds'])}"
        start = f", starting from {each['pretraining']}" if each["pretraining"] else ""
        _say(f"{each['run']}: {each['algo']} on {each['source']}, {budget}{start}.")
    for each in result.get("comparisons", ()):
        _say(finding(each))
    _say(result["report"])


def run(result: Result) -> None:
    _say(
        f"{result['status'].capitalize()} after {result['train_seconds']:.1f} s "
        f"of {result['algo']}: "
        f"{result['recorded_interactions']:,} steps = {result['optimized_transitions']:,} learned "
        f"from in {result['completed_cycles']:,} cycles + "
        f"{result['partial_rollout_interactions']:,} in an unfinished rollout + "
        f"{result['discarded_interactions']:,} discarded."
    )
    _help_given(result, "The training")
    if timing := result["timing"]:
        _say(f"Missed {timing['missed_deadlines']:,} of {timing['steps']:,} deadlines.")
    if result["last_optimized_checkpoint"] is None:
        _say("It stopped before its first update, so there is no policy yet.")
    else:
        unchecked = {"reason": "No snapshot was validated, so the last one plays."}
        _say(result.get("promotion", unchecked)["reason"])
    for each in result.get("evaluations", ()):
        _say(f"\nOn {each['source']}: {protocol(each)}")
        random, trained = each["results"]
        rows = [
            (label, interval(figures), interval(random["metrics"][name]), gap["verdict"])
            for name, figures in trained["metrics"].items()
            for gap, label in [
                (trained["against_first"][name], _named(name, each.get("better", {})))
            ]
        ]
        _table(("", "this run", "random", "verdict"), rows)
        for caveat in caveats(trained, "this run") + caveats(random, "random"):
            _say(caveat)
    if "not_judged" in result:
        _say(f"There is no verdict. {result['not_judged']}")
    _say()
    folder = Path(result["run"])
    if result["report"]:
        _say(f"Report:    {result['report']}")
    if result["last_optimized_checkpoint"] is not None:
        _say(f"Watch it:  playglass watch {_quoted(folder / 'profile.toml')} {_quoted(folder)}")
    _say(f"Go on:     playglass train --resume {_quoted(folder)}")


def _quoted(path: Path) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
