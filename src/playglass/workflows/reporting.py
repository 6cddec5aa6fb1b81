"""Write the report of a run, or one that compares runs."""

import os
from pathlib import Path

from playglass.errors import PlayglassError
from playglass.reports.pages import write_run_report
from playglass.runs.folder import REPORT, Run

MAX_RUNS = 10


def report(*runs: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Path:
    """Write one self-contained HTML file from what the run folders hold, and return its path."""
    if not 1 <= len(runs) <= MAX_RUNS:
        raise PlayglassError(f"A report takes 1 to {MAX_RUNS} runs. For more, use a study.")
    opened = [Run(run) for run in runs]
    path = Path(out or (opened[0].path / REPORT if len(opened) == 1 else "comparison.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise PlayglassError(f"A report is a web page. End {path} in .html.")
    write_run_report(opened, path)
    return path
