"""The sections of a profile that say what is rewarded, and when a life ends."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from playglass.profile.fields import Name, Region, Section, Share, kind_from_name, require_one

NO_REWARD = (
    "there is no reward, so nothing can be learned. Add a term under [reward], such as "
    'score = { kind = "gain", reading = "score", weight = 1 }.'
)


class Weighted(Section, frozen=True):
    weight: float
    """What the amount is multiplied by."""


class ReadingTerm(Weighted, frozen=True):
    """How far a reading rose, how far it fell, or the first less the second."""

    kind: Literal["gain", "loss", "net"]
    reading: str
    """Its name."""
    at_most: PositiveFloat | None = None
    """A cap on one step's amount, so that a large bonus does not swamp the rest."""


class EnvironmentTerm(Weighted, frozen=True):
    """The reward that `game.environment` gives."""

    kind: Literal["environment"]
    at_most: PositiveFloat | None = None
    """A cap on its size."""


class PlainTerm(Weighted, frozen=True):
    """`death`: 1 at any termination.
    `living`: 1.
    `idle`: 1 if the action does not move.
    `python`: what the [hook](python.md#hooks) of this name returns."""

    kind: Literal["death", "living", "idle", "python"]


class LevelTerm(Weighted, frozen=True):
    """A reading's value."""

    kind: Literal["level"]
    reading: str
    """Its name."""
    at_most: float = 1e300
    """A cap on it."""


class EndingTerm(Weighted, frozen=True):
    """1 at one ending."""

    kind: Literal["ending"]
    ending: str
    """Its name."""


class MotionTerm(Weighted, frozen=True):
    """`movement`: if the action moves, min(1, displacement / distance).
    `blocked`: 1 if it moves, and the player got less far than that.
    `stagnation`: 1 if a full history's spread is under that."""

    kind: Literal["movement", "blocked", "stagnation"]
    distance_px: PositiveFloat
    """That distance."""


class ClearanceTerm(Weighted, frozen=True):
    """If the action moves: max(0, 1 − that way's clearance before the move / threshold)."""

    kind: Literal["low_clearance"]
    threshold: float = Field(gt=0, le=1)
    """A share of the ray's length."""


class EdgeTerm(Weighted, frozen=True):
    """`edge`: the greatest nearness to an edge, if above the threshold.
    `corner`: 1 if the nearness is above it both across and down."""

    kind: Literal["edge", "corner"]
    region: Region | None = None
    """Whose edges they are."""
    fade_px: tuple[PositiveFloat, PositiveFloat]
    """How far off, across and down, the nearness falls to 0."""
    threshold: Share = 0
    """A nearness."""


class NearnessTerm(Weighted, frozen=True):
    """max(0, 1 − the nearest one's distance / `distance_px`)."""

    kind: Literal["nearness"]
    object: str
    """The object class."""
    distance_px: PositiveFloat
    """Where the amount falls to 0."""


class ScreenEnding(Section, frozen=True):
    """A screen shows. With its `popup`, that can be a new window."""

    kind: Literal["screen"]
    screen: str
    """Its name."""
    truncates: bool = False
    """For learning, the game would have gone on, as at a time limit. It is then no `death`."""


class ReadingEnding(Section, frozen=True):
    """A reading passes a bound."""

    kind: Literal["reading"]
    reading: str
    """Its name."""
    at_most: float | None = None
    """It is this low."""
    at_least: float | None = None
    """Or else, it is this high."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_one(self, "at_most", "at_least")
        return self


class ResetEnding(Section, frozen=True):
    """A reading falls to under half of the most that it was in this life, as a score does when a
    new game has begun unseen."""

    kind: Literal["reset"]
    reading: str
    """Its name."""


class StalledEnding(Section, frozen=True):
    """A reading has not changed, or could not be read, for a while. This gets a copy out of a
    screen that the profile does not know."""

    kind: Literal["stalled"]
    reading: str
    """Its name."""
    for_s: PositiveFloat
    """How long."""
    truncates: bool = True
    """For learning, the game would have gone on. It is then no `death`."""


class MissingEnding(Section, frozen=True):
    """An object is gone."""

    kind: Literal["missing"]
    object: str
    """Its class."""
    for_s: NonNegativeFloat = 0
    """For this long."""


class TimedEnding(Section, frozen=True):
    """`still`: the picture has not changed for a while.
    `time`: the life has lasted that long. Unlike `game.episode_s`, it terminates."""

    kind: Literal["still", "time"]
    for_s: PositiveFloat
    """How long."""


class ExitEnding(Section, frozen=True):
    """`exit`: the game closes its window, or exits with code 0.
    `environment`: `game.environment` says that the episode has terminated."""

    kind: Literal["exit", "environment"]


Term = (
    ReadingTerm
    | EnvironmentTerm
    | PlainTerm
    | LevelTerm
    | EndingTerm
    | MotionTerm
    | ClearanceTerm
    | EdgeTerm
    | NearnessTerm
)
Ending = (
    ScreenEnding
    | ReadingEnding
    | ResetEnding
    | StalledEnding
    | MissingEnding
    | TimedEnding
    | ExitEnding
)

_BY_KIND = Field(discriminator="kind")
Terms = Annotated[dict[Name, Annotated[Term, _BY_KIND]], BeforeValidator(kind_from_name)]
Endings = Annotated[dict[Name, Annotated[Ending, _BY_KIND]], BeforeValidator(kind_from_name)]
