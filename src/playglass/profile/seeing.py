"""The sections of a profile that say what to look for in a frame."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from playglass.profile.colours import parse_colour
from playglass.profile.fields import (
    Key,
    KeyProblem,
    Pattern,
    Region,
    Section,
    Several,
    Share,
    Span,
)


def _colour(text: str) -> str:
    parse_colour(text)
    return text


Colour = Annotated[Several[Annotated[str, AfterValidator(_colour)]], Field(min_length=1)]


class Core(Section, frozen=True):
    """A mark of another colour that gives an object's true centre."""

    colour: str
    area: Span = (1, 1e9)
    within_px: NonNegativeFloat = 0


class ObjectClass(Section, frozen=True):
    """Blobs of one colour that pass size filters."""

    colour: str
    region: Region | None = None
    area: Span = (1, 1e9)
    width: Span = (0, 1e9)
    height: Span = (0, 1e9)
    merge_px: float = Field(default=0, ge=0, le=64)
    max_count: int = Field(default=8, ge=1, le=512)
    core: Core | None = None


class TerrainLayer(Section, frozen=True):
    colour: str
    region: Region | None = None
    grow_px: float = Field(default=0, ge=0, le=128)
    cover: float | None = Field(default=None, gt=0, le=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cover is not None and self.grow_px:
            raise ValueError("give `grow_px` or `cover`, not both.")
        return self


class Bar(Section, frozen=True):
    """A HUD bar that fills its region from the left."""

    colour: str
    region: Region
    full: PositiveFloat = 100
    step: PositiveFloat = 1


class Reading(Section, frozen=True):
    """A number shown in the title or by a bar."""

    title: Pattern | None = None
    bar: Bar | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.title is None) == (self.bar is None):
            raise ValueError("give either `title` or `bar`. Drop an inherited one with `= false`.")
        if self.title is not None and re.compile(self.title).groups != 1:
            raise KeyProblem(("title",), r"put brackets round the number alone: 'Score (\d+)'.")
        return self


class PictureTest(Section, frozen=True):
    """One thing that must be true of the picture for a screen to be showing."""

    absent: str | None = None
    colour: str | None = None
    share: Span = (0.5, 1)
    brightness: Span | None = None
    region: Region | None = None
    border: Share | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.absent, self.colour, self.brightness].count(None) != 2:
            raise ValueError("give one of `absent`, `colour` and `brightness` in each test.")
        if self.border is not None and (self.colour is None or not 0 < self.border < 0.5):
            raise KeyProblem(("border",), "it goes with `colour`, and lies between 0 and 0.5.")
        return self


class Screen(Section, frozen=True):
    """A state of the game other than play, known by its title or else by its picture."""

    title: Pattern | None = None
    picture: tuple[PictureTest, ...] = ()
    implies: dict[str, float] = Field(default_factory=dict)
    leave: Several[Key] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.title is None and not self.picture:
            raise ValueError("say how to know this screen: give `title`, `picture` or both.")
        return self
