"""Train a policy, or go on with a run."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path

import torch

from playglass.envs.arena import Arena
from playglass.errors import GameError, PlayglassError, TrainingError, require_extra
from playglass.learn.algorithms import algorithm
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.runs import folder
from playglass.runs.folder import Run
from playglass.sources.choose import source_name
from playglass.workflows.limits import check_range
from playglass.workflows.policies import blueprint
from playglass.workflows.remote import Local, Remote, Worker
from playglass.workflows.training.loop import ControlLoop, Progress
from playglass.workflows.training.messages import Budget, Plan
from playglass.workflows.training.pool import Pool
from playglass.workflows.training.trainee import Trainee

_LARGE_MINIBATCH, _MAX_THREADS = 512, 4


class Listener:
    """Told how a training is going. Override what you need; keep it quick."""

    def started(self, plan: Plan) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def checking(self, what: str) -> None: ...


def train(
    profile: ProfileLike,
    *,
    source: str | None = None,
    algo: str = "ppo",
    minutes: float | None = None,
    steps: int | None = None,
    instances: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    overrides: Overrides = (),
    evaluate: bool = True,
    listener: Listener | None = None,
) -> Run:
    """Train a new policy. Ctrl-C saves the run and returns it.

    Unless `evaluate` is false, the best snapshot is then promoted, played beside `random`, and
    reported on.
    """
    check_range("seed", seed, 0, 2**62)
    check_range("instances", instances, 1, 2**20)
    game = load_profile(profile, overrides)
    where = source_name(game, source)
    algorithm(algo).model(*blueprint(game, algo))  # refuses what it cannot learn, before any start
    budget = _budget(minutes, steps) or Budget(seconds=60 * game.train.minutes[where])
    if instances is None:
        instances = game.train.instances[where]
        needed = algorithm(algo).cycle_steps(game, where, instances)
        if steps is not None and steps < needed:  # too few for a single update
            instances = max(1, instances * steps // (4 * needed))
    path = folder.default_path(game) if out is None else Path(out)
    folder.require_unused(path)
    plan = Plan(path, game, where, algo, instances, seed, budget, resuming=False)
    return _train(plan, evaluate, listener or Listener())


def resume(
    run: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    evaluate: bool = True,
    listener: Listener | None = None,
) -> Run:
    """Go on with a run for so much more, or else to the end of its last budget."""
    old = Run(run)
    facts, budget = old.facts, _budget(minutes, steps)
    settings = (facts[key] for key in ("source", "algo", "instances", "seed"))
    plan = Plan._make([old.path, old.profile, *settings, budget, True])
    return _train(plan, evaluate, listener or Listener())


def _budget(minutes: float | None, steps: int | None) -> Budget | None:
    check_range("minutes", minutes, 0.0001, 1e6)
    check_range("steps", steps, 1, 2**62)
    if minutes is not None and steps is not None:
        raise PlayglassError("Give --minutes or --steps, not both.")
    if minutes is not None:
        return Budget(seconds=60 * minutes)
    return None if steps is None else Budget(steps=steps)


def _train(plan: Plan, evaluate: bool, listener: Listener) -> Run:
    if plan.profile.train.tensorboard:
        require_extra("tensorboard", "train.tensorboard")
    with contextlib.ExitStack() as stack:
        stack.enter_context(_torch_threads(plan))
        pool = Pool(plan) if plan.profile.selfplay.enabled else None
        opponents = pool.opponents if pool else None
        arena = stack.enter_context(Arena(plan.profile, plan.source, plan.instances, opponents))
        trainee: Worker = (
            Remote(Trainee, plan, humble=True) if arena.real_time else Local(Trainee, plan)
        )
        stack.callback(trainee.close)
        interrupted = _run_loop(plan, arena, pool, trainee, listener)
    run = Run(plan.path)
    if evaluate:
        from playglass.workflows.closing import close_run

        close_run(run, listener.checking, hurry=interrupted)
    return run


def _run_loop(
    plan: Plan, arena: Arena, pool: Pool | None, trainee: Worker, listener: Listener
) -> bool:
    """Return whether the training was interrupted."""
    start = trainee.submit("open").result()
    failed = True
    try:
        loop = ControlLoop(plan, arena, pool, trainee, start)
        with _stop_signals() as stop:
            listener.started(plan)
            try:
                loop.run(stop.is_set, listener.progressed)
            except GameError:
                trainee.submit("finish", loop.wind_up(game_failed=True), "failed").result()
                raise
            status = "interrupted" if stop.is_set() else "finished"
            trainee.submit("finish", loop.wind_up(game_failed=False), status).result()
        failed = False
    except TrainingError:
        with contextlib.suppress(PlayglassError):
            trainee.submit("fail").result()
        raise
    finally:
        with contextlib.suppress(PlayglassError):
            trainee.submit("close", failed).result()
    return stop.is_set()


@contextlib.contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a request, so that they never land inside an update."""
    stop, before = threading.Event(), {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            before[number] = signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def _torch_threads(plan: Plan) -> Iterator[None]:
    """Small batches run faster on one thread, and real games need the other cores."""
    before = torch.get_num_threads()
    large = (
        plan.source != "window"
        and algorithm(plan.algo).batch_size(plan.profile, plan.source) >= _LARGE_MINIBATCH
    )
    torch.set_num_threads(min(before, _MAX_THREADS) if large else 1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
