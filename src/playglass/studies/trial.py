"""Run one trial of a study: train, promote and evaluate."""

import json
import tempfile
from pathlib import Path
from typing import Any

from playglass.errors import RunError
from playglass.evaluation.contest import COUNTS
from playglass.evaluation.promotion import promote
from playglass.runs import folder
from playglass.runs.files import read_json, write_json, writing
from playglass.runs.migrations import trial_as_now
from playglass.studies.spec import Trial
from playglass.workflows.evaluate import evaluate
from playglass.workflows.train import resume, train

FORMAT = 2
SETTINGS, RESULT, RUN = "trial.json", "result.json", "run"


def stored_result(trial: Trial, study: Path) -> dict[str, Any] | None:
    """Return a finished trial's result. One that was begun with other settings is refused."""
    home = study / trial.folder
    stamp = _stamp(trial)
    stored = read_json(home / SETTINGS, FORMAT) if (home / SETTINGS).exists() else stamp
    if stored != stamp:  # profiles may have gained keys since, within one format
        stored = trial_as_now(stored, stamp)
    if json.dumps(stored) != json.dumps(stamp):  # as text, since the order of features matters
        raise RunError(
            f"{home} was run with other settings than the study now has for {trial.variant!r}. "
            f"Choose another --out, or remove {home.parent}."
        )
    return read_json(home / RESULT, FORMAT) if (home / RESULT).exists() else None


class TrialRunner:
    def run(self, trial: Trial, home: Path) -> None:
        """Fill a trial's folder, going on from wherever an earlier attempt stopped."""
        with writing(home):
            home.mkdir(parents=True, exist_ok=True)
        write_json(home / SETTINGS, _stamp(trial))
        result: dict[str, Any] = {"format": FORMAT, "passed_gates": None}
        policy: str | Path = trial.policy
        if trial.policy in ("promoted", "last"):
            run = _trained(trial, home / RUN)
            if trial.policy == "promoted" and run.summary["last_optimized_checkpoint"]:
                promote(run, trial.judging["stochastic"])
                result["passed_gates"] = run.passed_gates
            policy = run.checkpoint
            result |= {key: run.summary[key] for key in ("recorded_interactions", "train_seconds")}
        options = {"source": trial.source, "seed": trial.seed, **trial.judging}
        evaluation = evaluate(trial.profile, policy, **options)
        (judged,) = evaluation["results"]
        result |= {key: judged[key] for key in ("episodes", "algo", *COUNTS)}
        result["episode_s"] = evaluation["episode_s"]
        write_json(
            home / RESULT, result | {"paired": evaluation["paired"], "metrics": judged["metrics"]}
        )


def run_elsewhere(trial: Trial) -> dict[str, bytes]:
    """Run a trial on a machine that shares no disk with the study, and return its files."""
    with tempfile.TemporaryDirectory(prefix="playglass-trial-") as scratch:
        TrialRunner().run(trial, home := Path(scratch))
        files = (path for path in home.rglob("*") if path.is_file())
        return {path.relative_to(home).as_posix(): path.read_bytes() for path in files}


def _stamp(trial: Trial) -> dict[str, Any]:
    return {"format": FORMAT, **trial.settings()}


def _trained(trial: Trial, path: Path) -> folder.Run:
    if not (path / folder.SUMMARY).exists():
        folder.discard(path)  # at most the start of a run that was killed as it opened
        options = {"source": trial.source, "seed": trial.seed, **trial.training}
        run = train(trial.profile, out=path, evaluate=False, **options)
    elif not (run := folder.Run(path)).summary["budget_spent"]:
        run = resume(path, evaluate=False)
    if not run.summary["budget_spent"]:
        raise RunError(f"The trial in {path.parent} was interrupted. Start the study again.")
    return run
