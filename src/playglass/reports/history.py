"""The charts of how runs went, from their logs."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.desktop.pacing import LATE_SHARE
from playglass.evaluation.metrics import is_share
from playglass.learn.ppo import KL_STOP
from playglass.learn.registry import LEARNERS
from playglass.reports import charts, wording
from playglass.reports.charts import Chart
from playglass.runs import folder
from playglass.runs.files import read_json
from playglass.runs.logs import read_numbers
from playglass.sources.registry import SOURCES

_EPISODES_NOTE = "A running mean of training episodes, which explore. Short ones finish first."
_EPISODES, _SHARE_EPISODES = 5, 20  # a share of fewer would leap between 0 and 1
_LOGARITHMIC = ("value_loss", "cost", "td_loss")


class History:
    """One run's logs, as columns."""

    def __init__(self, path: Path) -> None:
        self.run = folder.Run(path)
        self.profile, self.summary = self.run.profile, self.run.summary
        names = folder.EPISODES, folder.CYCLES, folder.EPOCHS
        self.logs = {name: read_numbers(path / name) for name in names}
        # What a closing evaluation left is out of date once the run has been resumed.
        judged = "evaluations" in self.summary
        self.play = read_json(path / folder.PLAY, folder.FORMAT) if judged else None
        self.clip = (
            (path / folder.CLIP).read_bytes() if judged and (path / folder.CLIP).exists() else None
        )

    def column(self, log: str, name: str) -> list[tuple[Array, Array]]:
        """Return a column against the steps, or nothing if it is missing or empty."""
        columns = self.logs[log]
        return [(columns["step"], columns[name])] if len(columns.get(name, ())) else []


Groups = Mapping[str, Sequence[History]]


def _series(groups: Groups, log: str, name: str) -> charts.Series:
    """A group with no such column keeps its place, and so has one colour in every chart."""
    found = {
        label: [line for h in runs for line in h.column(log, name)]
        for label, runs in groups.items()
    }
    return found if any(found.values()) else {}


