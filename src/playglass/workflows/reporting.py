"""Write the report of a run, or one that compares runs."""

import os
from pathlib import Path
from typing import Any

from playglass.errors import PlayglassError
from playglass.evaluation.comparison import compare
from playglass.reports.pages import names_of, write_run_report
from playglass.runs.folder import REPORT, Run

MAX_RUNS = 10


def report(*runs: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Path:
    """Write one self-contained HTML file on some runs, and return its path."""
    return Path(compare_runs(*runs, out=out)["report"])


def compare_runs(
    *runs: str | os.PathLike[str], out: str | os.PathLike[str] | None = None
) -> dict[str, Any]:
    """Write that report, and return what `report --json` prints.

    Of several runs, the verdict is that of the second against the first.
    """
    if not 1 <= len(runs) <= MAX_RUNS:
        raise PlayglassError(f"A report takes 1 to {MAX_RUNS} runs. For more, use a study.")
    opened = [Run(run) for run in runs]
    path = Path(out or (opened[0].path / REPORT if len(opened) == 1 else "comparison.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise PlayglassError(f"A report is a web page. End {path} in .html.")
    names = names_of(opened)
    comparisons = [
        {"run": name, "against": names[0]} | compare(opened[0], run)
        for name, run in zip(names[1:], opened[1:], strict=True)
    ]
    write_run_report(opened, path, comparisons)
    if not comparisons:
        return {"report": str(path)}
    trainings = [_training(name, run) for name, run in zip(names, opened, strict=True)]
    verdict = comparisons[0]["verdict"]
    return {"report": str(path), "verdict": verdict, "runs": trainings, "comparisons": comparisons}


def _training(name: str, run: Run) -> dict[str, Any]:
    summary = run.summary
    return {
        "run": name,
        **{key: run.facts.get(key) for key in ("algo", "source", "pretraining")},
        **{key: summary[key] for key in ("recorded_interactions", "train_seconds")},
    }
