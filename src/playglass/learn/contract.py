"""The three parts of every algorithm: a model that plays, its exploration, and its learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np

from playglass.compiled import Array
from playglass.errors import PlayglassError
from playglass.learn.rollout import Rollout
from playglass.profile.acting import Action
from playglass.profile.fields import Section, SourceName

S = TypeVar("S", bound=Section)
T = TypeVar("T")


class Mirror(NamedTuple):
    """In it, an observation's vector v is seen as v[columns]·signs + offsets."""

    columns: list[int]
    signs: list[int]
    offsets: list[float]
    actions: list[list[int]]
    """For each group, what each action becomes."""
    axes: list[int]
    """Those along which a picture is flipped."""
    partners: list[int]
    """A value gets no offset if it and its partner are both 0, which means "not seen"."""


class Spaces(NamedTuple):
    observation_size: int
    action_sizes: tuple[int, ...]
    """How many actions each group has."""
    picture: tuple[int, int, int, int] | None = None
    """Frames, channels, height and width. With one, an observation is a record of `dtype`."""
    mirrors: tuple[Mirror, ...] = ()

    @property
    def dtype(self) -> np.dtype[Any]:
        assert self.picture is not None
        frames, channels, *size = self.picture
        return np.dtype(
            [
                ("vector", "f4", (self.observation_size,)),
                ("picture", "u1", (frames * channels, *size)),
            ]
        )

    def blank(self, count: int) -> Array:
        """Return so many observations of nothing."""
        if self.picture:
            return np.zeros(count, self.dtype)
        return np.zeros((count, self.observation_size), np.float32)


def parts(observations: Array) -> tuple[Array, Array | None]:
    """Return the vectors and, if there are any, the pictures."""
    if observations.dtype.names:
        return observations["vector"], observations["picture"]
    return observations, None


class Model(ABC):
    """`Model(spaces, layout, seed)` makes one, where the layout is plain JSON."""

    spaces: Spaces
    arrays: dict[str, Array]
    """The weights themselves, not a copy."""

    @abstractmethod
    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        """From float32 [B, F], return each group's log-probabilities [B, A] and V or mean Q [B]."""

    def weights(self) -> dict[str, Array]:
        return {name: array.copy() for name, array in self.arrays.items()}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        if {k: a.shape for k, a in weights.items()} != {k: a.shape for k, a in self.arrays.items()}:
            raise ValueError("the weights have other names or shapes than the model's")
        for name, array in self.arrays.items():
            array[...] = weights[name]


class Elapsed(NamedTuple):
    """How far a training has come."""

    steps: int
    share: float


class Explorer(Protocol):
    """Chooses the actions of N rows in training. It lives in the actor."""

    state: dict[str, Array]
    """The arrays that, saved and written back, go on exactly."""

    def act(
        self, observations: Array, live: Array, elapsed: Elapsed, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Return a Rollout's actions, log_probs and values for one step."""


class Outcome(NamedTuple):
    logs: Sequence[Any]
    """A named tuple for each optimizer epoch."""
    optimized: int
    """How many of the rollout's transitions were learned from."""


class Setup(NamedTuple):
    """What a learner is told about one training."""

    sections: Sequence[Section]
    """Tables of settings, among which are its own."""
    pace: SourceName
    """Which value counts, of a setting that has one for each source."""
    rows: int
    device: str
    actions: Sequence[Sequence[Action]] = ()
    """Those of each group."""
    found: range = range(0)
    """The columns of the observation that hold found.py's set of objects, if any do."""
    found_box: tuple[float, float, float, float] = (0, 0, 1, 1)
    """The part of the picture that they cover, as (left, top, right, bottom)."""

    def settings(self, kind: type[S]) -> S:
        return next((each for each in self.sections if isinstance(each, kind)), None) or kind()

    def pick(self, values: Mapping[SourceName, T]) -> T:
        return values[self.pace]


class Learner(ABC):
    """The class says what an algorithm is. An instance, `Learner(model, setup)`, trains a model."""

    name: ClassVar[str]
    sections: ClassVar[tuple[str, ...]]
    """The top-level keys of a profile that only a learner feels, and this one does."""
    model_class: ClassVar[Callable[[Spaces, Any, int], Model]]
    log_columns: ClassVar[tuple[str, ...]]
    value_name: ClassVar[str]
    """What `Model.assess` gives as the value, in words."""
    off_policy: ClassVar[bool]
    """It can learn from a rollout of any length, whichever policy played it."""
    replays: ClassVar[bool]
    """It keeps old steps. No rollout is then dropped, and few copies make the most of a budget."""

    @abstractmethod
    def __init__(self, model: Any, setup: Setup) -> None: ...

    @staticmethod
    @abstractmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        """Return, as JSON, all that makes the model. blocks gives each feature block's columns."""

    @staticmethod
    @abstractmethod
    def cycle_steps(setup: Setup) -> int:
        """Return how many transitions are enough for a cycle."""

    @staticmethod
    @abstractmethod
    def explorer(model: Any, setup: Setup) -> Explorer: ...

    @staticmethod
    def head_start_settings(setup: Setup, layout: Any | None) -> dict[str, Any]:
        """Return overrides for a start from demonstrations, or from a model with this layout."""
        return {}

    @abstractmethod
    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        """Change the model by one cycle, after steps_before transitions have been learned from."""

    def imitate(self, demonstrations: Rollout, rng: np.random.Generator) -> None:
        """Start from one row of recorded play."""
        raise PlayglassError(f"{self.name} cannot start from --demos. Leave --algo out.")

    def state(self) -> dict[str, Array]:
        """Return all that is needed to go on, other than the model's weights."""
        return {}

    def set_state(self, arrays: Mapping[str, Array]) -> None:  # noqa: B027 - some keep none
        pass
