"""Self-contained HTML reports. Every name is escaped; a page has no script and fetches nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from playglass.profile.schema import Profile
from playglass.reports import charts, history, wording
from playglass.reports.charts import Chart
from playglass.reports.history import History
from playglass.runs.files import write_atomically
from playglass.runs.folder import Run
from playglass.sources.registry import SOURCES


def names_of(runs: Sequence[Run]) -> list[str]:
    names = [run.path.resolve().name for run in runs]
    if len(set(names)) < len(names):
        return [f"{index}: {run.path}" for index, run in enumerate(runs, 1)]
    return names


def write_run_report(
    runs: Sequence[Run], path: Path, comparisons: Sequence[dict[str, Any]] = ()
) -> None:
    names = names_of(runs)
    histories = {name: History(run.path) for name, run in zip(names, runs, strict=True)}
    groups = {name: [each] for name, each in histories.items()}
    sections = {"Learning": history.learning_charts(groups)}
    for name, each in histories.items():
        heading = "Behaviour and timing" + (f" of {name}" if len(runs) > 1 else "")
        sections[heading] = history.behaviour_charts(each) + history.timing_charts(each)
    sections["The learner"] = history.learner_charts(groups)
    clips = {n: charts.data_uri("video/mp4", h.clip) for n, h in histories.items() if h.clip}
    title = names[0] if len(runs) == 1 else f"{len(runs)} runs compared"
    parts = {"sections": sections, "clips": clips, "comparisons": comparisons}
    _write(path, "run.html", title=title, runs=histories, **parts)


def write_study_report(
    study: dict[str, Any],
    runs: Mapping[str, Sequence[Path]],
    profiles: Sequence[Profile],
    path: Path,
) -> None:
    rows, outcomes = study["variants"], []
    meanings = {
        metric: wording.meaning(metric, profile)
        for profile in reversed(profiles)
        for metric in profile.metric_names
    }
    for metric in dict.fromkeys(name for row in rows for name in row["metrics"]):
        estimates = {
            row["variant"]: row["metrics"][metric] for row in rows if metric in row["metrics"]
        }
        note = f"{meanings[metric]} The mean, its 95% interval, and a tick for each seed."
        outcomes.append(Chart(metric, note, charts.intervals(estimates, metric)))
    groups = {name: [History(each) for each in paths] for name, paths in runs.items()}
    sections = {
        "Outcomes": outcomes,
        "Learning": history.learning_charts(groups),
        "The learner": history.learner_charts(groups),
    }
    _write(
        path, "study.html", title=study["title"], rows=rows, sections=sections, meanings=meanings
    )


def _write(path: Path, template: str, **values: Any) -> None:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    phrases = (
        "number",
        "bounds",
        "interval",
        "duration",
        "meaning",
        "finding",
        "protocol",
        "caveats",
    )
    pages.filters |= {name: getattr(wording, name) for name in phrases}
    pages.filters["thousands"] = "{:,}".format
    pages.globals["SOURCES"] = SOURCES
    write_atomically(path, pages.get_template(template).render(values).encode(errors="replace"))
