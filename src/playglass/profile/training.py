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

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=2048)], ...], Field(max_length=8)]


def _default(value: object) -> Any:
    """A default that validation expands into one value for each source."""
    return Field(default=value)


class Train(Section, frozen=True):
    """What every training shares."""

    algo: str | None = None
    """The [learner](learners.md). The default is `setq` with a `found` feature. Otherwise it is
    `dqn` on `window`, with a `[picture]`, or for up to 200,000 `--steps`, and else `ppo`.
    Self-play takes `ppo`, and changing a learner's settings chooses that learner."""
    minutes: PerSource[PositiveFloat] = _default({"sim": 1, "pixels": 2, "window": 5})
    """The budget, if none is given."""
    instances: PerSource[PositiveInt] = _default({"sim": 64, "pixels": 8})
    """How many copies play. On `window` the default is as many as the machine carries."""
    device: str = "auto"
    """Where the convolutions of a `[picture]` learn. `auto` is a GPU if torch finds one."""
    save_s: PositiveFloat = 5
    """The most work that a crash can lose, or 20 times what a save takes if that is more."""
    keep_snapshots: int = Field(default=12, ge=2, le=1000)
    """How many earlier policies are kept."""
    tensorboard: bool = False
    """Log to TensorBoard too."""


class PpoNetwork(Section, frozen=True):
    """PPO's network."""

    shared: Widths = (128, 128)
    """The widths of the layers that both heads use."""
    layer_norm: bool = False
    """Normalise each of them."""
    actor: Widths = ()
    """The policy's own layers."""
    critic: Widths = ()
    """The value's own layers."""
    activation: Literal["relu", "silu", "tanh"] = "relu"
    """After each layer."""


class Ppo(Section, frozen=True):
    """See [ppo](learners.md#ppo)."""

    rollout_steps: PerSource[Annotated[int, Field(ge=2, le=65536)]] = _default(128)
    """Steps of each copy in a cycle."""
    minibatch: PerSource[Annotated[int, Field(ge=2)]] = _default(64)
    """Transitions in one update."""
    epochs: PerSource[PositiveInt] = _default(8)
    """Passes over a rollout."""
    learning_rate: PerSource[PositiveFloat] = _default(5e-4)
    """Adam's, at the start."""
    halving_steps: PositiveInt | None = None
    """The rate is divided by 1 + steps / this."""
    gamma: Share = 0.99
    """The discount for each step."""
    gae_lambda: Share = 0.95
    """How far advantages look ahead."""
    clip: PositiveFloat = 0.2
    """How far a probability ratio may leave 1."""
    entropy: NonNegativeFloat = 0.01
    """The weight of the entropy bonus."""
    value: NonNegativeFloat = 0.5
    """The weight of the value loss."""
    max_grad_norm: PositiveFloat = 0.5
    """A limit on the gradient."""
    target_kl: PositiveFloat = 0.03
    """A cycle stops at 1.5 times this."""


class Dqn(Section, frozen=True):
    """See [dqn](learners.md#dqn)."""

    hidden: Widths = Field(default=(128, 128), min_length=1)
    """The widths of the layers."""
    rollout_steps: int = Field(default=16, ge=2, le=65536)
    """Steps of each copy in a cycle."""
    replay_size: int = Field(default=500_000, ge=1, le=20_000_000)
    """How many steps are kept."""
    replay_mb: PositiveFloat = 400
    """Fewer are kept if they would take more memory than this. Recorded play has as much again."""
    batch: int = Field(default=128, ge=1, le=65536)
    """Transitions in one update."""
    updates_per_step: PositiveFloat = 3
    """For each new step of each copy. On `window`, fewer if the learner falls behind."""
    cycle_updates: PerSource[PositiveInt] = _default({"sim": 64, "pixels": 64, "window": 192})
    """The most in one cycle. With many copies, new steps are cheaper than updates."""
    learning_rate: PositiveFloat = 3e-4
    """Adam's, at the start."""
    halving_steps: PositiveInt | None = 1_000_000
    """The rate is divided by 1 + steps / this."""
    gamma: Share = 0.95
    """The discount for each step."""
    n_step: PerSource[Annotated[int, Field(ge=1, le=1000)]] = _default(
        {"sim": 3, "pixels": 3, "window": 8}
    )
    """How many rewards a target sums."""
    target_rate: float = Field(default=0.02, gt=0, le=1)
    """How far the target network follows at each update."""
    averaged_updates: PositiveFloat = 500
    """The policy that plays is a running mean of the weights over about this many updates."""
    max_grad_norm: PositiveFloat = 10
    """A limit on the gradient."""
    first_epsilon: Share = 1
    """The chance of a random action at the start. With `--init` or `--demos`, 1 becomes 0.1."""
    final_epsilon: Share = 0.01
    """The least that it falls to."""
    explore_steps: PerSource[PositiveInt] = _default({"sim": 1000, "pixels": 1000, "window": 500})
    """Over how many steps of each copy it falls."""
    hold_steps: PositiveInt = 2
    """How long a random action is held."""


