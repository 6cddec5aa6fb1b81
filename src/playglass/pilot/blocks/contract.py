"""What a kind of feature block declares: its keys, its size, its mirror image and its kernel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from playglass.compiled import Record
from playglass.profile.observing import BlockSettings
from playglass.profile.schema import Profile

TRACKS, RAYS, TRAIL = "tracks", "rays", "trail"
"""What a block can need the pilot to work out: its objects' motion, clearances, or the spread."""


class NoMirror(Exception):
    """A block has no mirror image. The message completes "features.NAME ..."."""


class Glass(NamedTuple):
    """One mirror."""

    profile: Profile
    x: int
    """-1 if left and right swap, and else 1."""
    y: int
    axis: tuple[float, float]
    """A point that stays where it is."""
    directions: list[int]
    """What each direction of movement becomes."""
    actions: list[list[int]]
    """For each group, what each action becomes."""

    @property
    def shift(self) -> list[float]:
        """What a mirrored place, in units of 2x/W−1 and 2y/H−1, gains by an axis off the centre."""
        sides = zip((self.x, self.y), self.axis, self.profile.game.size, strict=True)
        return [(1 - sign) * (2 * at / side - 1) for sign, at, side in sides]

    def require_centred(self, region: Any, within_px: Sequence[float]) -> None:
        left, top, right, bottom = self.profile.box(region)
        middle = (left + right) / 2, (top + bottom) / 2
        for sign, own, at, most in zip((self.x, self.y), middle, self.axis, within_px, strict=True):
            if sign < 0 and abs(own - at) > most:
                raise NoMirror(
                    f"has its middle at {own:g}, and the mirror stands at {at:g}. Centre its "
                    "`region` there, or set mirror_axis"
                )


class Image(NamedTuple):
    """Value i of a mirrored block is value order[i] × signs[i] + offsets[i]."""

    signs: Sequence[int] = (1,)
    """Repeated along the block."""
    order: Sequence[int] | None = None
    offsets: Sequence[float] = (0, 0)
    """Likewise. They go in pairs, and a pair of zeros, which means "not seen", gets none."""


class Block(ABC):
    name: ClassVar[str]
    """Its `kind` in a profile."""
    settings: ClassVar[type[BlockSettings]]
    """Its keys. Those with the usual names, such as `object` and `scale`, reach the kernel's
    RULE."""
    needs: ClassVar[tuple[str, ...]]
    write: ClassVar[Callable[..., None]]
    """An `inline` function of (rule, tables, memory, scene, n, out). It writes row n's values to
    `out`, which comes as zeros, and is clipped to ±1 afterwards."""

    @staticmethod
    @abstractmethod
    def size(settings: Any, profile: Profile, directions: int) -> int: ...

    @staticmethod
    @abstractmethod
    def mirror(settings: Any, glass: Glass) -> Image:
        """Raises NoMirror if there is none."""

    @staticmethod
    def fill(settings: Any, rule: Record) -> None:
        """Put its keys that have unusual names into its RULE."""
        return


def has_heading(profile: Profile, name: str | None) -> bool:
    return name is not None and profile.objects[name].has_heading
