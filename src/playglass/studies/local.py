"""Run trials in processes on this machine."""

import contextlib
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

import psutil

from playglass.sources.registry import SOURCES
from playglass.studies.spec import Trial
from playglass.studies.trial import TrialRunner
from playglass.training.workers import Remote


def run_locally(
    trials: list[Trial], study: Path, workers: int | None
) -> Generator[Trial, None, None]:
    """Yield each trial once its folder is complete."""
    cores = psutil.cpu_count(logical=False) or 1
    # A real-time trial has games, an actor and a learner to run.
    workers = workers or (max(1, cores // 2) if SOURCES[trials[0].source].real_time else cores)
    waiting = trials[::-1]
    running: dict[Future[None], tuple[Remote, Trial]] = {}

    def start(worker: Remote) -> None:
        if waiting:
            trial = waiting.pop()
            running[worker.submit("run", trial, study / trial.folder)] = worker, trial

    with contextlib.ExitStack() as stack:
        for _ in trials[:workers]:
            start(stack.enter_context(contextlib.closing(Remote(TrialRunner))))
        while running:
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                worker, trial = running.pop(future)
                future.result()
                start(worker)
                yield trial
