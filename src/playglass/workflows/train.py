"""Train a policy, or go on with a run."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from playglass.envs.arena import Arena
from playglass.errors import GameError, PlayglassError, Stopped, TrainingError, require_extra
from playglass.learn.algorithms import algorithm
from playglass.learn.eye import check_device
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.schema import Profile
from playglass.runs import folder
from playglass.runs.folder import Run
from playglass.sources.choose import NORMAL, source_name
from playglass.workflows import calibration
from playglass.workflows.limits import check_range
from playglass.workflows.policies import PolicyLike, blueprint
from playglass.workflows.remote import Local, Remote, Worker
from playglass.workflows.signals import stop_signals
from playglass.workflows.threads import quiet_libraries
from playglass.workflows.training import planning
from playglass.workflows.training.loop import ControlLoop, Progress
from playglass.workflows.training.messages import Budget, HeadStart, Plan
from playglass.workflows.training.pool import Pool
from playglass.workflows.training.trainee import Trainee


class Listener:
    """Told how a training is going. Override what you need; keep it quick."""

    def started(self, plan: Plan) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def checking(self, what: str) -> None: ...


def train(
    profile: ProfileLike,
    *,
    source: str | None = None,
    algo: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    instances: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    init: PolicyLike | None = None,
    demos: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    speed: float = 1,
    pause: bool = False,
    device: str | None = None,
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
    game, listener = _on_device(load_profile(profile, overrides), device), listener or Listener()
    where, policy = source_name(game, source), None
    calibration.check_clock_control(game, where, speed, pause)
    budget = _budget(minutes, steps) or Budget(seconds=60 * game.train.minutes[where])
    if init is not None:
        policy, game, algo = planning.starting_policy(init, game, algo)
    algo = algo or planning.default_algo(game, where, steps)
    algorithm(algo).model(*blueprint(game, algo))  # refuses what it cannot learn, early
    path = folder.default_path(game) if out is None else Path(out)
    folder.require_unused(path)
    recordings = [demos] if isinstance(demos, str | os.PathLike) else demos
    head_start, game = planning.head_start(game, policy, recordings)
    instances = instances or planning.default_copies(game, where, algo, steps)
    if instances is None:
        carried = calibration.carried_copies(game, speed, listener.checking)
        instances = planning.fewer_copies(game, where, algo, steps, carried)
    plan = Plan(path, game, where, algo, instances, seed, budget, False, head_start, pause=pause)
    planning.check_memory(plan)
    return _train(plan, speed, evaluate, listener)


def resume(
    run: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    device: str | None = None,
    hooks: Mapping[str, Callable[..., Any]] | None = None,
    evaluate: bool = True,
    listener: Listener | None = None,
) -> Run:
    """Go on with a run for so much more, or else to the end of its last budget."""
    old = Run(run)
    facts, budget = old.facts, _budget(minutes, steps)
    game = _on_device(load_profile(old.profile, hooks=hooks), device)
    settings = (facts[key] for key in ("source", "algo", "instances", "seed"))
    head_start = HeadStart(origin=facts["pretraining"])
    plan = Plan._make([old.path, game, *settings, budget, True, head_start, NORMAL, facts["pause"]])
    return _train(plan, facts["speed"], evaluate, listener or Listener())


def _on_device(profile: Profile, device: str | None) -> Profile:
    return profile if device is None else load_profile(profile, {"train.device": device})


def _budget(minutes: float | None, steps: int | None) -> Budget | None:
    check_range("minutes", minutes, 0.0001, 1e6)
    check_range("steps", steps, 1, 2**62)
    if minutes is not None and steps is not None:
        raise PlayglassError("Give --minutes or --steps, not both.")
    if minutes is not None:
        return Budget(seconds=60 * minutes)
    return None if steps is None else Budget(steps=steps)


def _train(plan: Plan, speed: float, evaluate: bool, listener: Listener) -> Run:
    check_device(plan.profile.train.device)
    if plan.profile.train.tensorboard:
        require_extra("tensorboard", "train.tensorboard", "tensorboard", "torch")
    if speed != 1:
        listener.checking("Measuring how much faster the game runs")
        plan = plan._replace(speed=calibration.true_speed(plan.profile, plan.instances, speed))
    with contextlib.ExitStack() as stack:
        stack.enter_context(quiet_libraries(convolving=plan.source == "pixels"))
        pool = Pool(plan) if plan.profile.selfplay.enabled else None
        opponents = pool.opponents if pool else None
        arena = stack.enter_context(
            Arena(plan.profile, plan.source, plan.instances, opponents, plan.speed)
        )
        trainee: Worker = (
            Remote(Trainee, plan, humble=True) if arena.real_time else Local(Trainee, plan)
        )
        stack.callback(trainee.close)
        interrupted = _run_loop(plan, arena, pool, trainee, listener)
    run = Run(plan.path)
    run.profile.hooks.update(plan.profile.hooks)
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
        with stop_signals() as stop:
            listener.started(plan)
            try:
                loop.run(stop.is_set, listener.progressed)
            except Stopped:
                stop.set()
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
