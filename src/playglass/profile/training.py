"""The sections of a profile that say how to train."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from playglass.profile.fields import PerSource, Section, Share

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
