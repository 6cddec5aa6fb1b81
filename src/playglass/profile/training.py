"""The sections of a profile that say how to train."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from playglass.errors import suggest
from playglass.profile.fields import KeyProblem, Name, PerSource, Section, Share

MAX_STATES = 1_000_000
Widths = tuple[Annotated[int, Field(ge=1, le=8192)], ...]


def _default(value: object) -> Any:
    """A default that validation expands into one value for each source."""
    return Field(default=value)


class Train(Section, frozen=True):
    minutes: PerSource[PositiveFloat] = _default({"sim": 1, "pixels": 2, "window": 5})
    instances: PerSource[PositiveInt] = _default({"sim": 64, "pixels": 8, "window": 2})
    save_s: PositiveFloat = 5
    keep_snapshots: int = Field(default=12, ge=2, le=1000)
    tensorboard: bool = False


class Network(Section, frozen=True):
    shared: Widths = (128, 128)
    layer_norm: bool = False
    actor: Widths = ()
    critic: Widths = ()
    activation: Literal["relu", "silu", "tanh"] = "relu"


class Ppo(Section, frozen=True):
    rollout_steps: PerSource[Annotated[int, Field(ge=2, le=65536)]] = _default(128)
    minibatch: PerSource[Annotated[int, Field(ge=2)]] = _default(64)
    epochs: PerSource[PositiveInt] = _default(8)
    learning_rate: PerSource[PositiveFloat] = _default(5e-4)
    halving_steps: PositiveInt | None = None
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    clip: PositiveFloat = 0.2
    entropy: NonNegativeFloat = 0.01
    value: NonNegativeFloat = 0.5
    max_grad_norm: PositiveFloat = 0.5
    target_kl: PositiveFloat = 0.03


class Dqn(Section, frozen=True):
    hidden: Widths = Field(default=(128, 128), min_length=1)
    rollout_steps: int = Field(default=16, ge=2, le=65536)
    replay_size: int = Field(default=200_000, ge=1, le=20_000_000)
    batch: PerSource[PositiveInt] = _default({"sim": 512, "pixels": 128, "window": 128})
    samples_per_step: PerSource[PositiveFloat] = _default({"sim": 3, "pixels": 32, "window": 128})
    learning_rate: PositiveFloat = 1e-3
    halving_steps: PositiveInt | None = 1_000_000
    gamma: Share = 0.98
    n_step: PositiveInt = 5
    target_rate: float = Field(default=0.02, gt=0, le=1)
    max_grad_norm: PositiveFloat = 10
    final_epsilon: Share = 0.03
    explore_steps: PerSource[PositiveInt] = _default(
        {"sim": 300_000, "pixels": 10_000, "window": 4000}
    )
    hold_steps: PositiveInt = 2


class Qnet(Section, frozen=True):
    hidden: Widths = (10, 6, 6)
    step_sizes: tuple[NonNegativeFloat, ...] = (1e-4, 1e-3, 1e-2, 1e-1)
    init_seed: NonNegativeInt | None = None
    init_range: PositiveFloat = 1
    gamma: Share = 0.5
    reward_scale: PositiveFloat = 1
    minibatch: PositiveInt = 1
    greedy: tuple[Share, Share] = (0.2, 0.3)
    switch_share: Share = 0.25
    hold_steps: PositiveInt = 5
    cycle_steps: PerSource[PositiveInt] = _default({"sim": 10_000, "pixels": 10_000, "window": 128})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.step_sizes) != len(self.hidden) + 1:
            raise KeyProblem(("step_sizes",), f"give {len(self.hidden) + 1}: one for each layer.")
        return self


class Axis(Section, frozen=True):
    """One value of the observation, cut into bins."""

    feature: str
    index: NonNegativeInt = 0
    span: tuple[float, float] = (-1, 1)
    bins: int = Field(default=2, ge=1, le=1024)
    edges: tuple[float, ...] | None = None

    @property
    def cuts(self) -> list[float]:
        low, high = self.span
        even = [low + (high - low) * i / self.bins for i in range(1, self.bins)]
        return sorted(even if self.edges is None else self.edges)


class TableForm(Section, frozen=True):
    """A way to turn observations into states: a grid, whose cells may be merged."""

    axes: tuple[Axis, ...] = Field(min_length=1)
    merge: tuple[NonNegativeInt, ...] | None = None
    count_visits: bool = False

    @property
    def cells(self) -> int:
        return math.prod(len(axis.cuts) + 1 for axis in self.axes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cells > MAX_STATES:
            raise KeyProblem(("axes",), f"they make over {MAX_STATES:,} states. Use fewer bins.")
        if self.merge is not None and (
            len(self.merge) != self.cells or max(self.merge) >= self.cells
        ):
            raise KeyProblem(("merge",), f"give each of the {self.cells} cells a state below that.")
        return self


class Qtable(Section, frozen=True):
    form: str | None = None
    forms: dict[Name, TableForm] = Field(default_factory=dict)
    alpha: Share = 0.1
    gamma: Share = 0.5
    epsilon: Share = 0.5
    cycle_steps: PerSource[PositiveInt] = _default({"sim": 2000, "pixels": 500, "window": 32})

    @property
    def chosen_form(self) -> TableForm:
        return self.forms[self.form or next(iter(self.forms))]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.form not in (None, *self.forms):
            raise KeyProblem(
                ("form",), f"there is no such form. {suggest(str(self.form), self.forms)}"
            )
        return self


class SelfPlay(Section, frozen=True):
    enabled: bool = False
    bot_share: Share = 0.2
    pool: int = Field(default=6, ge=1, le=32)
    refresh_steps: PositiveInt = 500_000
