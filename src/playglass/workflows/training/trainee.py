"""The learning side of a run. It owns the learner, the accounting and every write to the folder."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from playglass.desktop.pacing import Timing
from playglass.errors import RunError
from playglass.learn.network import ActorCritic
from playglass.learn.ppo import PpoLearner
from playglass.pilot.pilot import Pilot
from playglass.runs import folder
from playglass.runs.accounting import Accounting
from playglass.runs.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from playglass.runs.snapshots import Snapshots, is_due
from playglass.workflows.policies import policy_facts
from playglass.workflows.training.journal import Journal
from playglass.workflows.training.messages import Budget, Delivery, Lesson, LoopState, Plan, Start


def new_network(plan: Plan) -> ActorCritic:
    profile = plan.profile
    size = Pilot(profile, 1).observation_size
    return ActorCritic(size, profile.action_sizes, profile.network, plan.seed)


class Trainee:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        rng = np.random.default_rng([plan.seed, 1])
        self._learner = PpoLearner(new_network(plan), plan.profile.ppo, plan.source, rng)
        self._accounting = Accounting()
        self._loop: LoopState | None = None
        self._earlier_timing: Timing | None = None
        self._timing: Timing | None = None
        self._saved_s = 0.0

    def open(self) -> Start:
        """Make the run folder, or take up an old one at its last checkpoint."""
        plan = self._plan
        self._lock = folder.lock(plan.path)
        try:
            self._open()
        except BaseException:
            self._lock.release()
            raise
        return Start(self._weights, replace(self._accounting), self._goal, self._loop)

    def learn(self, delivery: Delivery) -> Lesson:
        """Run one cycle, log it, and save if it is time."""
        assert delivery.rollout is not None
        accounting, count = self._accounting, int(delivery.rollout.valid.sum())
        learned = accounting.optimized_transitions
        epochs = self._learner.update(delivery.rollout, learned) if count else []
        self._take(delivery)
        self._weights, self._loop = self._learner.network.weights(), delivery.loop
        if epochs and epochs[0].optimizer_steps:
            accounting.optimized_transitions += count
            accounting.completed_cycles += 1
            accounting.optimizer_epochs_total += len(epochs)
            self._journal.add_cycle(accounting, epochs, delivery)
        else:  # the acting policy was so old that the KL stop came before the first step
            accounting.discarded_interactions += count
        settings = self._plan.profile.train
        overdue = accounting.train_seconds - self._saved_s >= settings.save_s
        if overdue or is_due(accounting.completed_cycles, settings.keep_snapshots):
            self._save("running")
        return Lesson(self._weights, replace(accounting), epochs[-1] if epochs else None)

    def finish(self, delivery: Delivery, status: str) -> None:
        """Save the state after the last whole cycle, and account for what came after it."""
        if self._plan.source == "window":
            self._take(delivery)
            self._save(status)
            return
        # A resumed run plays the last steps again, so the checkpoint leaves out their episodes.
        self._take(replace(delivery, episodes=[]))
        self._save(status)
        self._journal.add_episodes(self._accounting, delivery.episodes)
        self._write_summary(status)

    def fail(self) -> None:
        """Leave the last checkpoint as it is, since the learner's state is not to be trusted."""
        self._run.write_summary(self._run.summary | {"status": "failed"})

    def close(self, failed: bool) -> None:
        self._journal.close()
        self._lock.release()
        if failed and not self._plan.resuming and not self._snapshots.entries:
            folder.discard(self._plan.path)

    def _open(self) -> None:
        plan = self._plan
        if plan.resuming:
            self._run = folder.Run(plan.path)
            sizes = self._restore(load_checkpoint(plan.path / folder.RESUME))
        else:
            assert plan.budget is not None
            facts = {"source": plan.source, "algo": "ppo", "instances": plan.instances}
            self._run = folder.create(plan.path, plan.profile, facts | {"seed": plan.seed})
            self._goal, sizes = plan.budget, {}
        self._weights = self._learner.network.weights()
        self._journal = Journal(plan.path, plan.profile, sizes, self._accounting)
        self._snapshots = Snapshots(plan.path)
        self._snapshots.drop_after(self._accounting.completed_cycles)
        self._save("running")

    def _restore(self, checkpoint: Checkpoint) -> dict[str, int]:
        facts, learner = checkpoint.facts, self._learner
        try:
            learner.network.set_weights(checkpoint.group("network"))
        except RuntimeError:
            raise RunError(
                f"The checkpoint in {self._plan.path} does not fit its {folder.PROFILE}. Undo the "
                "edits to features, actions or network, or start a new run."
            ) from None
        learner.set_optimizer_state(checkpoint.group("optimizer"))
        learner.rng.bit_generator.state = facts["learner_rng"]
        self._loop = facts["loop_rng"] and LoopState(checkpoint.group("arena"), facts["loop_rng"])
        self._timing = self._earlier_timing = facts["timing"] and Timing(**facts["timing"])
        self._accounting = done = Accounting(**facts["accounting"])
        self._goal = _goal(self._plan, done, Budget(*facts["goal"]))
        if self._plan.source == "window":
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

    def _save(self, status: str) -> None:
        plan, accounting, snapshots = self._plan, self._accounting, self._snapshots
        policy = policy_facts(plan.profile, self._learner.network) | {"source": plan.source}
        if accounting.completed_cycles > (snapshots.entries or [{"cycle": 0}])[-1]["cycle"]:
            entry = {
                "cycle": accounting.completed_cycles,
                "steps": accounting.optimized_transitions,
                "train_seconds": round(accounting.train_seconds, 3),
            }
            snapshots.add(entry, policy, self._weights, plan.profile.train.keep_snapshots)
        facts: dict[str, Any] = {
            "accounting": asdict(accounting),
            "goal": self._goal,
            "learner_rng": self._learner.rng.bit_generator.state,
            "loop_rng": self._loop and self._loop.rng,
            "timing": self._timing and asdict(self._timing),
            "log_sizes": self._journal.sizes(),
        }
        save_checkpoint(
            plan.path / folder.RESUME,
            policy | facts,
            network=self._weights,
            optimizer=self._learner.optimizer_state(),
            arena=self._loop.arena if self._loop else {},
        )
        self._write_summary(status)
        self._saved_s = accounting.train_seconds

    def _write_summary(self, status: str) -> None:
        self._run.write_summary(
            {
                "status": status,
                "budget_spent": self._goal.is_spent(self._accounting),
                "profile": self._plan.profile.name,
                "source": self._plan.source,
                **self._accounting.as_json(),
                "last_optimized_checkpoint": self._snapshots.last,
                "timing": self._timing and self._timing.summary(histograms=True),
            }
        )


def _goal(plan: Plan, done: Accounting, last: Budget) -> Budget:
    """Return the totals at which a resumed run stops."""
    more = plan.budget
    if more is None:
        if not last.is_spent(done):
            return last
        more = Budget(seconds=60 * plan.profile.train.minutes[plan.source])
    if more.steps is not None:
        return Budget(steps=done.recorded_interactions + more.steps)
    return Budget(seconds=done.train_seconds + (more.seconds or 0))