def _trend(series: charts.Series, least: int) -> charts.Series:
    """Smooth each line over a twentieth of its points, or over so many if it has enough."""
    return {
        label: [
            (xs, charts.smoothed(ys, max(1, min(least, len(ys) // 3), len(ys) // 20)))
            for xs, ys in lines
        ]
        for label, lines in series.items()
    }


def learning_charts(groups: Groups) -> list[Chart]:
    runs = [history for each in groups.values() for history in each]
    result = []
    for metric in dict.fromkeys(name for h in runs for name in h.profile.metric_names):
        if series := _series(groups, folder.EPISODES, f"metric.{metric}"):
            marks: dict[str, float] = {}
            if len(runs) == 1:
                for each in runs[0].summary.get("evaluations", ()):
                    mean = each["results"][0]["metrics"][metric]["mean"]
                    if each["episode_s"] == runs[0].profile.game.episode_s and mean is not None:
                        marks.setdefault("random", mean)
            profile = next(h.profile for h in runs if metric in h.profile.metric_names)
            trend = _trend(series, _SHARE_EPISODES if is_share(profile, metric) else _EPISODES)
            note = f"{wording.meaning(metric, profile)} {_EPISODES_NOTE}"
            result.append(Chart(metric, note, charts.lines(trend, marks)))
    if series := _series(groups, folder.CYCLES, "reward"):
        note = "What the learner is paid. It is shaped, so it is no measure of skill."
        result.append(Chart("Reward a step", note, charts.lines(_trend(series, 1))))
    return result


def learner_charts(groups: Groups) -> list[Chart]:
    profiles = [history.profile for each in groups.values() for history in each]
    most = {math.log(math.prod(profile.action_sizes)) for profile in profiles}
    targets = {profile.ppo.target_kl for profile in profiles}
    entropy_marks = {"maximum": min(most)} if len(most) == 1 else {}
    kl_marks = {"target": min(targets), "stop": KL_STOP * min(targets)} if len(targets) == 1 else {}
    result = []
    for column, title, note, marks in (
        ("entropy_loss", "Entropy", "At the maximum, the policy is random.", entropy_marks),
        ("policy_loss", "Policy loss", "The clipped objective; its level says little.", {}),
        ("value_loss", "Value loss", "The critic's squared error, on a log scale.", {}),
        ("kl", "KL", "How far an epoch has moved from the policy that played.", kl_marks),
        ("clip_fraction", "Clip fraction", "The share of samples held back by the clip.", {}),
        ("cost", "Cost", "The mean of ½(Q − target)² in each cycle, on a log scale.", {}),
        ("td_loss", "TD loss", "The Huber loss of Q, on a log scale.", {}),
        ("mean_q", "Mean Q", "Of the actions in the replayed samples.", {}),
        ("epsilon", "Epsilon", "The chance of starting a random action.", {}),
    ):
        if series := _series(groups, folder.EPOCHS, column):
            if column == "entropy_loss":
                series = {name: [(x, -y) for x, y in each] for name, each in series.items()}
            result.append(
                Chart(title, note, charts.lines(series, marks, log=column in _LOGARITHMIC))
            )
    return result


def behaviour_charts(history: History) -> list[Chart]:
    profile, cycles, play = history.profile, history.logs[folder.CYCLES], history.play
    result = []
    if play is not None:
        where = f"{play['steps']:,} steps of evaluation in {SOURCES[play['source']].in_words}"
        if profile.tracking.player is not None:
            uri = charts.heat_map(np.array(play["visits"]), profile.game.size, _backdrop(history))
            result.append(Chart("Where the player went", f"{where}. Yellow is most often.", uri))
        if mapped := play["value_map"]:
            uri = charts.value_map(np.array(mapped["values"], float), np.array(mapped["moves"]))
            kind = LEARNERS[history.run.facts["algo"]].value_name
            note = f"{kind} and the greedy move, had the player stood on each tile."
            note += f" The mean of {mapped['steps']} steps."
            result.append(Chart("Value map", note, uri))
        for group, counts in play["action_counts"].items():
            used = {name: count / max(1, play["steps"]) for name, count in counts.items()}
            result.append(
                Chart(f"Actions in play: {group}", f"{where}.", charts.bars(used, "share of steps"))
            )
    if len(cycles["step"]):
        for group, actions in profile.actions.items():
            uri = charts.shares(cycles["step"], {a: cycles[f"action.{group}.{a}"] for a in actions})
            result.append(
                Chart(f"Actions in training: {group}", "Each one's share of the steps.", uri)
            )
        if terms := {
            name: history.column(folder.CYCLES, f"reward.{name}") for name in profile.reward
        }:
            result.append(
                Chart(
                    "Reward by term", "The mean of each in a step.", charts.lines(_trend(terms, 1))
                )
            )
    return result


def timing_charts(history: History) -> list[Chart]:
    timing, cycles = history.summary["timing"], history.logs[folder.CYCLES]
    if timing is not None:
        step_ms = 1000 * history.profile.controls.step_s
        work = charts.histogram(timing["work_ms_counts"], "ms", step_ms)
        late = charts.histogram(timing["late_ms_counts"], "ms", LATE_SHARE * step_ms)
        missed = f"{timing['missed_deadlines']:,} of {timing['steps']:,} deadlines were missed."
        return [
            Chart(
                "Work in a step",
                "From the first capture to the last input, in all copies of the game.",
                work,
            ),
            Chart("Lateness of a step", missed, late),
        ]
    if len(cycles["step"]) < 2:
        return []
    rates = cycles["transitions"][1:] / np.maximum(np.diff(cycles["train_seconds"]), 1e-6)
    uri = charts.lines({"": [(cycles["step"][1:], rates)]})
    return [
        Chart("Steps a second", "Acting and learning. The game waits, so no step is late.", uri)
    ]


def _backdrop(history: History) -> Array | None:
    path = history.run.path / folder.BACKDROP
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR) if path.exists() else None
