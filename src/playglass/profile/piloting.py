"""The sections of a profile that set up the pilot: controls, features, reward and endings."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from playglass.profile.fields import Key, Name, Region, Section, Several, Share, kind_from_name


class Controls(Section, frozen=True):
    step_s: float = Field(default=0.08, ge=0.001, le=60)
    moves: dict[Key, tuple[float, float]] = Field(default_factory=dict)
    tapped: Several[Key] = ()
    tap_s: PositiveFloat = 0.04

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tapped and self.tap_s >= self.step_s:
            raise ValueError("a tapped key would never be let go. Make tap_s less than step_s.")
        return self


class Action(Section, frozen=True):
    """Keys to hold, and a direction from the player in which to point."""

    keys: Several[Key] = ()
    aim_deg: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_keys(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"keys": given}


class Tracking(Section, frozen=True):
    player: str | None = None
    match_px: PositiveFloat = 70
    smoothing_steps: int = Field(default=1, ge=1)
    history_steps: int = Field(default=12, ge=2, le=1000)


class Rays(Section, frozen=True):
    terrain: Several[str] = ()
    region: Region | None = None
    step_px: float = Field(default=4, ge=0.5)
    length_px: PositiveFloat = 180


class Gunner(Section, frozen=True):
    target: str
    fire: Key
    shot_speed: PositiveFloat
    max_lead_s: NonNegativeFloat = 1
    muzzle_px: NonNegativeFloat = 0
    range_px: PositiveFloat = 1e9
    blind_range_px: NonNegativeFloat = 1e9
    shot: str | None = None


class PlainBlock(Section, frozen=True):
    kind: Literal["position", "clearance", "last_action"]


class EdgesBlock(Section, frozen=True):
    kind: Literal["edges"]
    region: Region | None = None
    fade_px: tuple[PositiveFloat, PositiveFloat]


class CountBlock(Section, frozen=True):
    kind: Literal["count"]
    object: str
    scale: PositiveFloat


class NearestBlock(Section, frozen=True):
    kind: Literal["nearest"]
    object: str
    slots: int = Field(default=1, ge=1, le=512)
    range_px: PositiveFloat | None = None


class PlacesBlock(Section, frozen=True):
    kind: Literal["places"]
    object: str
    near: str
    slots: int = Field(default=1, ge=1, le=512)


class MissBlock(Section, frozen=True):
    kind: Literal["miss"]
    object: str
    speed: PositiveFloat
    horizon_s: PositiveFloat
    range_px: PositiveFloat


class MotionBlock(Section, frozen=True):
    kind: Literal["motion"]
    object: str
    scale: PositiveFloat


class SpreadBlock(Section, frozen=True):
    kind: Literal["spread"]
    scale: PositiveFloat


class ReadingBlock(Section, frozen=True):
    kind: Literal["reading"]
    reading: str
    scale: PositiveFloat


class PlainTerm(Section, frozen=True):
    kind: Literal["death", "living", "idle"]
    weight: float


class ReadingTerm(Section, frozen=True):
    kind: Literal["gain", "loss"]
    weight: float
    reading: str


class LevelTerm(Section, frozen=True):
    kind: Literal["level"]
    weight: float
    reading: str
    at_most: float = 1e300


class EndingTerm(Section, frozen=True):
    kind: Literal["ending"]
    weight: float
    ending: str


class MotionTerm(Section, frozen=True):
    kind: Literal["movement", "blocked", "stagnation"]
    weight: float
    distance_px: PositiveFloat


class ClearanceTerm(Section, frozen=True):
    kind: Literal["low_clearance"]
    weight: float
    threshold: float = Field(gt=0, le=1)


class EdgeTerm(Section, frozen=True):
    kind: Literal["edge", "corner"]
    weight: float
    region: Region | None = None
    fade_px: tuple[PositiveFloat, PositiveFloat]
    threshold: Share = 0


class NearnessTerm(Section, frozen=True):
    kind: Literal["nearness"]
    weight: float
    object: str
    distance_px: PositiveFloat


class ScreenEnding(Section, frozen=True):
    kind: Literal["screen"]
    screen: str
    truncates: bool = False


class ReadingEnding(Section, frozen=True):
    kind: Literal["reading"]
    reading: str
    at_most: float


class MissingEnding(Section, frozen=True):
    kind: Literal["missing"]
    object: str
    for_s: NonNegativeFloat = 0


class ExitEnding(Section, frozen=True):
    kind: Literal["exit"]


Block = (
    PlainBlock
    | EdgesBlock
    | CountBlock
    | NearestBlock
    | PlacesBlock
    | MissBlock
    | MotionBlock
    | SpreadBlock
    | ReadingBlock
)
Term = (
    PlainTerm
    | ReadingTerm
    | LevelTerm
    | EndingTerm
    | MotionTerm
    | ClearanceTerm
    | EdgeTerm
    | NearnessTerm
)
Ending = ScreenEnding | ReadingEnding | MissingEnding | ExitEnding

_BY_KIND = Field(discriminator="kind")
Blocks = Annotated[dict[Name, Annotated[Block, _BY_KIND]], BeforeValidator(kind_from_name)]
Terms = Annotated[dict[Name, Annotated[Term, _BY_KIND]], BeforeValidator(kind_from_name)]
Endings = Annotated[dict[Name, Annotated[Ending, _BY_KIND]], BeforeValidator(kind_from_name)]
ActionGroup = Annotated[dict[Name, Action], Field(min_length=1)]
