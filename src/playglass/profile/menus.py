"""The sections of a profile that say "when this shows, do that"."""

import string
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from playglass.profile.fields import (
    ColourName,
    ImageFile,
    Key,
    KeyProblem,
    Pattern,
    Point,
    Region,
    Section,
    Several,
    Share,
    Span,
    require_one,
)

TYPED = {
    **{each: (each,) for each in string.ascii_lowercase + string.digits},
    **{each.upper(): ("shift", each) for each in string.ascii_lowercase},
    **{" ": ("space",), ",": ("comma",), ".": ("period",), "-": ("minus",)},
}
"""The keys that type each character."""


class MenuStep(Section, frozen=True):
    """One step through a menu. A key alone, or a chord such as `"ctrl+n"`, stands for `keys`."""

    keys: Several[Key] | None = None
    """Press these together."""
    type: str | None = Field(default=None, max_length=200)
    """Type letters, digits, spaces, commas, full stops and hyphens."""
    click: Point | None = None
    """Click at `[x, y]`; on a screen that is known by its `popup`, in that window's own pixels."""
    onto: str | None = None
    """Click on the first such object, if one is seen."""
    drag: Annotated[tuple[Point, ...], Field(min_length=2)] | None = None
    """Press at the first `[x, y]`, pass through the others, and let go at the last."""
    wait_s: PositiveFloat | None = None
    """Do nothing for this long."""
    button: Key = "mouse_left"
    """What a click or a drag presses."""
    hold_s: PositiveFloat = 0.08
    """How long each press lasts."""

    @model_validator(mode="before")
    @classmethod
    def _from_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        return {"keys": given if isinstance(given, list) else str(given).split("+")}

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_one(self, "keys", "type", "click", "onto", "drag", "wait_s")
        if odd := [each for each in self.type or "" if each not in TYPED]:
            raise KeyProblem(("type",), f"{odd[0]!r} cannot be typed. Press its keys instead.")
        return self


def _steps(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


Script = Annotated[tuple[MenuStep, ...], BeforeValidator(_steps)]


class PictureTest(Section, frozen=True):
    """One thing that must be true of the picture. Give one of the first five keys."""

    absent: str | None = None
    """No such object is seen."""
    present: str | None = None
    """Such an object is seen."""
    colour: ColourName | None = None
    """This colour fills a `share` of the region."""
    image: ImageFile | None = None
    """A `share` of the region looks like this screenshot, or like this crop of the region."""
    brightness: Span | None = None
    """The region's mean brightness, from 0 to 255."""
    outlines: bool = False
    """Compare only the outlines in `image`, for text that changes colour or lies over the game.
    `share` is then the part of all outlines that both pictures have."""
    share: Span | None = None
    """The default is `[0.5, 1]` for a colour, and `[0.9, 1]` for an image."""
    region: Region | None = None
    """Where to look."""
    border: Share | None = None
    """Limits `colour` to an outer band of this share of the region's shorter side."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_one(self, "absent", "present", "colour", "image", "brightness")
        if self.outlines and self.image is None:
            raise KeyProblem(("outlines",), "it goes with `image`.")
        if self.border is not None and (self.colour is None or not 0 < self.border < 0.5):
            raise KeyProblem(("border",), "it goes with `colour`, and lies between 0 and 0.5.")
        return self


class Screen(Section, frozen=True):
    """A state of the game other than play. The first that matches in any way is showing."""

    title: Pattern | None = None
    """A regular expression that the window's title matches."""
    popup: Pattern | None = None
    """The game has opened another window whose title matches; `""` stands for any."""
    picture: tuple[PictureTest, ...] = ()
    """Tests that must all pass."""
    implies: dict[str, float] = Field(default_factory=dict)
    """Readings that the screen settles, such as `{ health = 0 }` where the title lags."""
    leave: Script = ()
    """The steps that lead toward play. They are repeated while the screen stays."""
    timeout_s: PositiveFloat | None = None
    """How long it may stay, in place of `window.menu_s`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.title is None and self.popup is None and not self.picture:
            raise ValueError("say how to know this screen: give `title`, `popup` or `picture`.")
        return self
