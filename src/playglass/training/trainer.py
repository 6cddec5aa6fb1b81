"""The learning side of a run. It owns the learner, the accounting and every write to the folder."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from playglass.desktop.pacing import Timing
from playglass.errors import RunError, TrainingError
from playglass.learn.contract import Outcome
from playglass.learn.registry import warm_up
from playglass.learn.rollout import Rollout
from playglass.policy.blueprint import policy_facts
from playglass.runs import folder
from playglass.runs.accounting import Accounting
from playglass.runs.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from playglass.runs.shapes import ResumeFacts
from playglass.runs.snapshots import Snapshots, is_due
from playglass.training.journal import Journal, add_totals
from playglass.training.meaning import changed_sections, meaning_of
from playglass.training.messages import Budget, CycleResult, Delivery, LoopState, Plan, Start

_JUDGED = ("promotion", "evaluations", "league", "earlier")
_SAVING_SHARE = 0.05  # of the time at most, when a replay is large


class Trainer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._rng, self._model = np.random.default_rng([plan.seed, 1]), plan.new_model()
        self._policy = policy_facts(plan.profile, plan.learner) | {"source": plan.source.name}
        self._policy |= plan.help_given
        self._meaning = meaning_of(plan.profile)
        if plan.head_start.weights is not None:
            self._model.set_weights(plan.head_start.weights)
        self._known = plan.head_start.known
        self._accounting = Accounting()
        self._loop: LoopState | None = None
        self._earlier_timing: Timing | None = None
        self._timing: Timing | None = None
        self._save_due_s = 0.0
        self._resumed_logs: dict[str, int] | None = None
        """Set until a resumed run first writes, so that one which fails at once changes nothing."""
        self._judged: dict[str, Any] = {}
        """What the summary said of the policy before a resume. It holds until that has finished."""

    def open(self) -> Start:
        """Make the run folder, or take up an old one at its last checkpoint."""
        plan = self._plan
        warm_up(plan.learner, plan.new_model(), plan.setup)
        self._learner = plan.learner(self._model, plan.setup)
        if plan.head_start.demonstrations is not None:
            self._learner.imitate(plan.head_start.demonstrations, self._rng)
        self._lock = folder.lock(plan.path)
        try:
            self._open()
        except BaseException:
            self._lock.release()
            raise
        return Start(self._weights, replace(self._accounting), self._goal, self._loop, self._known)

    def learn(self, delivery: Delivery) -> CycleResult:
        """Run one cycle, log it, and save if it is time."""
        assert delivery.rollout is not None
        self._take_up()
        accounting, count = self._accounting, int(delivery.rollout.valid.sum())
        logs, optimized = self._update(delivery.rollout) if count else ([], 0)
        self._take(delivery)
        self._weights, self._loop = self._model.weights(), delivery.loop
        self._known = delivery.known
        accounting.optimized_transitions += optimized
        accounting.discarded_interactions += count - optimized
        if optimized:
            accounting.completed_cycles += 1
            accounting.optimizer_epochs_total += len(logs)
            self._journal.add_cycle(accounting, logs, delivery)
        settings = self._plan.profile.train
        if accounting.train_seconds >= self._save_due_s:
            self._save("running")
        elif is_due(accounting.completed_cycles, settings.keep_snapshots):
            self._snapshot()
            self._write_summary("running")
        return CycleResult(self._weights, replace(accounting), logs[-1]._asdict() if logs else {})

    def finish(self, delivery: Delivery, status: str) -> None:
        """Save the state after the last whole cycle, and account for what came after it."""
        if status == "failed" and self._resumed_logs is not None:
            return
        self._take_up()
        if status != "failed" and "promotion" in self._judged:
            self._judged = {"earlier": {k: v for k, v in self._judged.items() if k != "earlier"}}
        if self._plan.source.real_time:
            self._take(delivery)
            for episode in delivery.unfinished:
                add_totals(self._accounting, episode)
            self._save(status)
            return
        # A resumed run plays the last steps again, so the checkpoint leaves out their episodes.
        self._take(replace(delivery, episodes=[]))
        self._save(status)
        self._journal.add_episodes(self._accounting, delivery.episodes)
        for episode in delivery.unfinished:
            add_totals(self._accounting, episode)
        self._write_summary(status)

    def fail(self) -> None:
        """Leave the last checkpoint as it is, since the learner's state is not to be trusted."""
        run = folder.Run(self._plan.path)
        run.write_summary(run.summary | {"status": "failed"})

    def close(self, failed: bool) -> None:
        if self._resumed_logs is None:
            self._journal.close()
        self._lock.release()
        if failed and not self._plan.resuming and not self._snapshots.entries:
            folder.discard(self._plan.path)

    def _open(self) -> None:
        plan = self._plan
        if plan.resuming:
            self._resumed_logs = self._restore(
                load_checkpoint(plan.path / folder.RESUME, ResumeFacts)
            )
            self._weights, summary = self._model.weights(), folder.Run(plan.path).summary
            self._judged = {key: summary[key] for key in _JUDGED if key in summary}
            return
        assert plan.budget is not None
        facts: dict[str, Any] = {"source": plan.source.name, "algo": plan.learner.name}
        facts |= {"instances": plan.instances, "seed": plan.seed, "pause": plan.pause}
        facts |= {"speed": plan.speed.asked, **plan.help_given}
        with folder.creating(plan.path, plan.profile, facts):
            self._goal = plan.budget
            self._begin({})

    def _take_up(self) -> None:
        if (log_sizes := self._resumed_logs) is not None:
            self._resumed_logs = None
            self._begin(log_sizes)

    def _begin(self, log_sizes: dict[str, int]) -> None:
        self._weights = self._model.weights()
        self._journal = Journal(self._plan, log_sizes, self._accounting)
        promotion = self._judged.get("earlier", {}) | self._judged
        self._snapshots = Snapshots(
            self._plan.path, promotion.get("promotion", {}).get("checkpoint")
        )
        self._snapshots.drop_after(self._accounting.completed_cycles)
        self._save("running")

    def _restore(self, checkpoint: Checkpoint) -> dict[str, int]:
        facts = checkpoint.facts
        if changed := changed_sections(self._plan.profile, facts):
            raise RunError(
                f"The checkpoint in {self._plan.path} does not fit its {folder.PROFILE}: "
                f"{', '.join(changed)} changed, so what it learned now means something else. Undo "
                f"the edits, or start a new run, perhaps with --init {self._plan.path}."
            )
        try:
            self._timing = self._earlier_timing = facts["timing"] and Timing(**facts["timing"])
            self._accounting = done = Accounting(**facts["accounting"])
            self._model.set_weights(checkpoint.group("network"))
            self._learner.set_state(checkpoint.group("learner"))
        except (LookupError, TypeError, ValueError):
            raise RunError(
                f"The checkpoint in {self._plan.path} does not fit its {folder.PROFILE}. Undo the "
                "edits to features, actions or sizes, or start a new run."
            ) from None
        self._rng.bit_generator.state = facts["learner_rng"]
        self._loop = facts["loop_rng"] and LoopState(checkpoint.group("loop"), facts["loop_rng"])
        self._known = checkpoint.group("finder")
        self._goal = _goal(self._plan, done, Budget(*facts["goal"]))
        if self._plan.source.real_time:
            done.discarded_interactions += done.partial_rollout_interactions
        done.partial_rollout_interactions = 0
        return facts["log_sizes"]

    def _take(self, delivery: Delivery) -> None:
        accounting = self._accounting
        accounting.discarded_interactions += delivery.discarded
        accounting.partial_rollout_interactions = delivery.partial
        accounting.train_seconds = delivery.train_seconds
        if delivery.timing is not None:
            self._timing = delivery.timing.plus(self._earlier_timing)
        self._journal.add_episodes(accounting, delivery.episodes)

    def _update(self, rollout: Rollout) -> Outcome:
        with np.errstate(all="ignore"):
            outcome = self._learner.update(
                rollout, self._accounting.optimized_transitions, self._rng
            )
        if not all(
            np.isfinite(each).all() for each in [*self._model.arrays.values(), *outcome.logs]
        ):
            raise TrainingError(
                f"{self._plan.learner.name}'s numbers overflowed. The last good checkpoint is "
                "kept. Lower the learning rate or the reward weights."
            )
        return outcome

    def _snapshot(self) -> None:
        done, snapshots = self._accounting, self._snapshots
        if done.completed_cycles > (snapshots.entries or [{"cycle": 0}])[-1]["cycle"]:
            entry = {"cycle": done.completed_cycles, "steps": done.optimized_transitions}
            entry_with_time = entry | {"train_seconds": round(done.train_seconds, 3)}
            keep = self._plan.profile.train.keep_snapshots
            snapshots.add(
                entry_with_time, self._policy, keep, network=self._weights, finder=self._known
            )

    def _save(self, status: str) -> None:
        plan, accounting, start_s = self._plan, self._accounting, time.perf_counter()
        self._snapshot()
        facts: dict[str, Any] = {
            "accounting": asdict(accounting),
            "goal": self._goal,
            "learner_rng": self._rng.bit_generator.state,
            "loop_rng": self._loop and self._loop.rng,
            "timing": self._timing and asdict(self._timing),
            "log_sizes": self._journal.sizes(),
            "meaning": self._meaning,
        }
        save_checkpoint(
            plan.path / folder.RESUME,
            self._policy | facts,
            network=self._weights,
            finder=self._known,
            learner=self._learner.state(),
            loop=self._loop.arrays if self._loop else {},
        )
        self._write_summary(status)
        wait_s = max(plan.profile.train.save_s, (time.perf_counter() - start_s) / _SAVING_SHARE)
        self._save_due_s = accounting.train_seconds + wait_s

    def _write_summary(self, status: str) -> None:
        folder.write_summary(
            self._plan.path,
            {
                "status": status,
                "budget_spent": self._goal.is_spent(self._accounting),
                "profile": self._plan.profile.name,
                "source": self._plan.source.name,
                "algo": self._plan.learner.name,
                **self._plan.help_given,
                **self._accounting.as_json(),
                "last_optimized_checkpoint": self._snapshots.last,
                "timing": self._timing and self._timing.summary(histograms=True),
                **self._judged,
            },
        )


def _goal(plan: Plan, done: Accounting, last: Budget) -> Budget:
    """Return the totals at which a resumed run stops."""
    more = plan.budget
    if more is None:
        if not last.is_spent(done):
            return last
        more = Budget(seconds=60 * plan.profile.train.minutes[plan.source.pace])
    if more.steps is not None:
        return Budget(steps=done.recorded_interactions + more.steps)
    return Budget(seconds=done.train_seconds + (more.seconds or 0))
