"""What every source offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, TypeAlias

from playglass.compiled import Array
from playglass.desktop.pacing import Timing
from playglass.errors import PlayglassError
from playglass.profile.fields import SourceName
from playglass.profile.schema import Profile
from playglass.scene import Layout, Scene

if TYPE_CHECKING:
    from playglass.sources.lockstep import LockstepSource


class Source(Protocol):
    """Rows start as RESETTING, and stay so until `restart` has been called for them."""

    scene: Scene
    state: dict[str, Array]
    """The arrays that, saved and written back, go on exactly; empty if it runs in real time."""
    timing: Timing | None
    """How well deadlines were kept, or None if the game waits for each step."""
    on_frame: Callable[[float], None] | None
    """For watching: called whenever `frame` has a new picture, with the game time that it lasts."""

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        """Let go of a row's keys now, and begin its next life without holding up the others.

        Unless `fresh`, a real game may be restarted from its own menu, which ignores the seed.
        """

    def park(self, row: int) -> None:
        """Leave a row RESETTING until it is restarted."""

    def step(self, controls: Array) -> Scene:
        """Hold controls (CONTROLS [N]) for one step in the rows that are playing."""

    def before_saving(self) -> None:
        """Bring `state` up to date."""

    def after_loading(self) -> list[int]:
        """Go on from a `state` that was written back. Returns the rows that had to start anew."""

    def frame(self, row: int) -> Array | None:
        """Return a row's latest picture as BGRA [H, W, 4], valid until the next call or step."""

    def title(self, row: int) -> str:
        """Return a row's latest title."""

    def close(self) -> None:
        """End everything that was started. Safe to call twice."""


class Speed(NamedTuple):
    """How much faster than normal real games are told to run, and how much faster they do."""

    asked: float = 1
    measured: float = 1


NORMAL = Speed()


class SourceKind(ABC):
    """What a source is. Other code asks this, and never goes by its name."""

    name: ClassVar[str]
    in_words: ClassVar[str]
    pace: ClassVar[SourceName]
    """Which value it takes, of a setting that has one for each source."""
    real_time: ClassVar[bool]
    """The game does not wait for a step."""
    has_frames: ClassVar[bool]
    """Scenes come from vision. That makes play dear; without it, play is all but free."""
    eval_episodes: ClassVar[int]
    eval_copies: ClassVar[int]

    @staticmethod
    @abstractmethod
    def refusal(profile: Profile) -> str | None:
        """Say why it cannot play a profile, if it cannot."""

    @staticmethod
    @abstractmethod
    def most_copies(profile: Profile) -> int: ...

    @staticmethod
    @abstractmethod
    def open(profile: Profile, copies: int, speed: Speed = NORMAL) -> Source: ...

    @staticmethod
    @abstractmethod
    def open_seats(profile: Profile, copies: int) -> "LockstepSource":
        """Open both seats of a two-player game, or raise a PlayglassError."""

    @classmethod
    def check_copies(cls, profile: Profile, copies: int) -> None:
        if not 1 <= copies <= (limit := cls.most_copies(profile)):
            raise PlayglassError(
                f"The {cls.name} source runs 1 to {limit:,} copies, not {copies:,}."
            )

    @staticmethod
    def scene_bytes(profile: Profile) -> int:
        """Return what each further copy adds to a Scene."""
        return sum(each.nbytes for each in Layout(*profile.scene_sizes).empty_scene(1))


Kind: TypeAlias = type[SourceKind]
