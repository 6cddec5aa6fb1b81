"""Run a study file."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playglass.errors import RunError, check_range
from playglass.reports.pages import write_study_report
from playglass.runs import folder
from playglass.runs.files import write_json
from playglass.studies.cluster import check_address, run_on_cluster
from playglass.studies.local import run_locally
from playglass.studies.spec import load_study
from playglass.studies.table import summarise, write_table
from playglass.studies.trial import FORMAT, RUN, stored_result

STUDY, TABLE = "study.json", "table.csv"


def study(
    file: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Run the trials that are not yet done, and write the table and the report."""
    check_range("workers", workers, 1, 1024)
    title, trials = load_study(Path(file))
    if ray is not None:
        check_address(ray)
    home = Path(out or Path("runs") / folder.slug(Path(file).stem))
    if not (home / STUDY).exists():
        folder.require_unused(home)
    claim = folder.lock(home)
    try:
        todo = [trial for trial in trials if stored_result(trial, home) is None]
        write_json(home / STUDY, {"format": FORMAT, "title": title})
        on_progress(len(trials) - len(todo), len(trials))
        if todo:
            done = run_on_cluster(todo, home, ray) if ray else run_locally(todo, home, workers)
            with contextlib.closing(done):
                for count, _ in enumerate(done, len(trials) - len(todo) + 1):
                    on_progress(count, len(trials))
        results = [result for trial in trials if (result := stored_result(trial, home))]
        if len(results) < len(trials):
            raise RunError(f"Some results have gone from {home}. Start the study again.")
        rows = summarise(trials, results)
        summary = {"format": FORMAT, "title": title, "variants": rows}
        write_json(home / STUDY, summary)
        write_table(home / TABLE, title, rows)
        runs: dict[str, list[Path]] = {}
        for trial in trials:
            if (home / trial.folder / RUN).exists():
                runs.setdefault(trial.variant, []).append(home / trial.folder / RUN)
        write_study_report(summary, runs, [trial.profile for trial in trials], home / folder.REPORT)
    finally:
        claim.release()
    return summary | {"report": str(home / folder.REPORT), "table": str(home / TABLE)}
