"""The sections of a profile that say how numbers are read off the HUD or the title."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from playglass.profile import patterns
from playglass.profile.fields import (
    ColourName,
    ImageFile,
    KeyProblem,
    Pattern,
    Region,
    Section,
    require_one,
)
from playglass.profile.pictures import pictures_in

MAX_SAMPLES = 200
_LABEL = re.compile(r"[-−+]?[0-9]+(?:[.,:'][0-9]+)*")


def sample_files(folder: str) -> list[tuple[str, Path]]:
    """Return each picture of a folder with the number that its name starts with."""
    return [(label[0], p) for p in pictures_in(folder) if (label := _LABEL.match(p.stem))]


def _samples(folder: str) -> str:
    named, pictures = len(sample_files(folder)), pictures_in(folder)
    if named > MAX_SAMPLES or not Path(folder).is_dir() or (pictures and not named):
        raise ValueError(
            f"{folder} must be a folder of up to {MAX_SAMPLES} pictures that are named after the "
            "digits in them, such as 120.png and 0457.png. Without `samples` they teach themselves."
        )
    return folder


class Bar(Section, frozen=True):
    """A bar that fills its region."""

    colour: ColourName
    """The colour class of the filled part."""
    empty: ColourName | None = None
    """That of the rest. With it, a bar that is covered or dimmed is unreadable, and not low."""
    region: Region
    """The bar when it is full."""
    fills: Literal["right", "left", "up", "down"] = "right"
    """Which way it grows."""
    full: PositiveFloat = 100
    """What a full bar stands for."""
    step: PositiveFloat = 1
    """The value is rounded to a multiple of this."""
    wraps: bool = False
    """It shows a rising number, and starts again from empty each time that it fills."""


class Digits(Section, frozen=True):
    """A number in the game's own font. Digits that no sample shows are learned in play."""

    region: Region
    """Where the number may be."""
    colour: ColourName | None = None
    """The colour class of the digits. Without it their colour is worked out, and may change."""
    samples: Annotated[str, AfterValidator(_samples)] | None = None
    """A folder of pictures, named after the digits that they show: `120.png`, `007 b.png`.
    Each is a whole screenshot or a crop of the number. With `colour`, nothing else in them or in
    the region has that colour, unless `after` is given. A blank `0.png` says that no number stands
    for 0."""
    after: ImageFile | None = None
    """A crop of a label of the same `colour`. The number is the one that follows it."""
    reads: Literal["right", "up", "down"] = "right"
    """Which way the number runs, if it is turned on its side."""
    learns: bool = True
    """Whether the [text recogniser](profiles.md#digits) is asked about shapes that are new."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.after and not self.colour:
            raise KeyProblem(("after",), "it needs a `colour`. Add that, or leave both out.")
        if not (self.learns or self.samples):
            raise KeyProblem(
                ("learns",), "without `samples` it could read nothing. Leave this out."
            )
        return self


class Reading(Section, frozen=True):
    """A number, which may be unreadable in a frame. Give one of the first five keys."""

    title: Pattern | None = None
    r"""A regular expression with one group, such as `'Score (\d+)'`."""
    bar: Bar | None = None
    """A bar."""
    digits: Digits | None = None
    """Digits on the screen."""
    count: str | None = None
    """How many such objects are seen, for a row of icons."""
    python: bool = False
    """Call the [hook](python.md#hooks) of this name."""
    field: int | None = Field(default=None, ge=1, le=16)
    """Which of several numbers, as in `12/30`, counting from 1."""
    decimals: int | None = Field(default=None, ge=0, le=9)
    """How many digits follow the decimal mark. It is needed only if that is 3, or to say that
    `1.234` is a thousand before any plainer number has shown."""
    change: tuple[float, float] | None = None
    """`[least, most]`: how it can change in one step, such as `[0, 50]` for a score. A greater jump
    counts only once it has held for five steps. Digits and counts need it if a reward uses them."""

    steady_steps: int | None = Field(default=None, ge=1, le=100)
    """A new value is believed once it has shown for this many steps in a row. The default is 1,
    but 3 for a `count`, since anything that passes can hide an icon."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_one(self, "title", "bar", "digits", "count", "python")
        if self.title is not None and patterns.compiled(self.title).groups != 1:
            raise KeyProblem(("title",), r"put brackets round the number alone: 'Score (\d+)'.")
        if self.change and not self.change[0] <= 0 <= self.change[1]:
            raise KeyProblem(("change",), "write the greatest fall first, as in [-1, 50].")
        return self