class Setq(Section, frozen=True):
    """See [setq](learners.md#setq)."""

    table_bits: int = Field(default=14, ge=8, le=18)
    """The table has 2 to this power rows."""
    width: int = Field(default=64, ge=8, le=1024)
    """The length of each row."""
    hidden: Widths = Field(default=(128,), min_length=1)
    """The widths of the layers after the table."""
    cycle_steps: int = Field(default=256, ge=1, le=65536)
    """Transitions in a cycle."""
    replay_mb: PositiveFloat = 300
    """When the replay has grown to this, its oldest quarter is forgotten."""
    batch: int = Field(default=128, ge=1, le=4096)
    """Transitions in one update."""
    updates_per_step: PositiveFloat = 0.5
    """For each new step of each copy. On `window`, fewer if the learner falls behind."""
    cycle_updates: PerSource[PositiveInt] = _default(1024)
    """The most in one cycle."""
    learning_rate: PositiveFloat = 5e-4
    """Adam's, for the layers, at the start."""
    table_rate: PositiveFloat = 0.007
    """RMSProp's, for the table, at the start."""
    halving_steps: PositiveInt | None = 100_000
    """Both rates are divided by 1 + steps / this."""
    gamma: Share = 0.985
    """The discount for each step."""
    trace: Share = 0.7
    """The λ of the λ-returns: how far a target follows what really came next."""
    anneal_steps: NonNegativeInt = 60_000
    """Over so many steps, the discount rises from the cube of `gamma`, λ falls from the cube root
    of `trace`, and the updates fall from three times as many. With `--init` it is 0."""
    averaged_updates: PositiveFloat = 300
    """The policy that plays is a running mean of the weights over about this many updates."""
    first_reset: NonNegativeInt = 5000
    """The updates before the first reset. Each later one comes after 1.5 times as many. 0, as with
    `--init`, means never."""
    first_epsilon: Share = 1
    """At 1, the first 1,500 steps are random, and the chance of starting a random action then
    falls from 0.2. With `--init` or `--demos`, 1 becomes 0.1."""
    final_epsilon: Share = 0.01
    """The least that it falls to."""
    explore_steps: PositiveInt = 15_000
    """Over how many steps it falls."""


class Qnet(Section, frozen=True):
    """See [qnet](learners.md#qnet)."""

    hidden: Widths = (10, 6, 6)
    """The widths of the layers."""
    step_sizes: tuple[NonNegativeFloat, ...] = (1e-4, 1e-3, 1e-2, 1e-1)
    """One for each layer, the input's first."""
    init_seed: NonNegativeInt | None = None
    """For the first weights. The default is the run's seed."""
    init_range: PositiveFloat = 1
    """They lie within ± this."""
    gamma: Share = 0.5
    """The discount for each step."""
    reward_scale: PositiveFloat = 1
    """Every Q lies within ±1, so returns must too."""
    minibatch: PositiveInt = 1
    """Transitions in one update."""
    greedy: tuple[Share, Share] = (0.2, 0.3)
    """The chance of a greedy step, before and after the switch."""
    switch_share: Share = 0.25
    """How far into the budget that comes."""
    hold_steps: PositiveInt = 5
    """How long a random action is held."""
    cycle_steps: PerSource[PositiveInt] = _default({"sim": 10_000, "pixels": 10_000, "window": 128})
    """Transitions in a cycle."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.step_sizes) != len(self.hidden) + 1:
            raise KeyProblem(("step_sizes",), f"give {len(self.hidden) + 1}: one for each layer.")
        return self


class Axis(Section, frozen=True):
    """One value of the observation, cut into bins."""

    feature: str
    """The block."""
    index: NonNegativeInt = 0
    """Which of its values, from 0."""
    span: tuple[float, float] = (-1, 1)
    """What the bins divide."""
    bins: int = Field(default=2, ge=1, le=1024)
    """How many even ones."""
    edges: tuple[float, ...] | None = None
    """Or else, where to cut."""

    @property
    def cuts(self) -> list[float]:
        low, high = self.span
        even = [low + (high - low) * i / self.bins for i in range(1, self.bins)]
        return sorted(even if self.edges is None else self.edges)


class TableForm(Section, frozen=True):
    """A way to turn observations into states: a grid, whose cells may be merged."""

    axes: tuple[Axis, ...] = Field(min_length=1)
    """They make at most 1,000,000 cells."""
    merge: tuple[NonNegativeInt, ...] | None = None
    """Each cell's state, the last axis running fastest."""
    count_visits: bool = False
    """Explore by the least tried action."""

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
    """See [qtable](learners.md#qtable)."""

    form: str | None = None
    """Which of `forms`. The default is the first."""
    forms: dict[Name, TableForm] = Field(default_factory=dict)
    """Ways to make states, by name."""
    alpha: Share = 0.1
    """How far a value moves toward its target."""
    gamma: Share = 0.5
    """The discount for each step."""
    epsilon: Share = 0.5
    """The chance of exploring."""
    cycle_steps: PerSource[PositiveInt] = _default({"sim": 2000, "pixels": 500, "window": 32})
    """Transitions in a cycle."""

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
    """See [self-play](learners.md#self-play)."""

    enabled: bool = False
    """`--self-play` sets this."""
    bot_share: Share = 0.2
    """The share of copies that the bot plays."""
    pool: int = Field(default=6, ge=1, le=32)
    """How many earlier policies play the rest."""
    refresh_steps: PositiveInt = 500_000
    """How often the newest of them is replaced."""
