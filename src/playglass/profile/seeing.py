"""The sections of a profile that say what to look for in a frame."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from playglass.profile.colours import parse_colour
from playglass.profile.fields import (
    ColourName,
    ImageFile,
    KeyProblem,
    Region,
    Section,
    Several,
    Span,
    require_one,
)


def _colour(text: str) -> str:
    parse_colour(text)
    return text


Colour = Annotated[Several[Annotated[str, AfterValidator(_colour)]], Field(min_length=1)]
Tolerance = Annotated[int, Field(ge=0, le=255)]


class Core(Section, frozen=True):
    """A mark of another colour on an object, which gives its true centre or its heading."""

    colour: ColourName
    """The mark's colour class."""
    area: Span = (1, 1e9)
    """How many pixels it has."""
    within_px: NonNegativeFloat = 0
    """How far outside the object's box it may lie."""


class Sprite(Section, frozen=True):
    """Pictures of an object. Their transparent pixels match anything."""

    image: Annotated[Several[ImageFile], Field(min_length=1, max_length=32)]
    """One file, or one for each frame of its animation."""
    match: float = Field(default=0.85, ge=0.5, le=1)
    """The share of its pixels that must match."""
    tolerance: Tolerance = 24
    """How far each channel of a matching pixel may differ."""
    turns: int = Field(default=1, ge=1, le=72)
    """Look for it at this many angles. Its heading is how far it is turned, clockwise."""
    mirror: bool = False
    """Look for its mirror image too, whose heading is 180°."""


class ObjectClass(Section, frozen=True):
    """Things to find: 8-connected blobs that pass size filters, or else a sprite."""

    colour: ColourName | None = None
    """The blobs' colour class."""
    foreground: bool = False
    """Take only pixels that differ from the `[background]`. Then `colour` may be left out."""
    sprite: Sprite | None = None
    """Match pictures instead."""
    python: bool = False
    """Call the [hook](python.md#hooks) of this name instead."""
    region: Region | None = None
    """Where to look."""
    area: Span = (1, 1e9)
    """How many pixels a blob has."""
    width: Span = (0, 1e9)
    """The width of its box."""
    height: Span = (0, 1e9)
    """The height of its box."""
    merge_px: float = Field(default=0, ge=0, le=64)
    """Parts with a gap of up to this much are one blob."""
    max_count: int = Field(default=8, ge=1, le=512)
    """The largest are kept."""
    apart_from: Several[str] = ()
    """Drop any whose centre lies in the box of one of these objects, which are listed earlier."""
    rare: bool = False
    """Random play may never meet one, so `doctor` does not hold that against it."""
    core: Core | None = None
    """A mark that gives the blob's centre, unless it gives the heading."""
    heading: Literal["tip", "axis", "core"] | None = None
    """A blob points from its centre to its farthest pixel, along its long axis, or to its core."""

    @property
    def has_heading(self) -> bool:
        posed = self.sprite is not None and (self.sprite.turns > 1 or self.sprite.mirror)
        return bool(self.heading or self.python or posed)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.foreground or self.sprite or self.python:
            require_one(self, "colour", "sprite", "python")
        if self.heading == "core" and self.core is None:
            raise KeyProblem(("heading",), "it points to the `core`, so describe that.")
        return self


class Background(Section, frozen=True):
    """What lies behind objects that have `foreground = true`. The camera must stand still."""

    image: ImageFile | None = None
    """A screenshot of the empty scene. Otherwise each pixel's usual colour is learned in play."""
    tolerance: Tolerance = 16
    """How far each channel may differ and still be background."""
    memory_s: PositiveFloat = 10
    """When it is learned, what stands still for this long becomes background."""


class Camera(Section, frozen=True):
    """Follow the scenery of a scrolling game, so that all motion is measured against it."""

    region: Region | None = None
    """A part of the picture that is mostly scenery, without the HUD."""


class TerrainLayer(Section, frozen=True):
    """Walls, pellets or other tiles, marked on a grid of `terrain_cell_px`."""

    colour: ColourName
    """Its colour class."""
    region: Region | None = None
    """Where to look."""
    grow_px: float = Field(default=0, ge=0, le=128)
    """A cell is marked if its centre is within this of the colour."""
    cover: float | None = Field(default=None, gt=0, le=1)
    """Or else, if this share of it has the colour. Use it for tiles that objects stand on."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cover is not None and self.grow_px:
            raise ValueError("give `grow_px` or `cover`, not both.")
        return self
