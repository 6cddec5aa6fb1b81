"""What each kind of stored JSON must hold. It is checked as it is read; more keys may follow."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from playglass.profile.acting import MAX_ACTIONS, MAX_GROUPS
from playglass.profile.fields import SourceName
from playglass.profile.observing import MAX_OBSERVATION, PictureSide

Count = Annotated[int, Field(ge=0, lt=2**63)]
Seconds = Annotated[float, Field(ge=0)]
Image = tuple[list[Count], list[int], list[float], list[list[Count]], list[int], list[Count]]


class Shape(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    pass


class _Origin(Shape):
    profile: str
    source: SourceName
    pretraining: str | None
    clock_control: str | None


class PolicyFacts(_Origin):
    algo: str
    game_size: tuple[Count, Count]
    observation_size: int = Field(ge=0, le=MAX_OBSERVATION)
    action_sizes: list[Annotated[int, Field(ge=1, le=MAX_ACTIONS)]] = Field(
        min_length=1, max_length=MAX_GROUPS
    )
    picture: (
        tuple[Annotated[int, Field(ge=1, le=16)], Literal[1, 3], PictureSide, PictureSide] | None
    )
    mirrors: list[Image] = Field(max_length=4)
    layout: dict[str, Any]
    pilot: dict[str, dict[str, Any] | None]


class _Counts(Shape):
    optimized_transitions: Count
    partial_rollout_interactions: Count
    discarded_interactions: Count
    completed_cycles: Count
    optimizer_epochs_total: Count
    completed_episodes: Count
    train_seconds: Seconds
    disbelieved_readings: Count = 0
    total_score: float = 0


class _Timing(Shape):
    steps: Count
    missed: Count
    work_s: float
    work_ms: list[Count]
    late_ms: list[Count]


class _Generator(Shape):
    bit_generator: Literal["PCG64"]
    state: dict[Literal["state", "inc"], Annotated[int, Field(ge=0, lt=2**128)]] = Field(
        min_length=2
    )
    has_uint32: Literal[0, 1]
    uinteger: int = Field(ge=0, lt=2**32)


class ResumeFacts(Shape):
    accounting: _Counts
    goal: tuple[Annotated[float, Field(gt=0)], None] | tuple[None, Annotated[Count, Field(gt=0)]]
    learner_rng: _Generator
    loop_rng: _Generator | None
    timing: _Timing | None
    log_sizes: dict[str, Count]
    pilot: dict[str, dict[str, Any] | None]
    meaning: dict[str, Any] = Field(default_factory=dict)


class RunFacts(_Origin):
    created: str
    algo: str
    instances: Count
    seed: Count
    speed: float = Field(gt=0)
    pause: bool
    versions: dict[str, str]
    hardware: dict[str, Any]


class _Promotion(Shape):
    checkpoint: str
    passed: bool
    reason: str
    candidates: list[dict[str, Any]]


class Summary(_Origin, _Counts):
    status: str
    budget_spent: bool
    recorded_interactions: Count
    last_optimized_checkpoint: str | None
    timing: dict[str, Any] | None
    promotion: _Promotion | None = None


class _Snapshot(Shape):
    file: str
    cycle: Count
    steps: Count
    train_seconds: Seconds


class Manifest(Shape):
    snapshots: list[_Snapshot]
