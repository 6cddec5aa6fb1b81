"""One training from start to stop: open the games and the trainer, and run the actor."""

import contextlib
from pathlib import Path
from typing import Any

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.errors import GameError, PlayglassError, Stopped, TrainingError
from playglass.pilot.episode import Episode
from playglass.runs.folder import Run
from playglass.signals import stop_signals
from playglass.threads import quiet_libraries
from playglass.training.actor import Actor, Progress
from playglass.training.messages import Plan
from playglass.training.selfplay import Pool
from playglass.training.trainer import Trainer
from playglass.training.workers import Local, Remote, Worker


class Listener:
    """Told how a training is going. Override what you need; keep it quick."""

    def started(self, plan: Plan) -> None: ...

    def progressed(self, progress: Progress) -> None: ...

    def checking(self, what: str) -> None: ...

    def discovered(self, result: dict[str, Any]) -> None: ...

    def ended(self, episode: Episode, frame: Array | None) -> None:
        """In real time, each episode is told of with its last picture."""


def run_training(plan: Plan, listener: Listener) -> bool:
    """Return whether the training was interrupted."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            quiet_libraries(convolving=plan.source.has_frames and not plan.source.real_time)
        )
        pool = Pool(plan) if plan.profile.selfplay.enabled else None
        opponents = pool.opponents if pool else None
        arena = stack.enter_context(
            Arena(
                plan.profile.without_merged_lives(),
                plan.source,
                plan.instances,
                opponents,
                plan.speed,
            )
        )
        trainer: Worker = (
            Remote(Trainer, plan, low_priority=True) if arena.real_time else Local(Trainer, plan)
        )
        stack.callback(trainer.close)
        stack.callback(_keep_digits, arena, plan.path)
        return _run_loop(plan, arena, pool, trainer, listener)


def _keep_digits(arena: Arena, path: Path) -> None:
    """Add the digits that were learned in play to the run's samples, for later commands."""
    vision = getattr(arena.source, "vision", None)
    with contextlib.suppress(OSError, PlayglassError):  # they can be learned again
        for name, reader in vision.readings.digits.items() if vision else ():
            if (kept := Run(path).profile.readings[name].digits) and kept.samples:
                reader.save(Path(kept.samples))


def _run_loop(
    plan: Plan, arena: Arena, pool: Pool | None, trainer: Worker, listener: Listener
) -> bool:
    start = trainer.submit("open").result()
    failed = waits = True
    try:
        loop = Actor(plan, arena, pool, trainer, start)
        with stop_signals() as stop:
            listener.started(plan)
            try:
                loop.run(stop.is_set, listener.progressed, listener.ended)
            except Stopped:
                stop.set()
            except GameError:
                trainer.submit("finish", loop.wind_up(game_failed=True), "failed").result()
                raise
            status = "interrupted" if stop.is_set() else "finished"
            trainer.submit("finish", loop.wind_up(game_failed=False), status).result()
        failed = False
    except KeyboardInterrupt:  # the user has asked twice, so wait for nothing more
        waits = False
        raise
    except TrainingError:
        with contextlib.suppress(PlayglassError):
            trainer.submit("fail").result()
        raise
    finally:
        with contextlib.suppress(PlayglassError):
            closing = trainer.submit("close", failed)
            if waits:
                closing.result()
    return stop.is_set()
