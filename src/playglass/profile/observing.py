"""The sections of a profile that make the observation."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, SerializeAsAny, model_validator

from playglass.errors import suggest
from playglass.profile.fields import (
    Cells,
    KeyProblem,
    Name,
    Region,
    Section,
    Several,
    kind_from_name,
    require_one,
)

MAX_OBSERVATION = 16_384
Slots = Annotated[int, Field(ge=1, le=512)]
PictureSide = Annotated[int, Field(ge=16, le=256)]


class Tracking(Section, frozen=True):
    """How objects are followed from frame to frame."""

    player: str | None = None
    """The object that features are relative to. Otherwise it is the picture's centre."""
    match_px: PositiveFloat = 70
    """An object takes the nearest unclaimed one of the last frame within this."""
    smoothing_steps: int = Field(default=1, ge=1, le=1000)
    """Steady motion is averaged over this many steps."""
    history_steps: int = Field(default=12, ge=2, le=1000)
    """How many of the player's positions make its spread."""
    wraps: bool = False
    """What leaves the picture on one side comes back on the other."""


class Rays(Section, frozen=True):
    """Rays run from the player in each direction that an action moves."""

    terrain: Several[str] = ()
    """The layers that stop a ray."""
    region: Region | None = None
    """A ray also stops where it leaves this."""
    step_px: float = Field(default=4, ge=0.5)
    """How finely it is sampled."""
    length_px: float = Field(default=180, gt=0, le=8192)
    """How far it goes."""


class Picture(Section, frozen=True):
    """Show the agent the latest frames themselves, beside any features."""

    size: tuple[PictureSide, PictureSide] = (64, 64)
    """`[width, height]` to which each is shrunk."""
    frames: int = Field(default=3, ge=1, le=16)
    """How many are stacked."""
    grey: bool = True
    """One channel, or else red, green and blue."""
    region: Region | None = None
    """The part to show."""


class BlockSettings(Section, frozen=True):
    """A feature block with no keys of its own."""

    kind: str


class PlainBlock(BlockSettings, frozen=True):
    """`position`: 2x/W−1, 2y/H−1, 1, Δx/0.05W, Δy/0.05H of the player.
    `heading`: the cosine and sine of the player's heading, the sine of its last turn, and its
    motion ahead and to the right / 0.05W.
    `clearance`: each ray's free share.
    `pointer`: 2x/W−1, 2y/H−1 of where the actions have put it.
    `camera`: the camera's Δx/0.05W, Δy/0.05H."""

    kind: Literal["position", "heading", "clearance", "pointer", "camera"]


class NearestBlock(BlockSettings, frozen=True):
    """For each, nearest first: dx/0.5W, dy/0.5H, distance/D, Δx/0.05W, Δy/0.05H, 1."""

    kind: Literal["nearest"]
    object: str
    """The object class."""
    slots: Slots = 1
    """How many; the rest are 0."""
    range_px: PositiveFloat | None = None
    """The first three are in units of this instead."""
    turned: bool = False
    """Measure x ahead of the player and y to its right, and motion relative to it."""
    headings: bool = False
    """Add the cosine and sine of each one's heading."""


class GridBlock(BlockSettings, frozen=True):
    """Row by row: 1 in each cell that an object's box touches, or the share that has a terrain."""

    kind: Literal["grid"]
    object: str | None = None
    """The object class."""
    terrain: str | None = None
    """Or else, the layer."""
    cells: Cells = (8, 6)
    """`[columns, rows]`."""
    region: Region | None = None
    """What the grid covers."""
    cell_px: tuple[PositiveFloat, PositiveFloat] | None = None
    """Or else, the grid is centred on the player, with cells of this `[width, height]`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_one(self, "object", "terrain")
        if self.region and self.cell_px:
            raise ValueError("give `region` or `cell_px`, not both.")
        return self


class AimBlock(BlockSettings, frozen=True):
    """For a gun that fires one way. For each object that a shot fired now would pass, the closest
    first: by how much it would be to the right of the shot, the time until then in seconds, 1."""

    kind: Literal["aim"]
    object: str
    """The object class."""
    shot_speed: PositiveFloat
    """In pixels a second."""
    degrees: float = 0
    """Which way it fires, clockwise from the player's heading: -90 is up, if that has none."""
    range_px: PositiveFloat
    """The miss that gives ±1."""
    slots: Slots = 1
    """How many."""


