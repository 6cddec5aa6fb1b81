"""The actor: it plays, gathers rollouts, and hands them to the trainer without waiting for it."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import TRAINING, Arena, seed_stream
from playglass.errors import RunError
from playglass.learn.choice import choose
from playglass.learn.contract import Elapsed
from playglass.learn.rollout import RolloutBuffer
from playglass.pilot.episode import Episode
from playglass.runs.migrations import from_bytes
from playglass.training.messages import CycleResult, Delivery, LoopState, Plan, Start
from playglass.training.selfplay import Pool
from playglass.training.workers import Worker

_PROGRESS_S = 0.25


class Progress(NamedTuple):
    share: float
    """How much of the budget has been spent, from 0 to 1."""
    steps: int
    seconds: float
    recent: list[Episode]
    """The latest episodes."""
    result: CycleResult | None
    missed_share: float | None


class Actor:
    """At most one rollout waits behind the one being learned, which bounds the policy's lag."""

    def __init__(
        self, plan: Plan, arena: Arena, pool: Pool | None, trainer: Worker, start: Start
    ) -> None:
        self._arena, self._pool, self._trainer, self._goal = arena, pool, trainer, start.goal
        self._model = plan.new_model()
        self._model.set_weights(start.weights)
        self._explorer = plan.learner.explorer(self._model, plan.setup)
        self._rng = np.random.default_rng([plan.seed, 0])
        self._state = {f"explorer.{name}": a for name, a in self._explorer.state.items()}
        self._state |= {} if arena.real_time else arena.state
        if pool is not None:
            pool.rng = self._rng
            self._state |= {f"pool.{name}": array for name, array in pool.state.items()}
        self._steps = self._first_step = start.accounting.recorded_interactions
        self._seconds = self._first_second = start.accounting.train_seconds
        if arena.pilot.finder and start.known:
            arena.pilot.finder.take_up(start.known)
        if start.loop is not None:
            self._restore(start.loop, plan)
            arena.after_loading()
        if start.loop is None or arena.real_time:
            arena.reset(seed_stream(plan.seed + self._steps, TRAINING, arena.rows))
        enough = plan.learner.cycle_steps(plan.setup)
        self._buffer = RolloutBuffer(enough, arena.pilot.step.observation)
        choose(self._model.assess(arena.pilot.step.observation)[0], None)  # compiles
        self._terms = np.zeros_like(arena.pilot.step.terms)
        # Rather than end a short run with no policy, a Q-learner takes whatever there is.
        self._needs_first_cycle = plan.learner.off_policy and not start.accounting.completed_cycles
        # With replay no step is too old, so a rollout grows until the learner is free for it.
        self._replays, self._pauses = plan.learner.replays, plan.pause
        self._acted: tuple[Array, ...] = ()
        self._gathering = Delivery()
        self._waiting: Delivery | None = None
        self._learning: Future[CycleResult] | None = None
        self._result: CycleResult | None = None
        self._recent: deque[Episode] = deque(maxlen=max(10, arena.rows))
        self._zero_s = time.perf_counter() - self._seconds

    def run(
        self,
        stop: Callable[[], bool],
        on_progress: Callable[[Progress], None],
        on_end: Callable[[Episode, Array | None], None],
    ) -> None:
        """Train until the budget is spent or `stop` says so."""
        shown_s = -np.inf
        while self._share() < 1 and not stop():
            self._step()
            for episode in self._arena.ended:
                self._retract_frozen(episode.row, episode.frozen_steps)
                if self._arena.real_time:
                    on_end(episode, self._arena.source.frame(episode.row))
            if self._buffer.full and not (self._replays and (self._learning or self._waiting)):
                self._close_rollout()
            self._exchange(wait=False)
            if getattr(self._arena.source, "hindrance", None):  # the budget waits too
                self._zero_s = time.perf_counter() - self._seconds
            self._seconds = time.perf_counter() - self._zero_s
            if self._seconds - shown_s >= _PROGRESS_S:
                shown_s = self._seconds
                on_progress(self._progress())
        on_progress(self._progress())

    def wind_up(self, game_failed: bool) -> Delivery:
        """Let the trainer finish the whole rollouts, and return what is left over."""
        if self._arena.real_time:
            self._arena.close()  # no game runs on while we wait
        for row, still in enumerate(self._arena.source.scene.rows["still"].tolist()):
            self._retract_frozen(row, still * game_failed)
        while self._learning or self._waiting:
            self._exchange(wait=True)
        last_one_counts = self._needs_first_cycle or (self._replays and self._arena.real_time)
        if last_one_counts and self._buffer.transitions:
            self._close_rollout()
            self._exchange(wait=True)
        self._seconds = time.perf_counter() - self._zero_s
        self._gathering.partial = self._buffer.transitions
        self._gathering.unfinished = self._arena.pilot.open_episodes()
        return self._stamped(self._gathering)

    def _share(self, steps_before: int = 0, seconds_before: float = 0) -> float:
        """Return how much of the way from some point of the run to its goal has been gone."""
        if self._goal.steps is not None:
            return (self._steps - steps_before) / (self._goal.steps - steps_before)
        assert self._goal.seconds is not None
        return (self._seconds - seconds_before) / (self._goal.seconds - seconds_before)

    def _step(self) -> None:
        arena, before = self._arena, self._buffer.transitions
        step, elapsed = arena.pilot.step, Elapsed(self._steps, self._share())
        actions, log_probs, values = self._explorer.act(
            step.observation, step.live, elapsed, self._rng
        )
        if arena.real_time and self._acted:  # behind a dialog, the last action still stands
            waiting = arena.pilot.memory.seats["waiting"]
            for new, old in zip((actions, log_probs), self._acted, strict=True):
                new[waiting] = old[waiting]
        self._acted = actions, log_probs
        was_live = step.live.any()
        arena.step(actions)
        outcome = step.reward, arena.return_ends, step.valid, step.observation
        if was_live or step.live.any() or step.valid.any():  # a long wait must not fill the memory
            self._buffer.add(actions, log_probs, values, *outcome)
        self._steps += self._buffer.transitions - before
        self._terms += step.terms
        self._gathering.episodes += [(self._steps, self._seconds, each) for each in arena.ended]
        self._recent += arena.ended

    def _retract_frozen(self, row: int, steps: int) -> None:
        """Discard a failed row's last steps, in which its picture stood still."""
        self._gathering.discarded += self._buffer.retract(row, steps)
        earlier = steps - len(self._buffer)
        if earlier > 0 and self._waiting is not None and self._waiting.rollout is not None:
            frozen = self._waiting.rollout.valid[-earlier:, row]
            self._waiting.discarded += int(frozen.sum())
            frozen[:] = False

    def _close_rollout(self) -> None:
        delivery, self._gathering, self._needs_first_cycle = self._gathering, Delivery(), False
        delivery.rollout = self._buffer.take()
        delivery.term_totals = self._terms.sum(axis=0, dtype=float)
        self._terms[:] = 0
        if self._pool is not None:
            self._pool.offer(self._model.arrays, self._steps)
        self._arena.source.before_saving()
        saved = {name: np.frombuffer(a.tobytes(), np.uint8) for name, a in self._state.items()}
        delivery.loop = LoopState(saved, dict(self._rng.bit_generator.state))
        delivery.known = finder.knowledge if (finder := self._arena.pilot.finder) else {}
        if (stale := self._waiting) is not None and stale.rollout is not None:
            delivery.discarded += stale.discarded + int(stale.rollout.valid.sum())
            delivery.episodes[:0] = stale.episodes
        self._waiting = delivery

    def _exchange(self, wait: bool) -> None:
        """Send a rollout if the trainer is free, and take new weights if it has them."""
        if self._learning is None and self._waiting is not None:
            # A picture that has stood still since before the rollout's end may yet prove frozen.
            in_doubt = self._arena.source.scene.rows["still"].max() > len(self._buffer)
            if wait or not (in_doubt and self._arena.profile.frozen_s):
                self._learning = self._trainer.submit("learn", self._stamped(self._waiting))
                self._waiting = None
                if self._pauses and not wait:
                    with self._arena.source.paused():  # type: ignore[attr-defined]
                        self._learning.result()
        if self._learning is not None and (wait or self._learning.done()):
            self._result, self._learning = self._learning.result(), None
            self._model.set_weights(self._result.weights)

    def _stamped(self, delivery: Delivery) -> Delivery:
        delivery.train_seconds = self._seconds
        timing = self._arena.source.timing
        delivery.timing = timing and timing.plus(None)  # a copy, as another thread sends it
        return delivery

    def _restore(self, loop: LoopState, plan: Plan) -> None:
        self._rng.bit_generator.state = loop.rng
        for name, array in self._state.items():
            try:
                array[...] = from_bytes(loop.arrays[name], array)
            except (KeyError, ValueError):
                raise RunError(
                    f"The saved games in {plan.path} do not fit its profile.toml. Undo the edits "
                    "to it, or start a new run."
                ) from None

    def _progress(self) -> Progress:
        timing = self._arena.source.timing
        missed = None if timing is None else timing.summary()["missed_share"]
        share = min(1.0, self._share(self._first_step, self._first_second))
        return Progress(share, self._steps, self._seconds, list(self._recent), self._result, missed)
