"""Train a policy, or go on with a run."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from playglass.envs import calibration
from playglass.errors import PlayglassError, check_range, require_extra
from playglass.learn.encoder import check_device
from playglass.learn.registry import LEARNERS
from playglass.policy.blueprint import new_model
from playglass.policy.loading import PolicyLike
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.schema import Profile
from playglass.runs import folder
from playglass.runs.folder import Run
from playglass.sources.contract import NORMAL
from playglass.sources.registry import SOURCES, choose_source
from playglass.training import planning
from playglass.training.messages import Budget, HeadStart, Plan
from playglass.training.session import Listener, run_training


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
    where, policy = choose_source(game, source, overrides), None
    calibration.check_clock_control(game, where, speed, pause)
    budget = budget_of(minutes, steps) or Budget(seconds=60 * game.train.minutes[where.pace])
    if init is not None:
        policy, algo = planning.starting_policy(init, game, algo)
    learner = planning.choose_learner(game, algo, where, steps, overrides)
    planning.require_felt(game, overrides, where, learner)
    new_model(game, learner)  # refuses what it cannot learn, early
    path = folder.default_path(game.name) if out is None else Path(out)
    folder.require_unused(path)
    recordings = [demos] if isinstance(demos, str | os.PathLike) else demos
    head_start, game = planning.head_start(game, learner, policy, recordings)
    instances = instances or planning.default_copies(game, where, learner, steps)
    if instances is None:
        carried = calibration.carried_copies(game, speed, listener.checking)
        instances = planning.fewer_copies(game, where, learner, steps, carried)
    plan = Plan(path, game, where, learner, instances, seed, budget, False, head_start, pause=pause)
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
    facts, budget = old.facts, budget_of(minutes, steps)
    game = _on_device(load_profile(old.profile, hooks=hooks), device)
    kinds = SOURCES.find(facts["source"]), LEARNERS.find(facts["algo"])
    settings = *kinds, facts["instances"], facts["seed"]
    head_start = HeadStart(origin=facts["pretraining"])
    plan = Plan._make([old.path, game, *settings, budget, True, head_start, NORMAL, facts["pause"]])
    return _train(plan, facts["speed"], evaluate, listener or Listener())


def _on_device(profile: Profile, device: str | None) -> Profile:
    return profile if device is None else load_profile(profile, {"train.device": device})


def budget_of(minutes: float | None, steps: int | None) -> Budget | None:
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
    interrupted = run_training(plan, listener)
    run = Run(plan.path)
    run.profile.hooks.update(plan.profile.hooks)
    if evaluate:
        from playglass.workflows.closing import close_run

        close_run(run, listener.checking, hurry=interrupted)
    return run