class EdgesBlock(BlockSettings, frozen=True):
    """The player's nearness to the left, right, top and bottom."""

    kind: Literal["edges"]
    region: Region | None = None
    """Whose edges they are."""
    fade_px: tuple[PositiveFloat, PositiveFloat]
    """How far off, across and down, the nearness falls to 0."""


class CountBlock(BlockSettings, frozen=True):
    """How many are seen."""

    kind: Literal["count"]
    object: str
    """The object class."""
    scale: PositiveFloat
    """The count that gives 1."""


class PlacesBlock(BlockSettings, frozen=True):
    """For each: 2x/W−1, 2y/H−1."""

    kind: Literal["places"]
    object: str
    """The object class."""
    near: str
    """Those nearest to this object come first."""
    slots: Slots = 1
    """How many."""


class MissBlock(BlockSettings, frozen=True):
    """For standing still and for each direction of movement: how near any would come."""

    kind: Literal["miss"]
    object: str
    """The object class."""
    speed: PositiveFloat
    """The player's, in pixels a second."""
    horizon_s: PositiveFloat
    """How far ahead to look."""
    range_px: PositiveFloat
    """The value falls from 1 at a hit to 0 at this distance."""


class MotionBlock(BlockSettings, frozen=True):
    """The nearest one's 2x/W−1, 2y/H−1, and its speeds."""

    kind: Literal["motion"]
    object: str
    """The object class."""
    scale: PositiveFloat
    """The speed that gives 1."""


class SpreadBlock(BlockSettings, frozen=True):
    """The diagonal of the box round the player's earlier positions."""

    kind: Literal["spread"]
    scale: PositiveFloat
    """The diagonal that gives 1."""


class ActionsBlock(BlockSettings, frozen=True):
    """The latest actions, one-hot for each group."""

    kind: Literal["last_action"]
    steps: int = Field(default=1, ge=1, le=32)
    """How many, the latest first."""


class ReadingBlock(BlockSettings, frozen=True):
    """A reading's last believable value."""

    kind: Literal["reading"]
    reading: str
    """Its name."""
    scale: PositiveFloat
    """The value that gives 1."""


class FoundBlock(BlockSettings, frozen=True):
    """The objects, the terrain and the player that playglass [finds by itself](finding.md), with
    the last actions and the readings. It is the default if there is no feature and no picture."""

    kind: Literal["found"]
    slots: int = Field(default=24, ge=1, le=128)
    """How many objects are listed beside the player."""
    region: Region | None = None
    """Where to look. Leave out a score panel that is busy."""


class PythonBlock(BlockSettings, frozen=True):
    """What the [hook](python.md#hooks) of this name returns."""

    kind: Literal["python"]
    size: int = Field(ge=1, le=4096)
    """How many values."""


BLOCK_SETTINGS: dict[str, type[BlockSettings]] = {
    kind: settings
    for settings in BlockSettings.__subclasses__()
    for kind in get_args(settings.model_fields["kind"].annotation)
}
"""The keys of each kind. Registering a block adds to it."""


def _of_its_kind(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    if not isinstance(kind := entry["kind"], str) or kind not in BLOCK_SETTINGS:
        advice = suggest(str(kind), BLOCK_SETTINGS)
        raise KeyProblem(("kind",), f"{kind!r} is not a choice here. {advice}")
    return BLOCK_SETTINGS[kind].model_validate(entry)


Blocks = Annotated[
    dict[Name, Annotated[SerializeAsAny[BlockSettings], BeforeValidator(_of_its_kind)]],
    BeforeValidator(kind_from_name),
]
