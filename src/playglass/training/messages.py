"""What passes between the actor and the trainer, which may be in different processes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from playglass.compiled import Array
from playglass.desktop.pacing import Timing
from playglass.learn.contract import Learner, Model, Setup
from playglass.learn.rollout import Rollout
from playglass.pilot.episode import Episode
from playglass.policy.blueprint import new_model, setup_of
from playglass.profile.schema import Profile
from playglass.runs.accounting import Accounting
from playglass.sources.contract import NORMAL, Kind, Speed


class Budget(NamedTuple):
    """When to stop: after so many seconds, or so many steps. Just one is set."""

    seconds: float | None = None
    steps: int | None = None

    def is_spent(self, done: Accounting) -> bool:
        steps_done = done.recorded_interactions >= (self.steps or 0)
        return steps_done and done.train_seconds >= (self.seconds or 0)


class HeadStart(NamedTuple):
    weights: dict[str, Array] | None = None
    demonstrations: Rollout | None = None
    """Recorded play."""
    origin: str | None = None
    """Both, in words."""
    known: Mapping[str, Array] = {}
    """What the finder had learned from them."""


class Plan(NamedTuple):
    path: Path
    profile: Profile
    source: Kind
    learner: type[Learner]
    instances: int
    seed: int
    budget: Budget | None
    """To be spent on top of what a resumed run has done; None to finish its last budget."""
    resuming: bool
    head_start: HeadStart = HeadStart()
    speed: Speed = NORMAL
    pause: bool = False
    """Stop the games while the learner works."""

    @property
    def help_given(self) -> dict[str, str | None]:
        """All that the agent had beyond the screen, which is stated with every result."""
        clock = [f"sped up {self.speed.measured:g}×"] * (self.speed != NORMAL)
        clock += ["paused while learning"] * self.pause
        given = {"pretraining": self.head_start.origin, "clock_control": ", ".join(clock) or None}
        return given | {"emulator_gave": self.profile.emulator_gives}

    @property
    def setup(self) -> Setup:
        return setup_of(self.profile, self.source.pace, self.instances)

    def new_model(self) -> Model:
        return new_model(self.profile, self.learner, self.seed)


class LoopState(NamedTuple):
    """The actor between two rollouts."""

    arrays: dict[str, Array]
    """As bytes. In real time the arena is left out, since a game cannot be put back."""
    rng: dict[str, Any]


class Start(NamedTuple):
    weights: dict[str, Array]
    accounting: Accounting
    goal: Budget
    """In totals over the whole run."""
    loop: LoopState | None
    known: Mapping[str, Array]


@dataclass
class Delivery:
    """All that the actor has gathered since the last one."""

    rollout: Rollout | None = None
    loop: LoopState | None = None
    known: Mapping[str, Array] = field(default_factory=dict)
    """What the finder had learned by the end of the rollout."""
    episodes: list[tuple[int, float, Episode]] = field(default_factory=list)
    """Each with the run's steps and seconds at its end."""
    unfinished: list[Episode] = field(default_factory=list)
    """Those under way when the training stopped."""
    term_totals: Array | None = None
    """Each reward term, summed over the rollout."""
    discarded: int = 0
    partial: int = 0
    train_seconds: float = 0.0
    timing: Timing | None = None


class CycleResult(NamedTuple):
    """The outcome of one cycle."""

    weights: dict[str, Array]
    accounting: Accounting
    figures: dict[str, float]
    """The last row of its log."""
