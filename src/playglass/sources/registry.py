"""The sources by name, and which one a profile gets. Each imports its machinery when it opens."""

import contextlib

import psutil

from playglass.desktop.pacing import RealClock
from playglass.errors import PlayglassError
from playglass.games import new_game
from playglass.kinds import Registry
from playglass.profile.departures import changes_vision, only_vision_feels
from playglass.profile.loader import Overrides, override_keys
from playglass.profile.schema import Profile
from playglass.scene import Layout
from playglass.sources.contract import NORMAL, Kind, Source, SourceKind, Speed
from playglass.sources.desktops import open_desktop, shares_desktop
from playglass.sources.lockstep import LockstepSource
from playglass.sources.sim import SimSource

SOURCES: Registry[SourceKind] = Registry(SourceKind, "source")
_WINDOW_BYTES = 150e6  # a display and a small game


def _cannot_drag(profile: Profile) -> str | None:
    return "has no pointer to drag" if any(profile.drags) else None


@SOURCES.register
class Sim(SourceKind):
    name = pace = "sim"
    in_words = "the simulator"
    real_time, has_frames = False, False
    eval_episodes, eval_copies = 100, 512

    @staticmethod
    def refusal(profile: Profile) -> str | None:
        if not profile.game.simulator:
            return "needs a bundled game (game.simulator)"
        return _cannot_drag(profile)

    @staticmethod
    def most_copies(profile: Profile) -> int:
        return 65_536

    @staticmethod
    def open(profile: Profile, copies: int, speed: Speed = NORMAL) -> Source:
        return SimSource(profile, copies)

    @staticmethod
    def open_seats(profile: Profile, copies: int) -> LockstepSource:
        return SimSource(profile, copies, seats=2)

    @staticmethod
    def scene_bytes(profile: Profile) -> int:
        terrain = Layout(*profile.scene_sizes).empty_scene(1).terrain
        shared = new_game(str(profile.game.simulator)).fixed_terrain
        return SourceKind.scene_bytes(profile) - shared * terrain.nbytes


@SOURCES.register
class Pixels(SourceKind):
    name = pace = "pixels"
    in_words = "frames drawn off screen"
    real_time, has_frames = False, True
    eval_episodes, eval_copies = 10, 4

    @staticmethod
    def refusal(profile: Profile) -> str | None:
        game = profile.game
        if not (game.simulator or game.environment):
            return "needs a bundled game, or an environment"
        return _cannot_drag(profile)

    @staticmethod
    def most_copies(profile: Profile) -> int:
        return 1024

    @staticmethod
    def open(profile: Profile, copies: int, speed: Speed = NORMAL) -> Source:
        from playglass.sources.emulated import EmulatedSource
        from playglass.sources.pixels import PixelsSource

        return (EmulatedSource if profile.game.environment else PixelsSource)(profile, copies)

    @staticmethod
    def open_seats(profile: Profile, copies: int) -> LockstepSource:
        from playglass.sources.pixels import PixelsSource

        if profile.game.environment:
            raise PlayglassError(f"{profile.name} has one seat. Leave --vs and --self-play out.")
        return PixelsSource(profile, copies, seats=2)


@SOURCES.register
class Windows(SourceKind):
    name = pace = "window"
    in_words = "real windows"
    real_time, has_frames = True, True
    eval_episodes, eval_copies = 4, 4

    @staticmethod
    def refusal(profile: Profile) -> str | None:
        return "needs a program with a window" if profile.game.environment else None

    @staticmethod
    def most_copies(profile: Profile) -> int:
        fitting = int(psutil.virtual_memory().total / _WINDOW_BYTES)
        return 1 if shares_desktop(profile) else max(1, min(64, fitting))

    @classmethod
    def check_copies(cls, profile: Profile, copies: int) -> None:
        if copies != 1 and shares_desktop(profile):
            raise PlayglassError(
                "Your desktop has one keyboard, so it runs one copy. Give --instances 1."
            )
        super().check_copies(profile, copies)

    @staticmethod
    def open(profile: Profile, copies: int, speed: Speed = NORMAL) -> Source:
        from playglass.sources.window import WindowSource

        with contextlib.ExitStack() as stack:
            desktops = [
                stack.enter_context(contextlib.closing(open_desktop(profile, speed.asked)))
                for _ in range(copies)
            ]
            source = WindowSource(profile, desktops, RealClock(speed.measured))
            stack.pop_all()
        return source

    @staticmethod
    def open_seats(profile: Profile, copies: int) -> LockstepSource:
        raise PlayglassError(
            "A window has one keyboard, so only the game's own bot can play the other seat. Use "
            "--source sim or pixels."
        )


def choose_source(profile: Profile, name: str | None, overrides: Overrides = ()) -> Kind:
    """Check a source's name against a profile, or choose its default."""
    default = default_source(profile)
    kind = SOURCES.find(name) if name else default
    if refusal := kind.refusal(profile):
        raise PlayglassError(
            f"The {kind.name} source cannot play {profile.name}: it {refusal}. Use --source "
            f"{default.name}."
        )
    feeling: str
    for path in override_keys(overrides):
        if not kind.has_frames and only_vision_feels(path):
            reason, feeling = "draws nothing", Pixels.name
        elif kind.real_time and path[0] == "lockstep":
            reason, feeling = "has real lag", Sim.name
        else:
            continue
        raise PlayglassError(
            f"{'.'.join(path)} would have no effect on {kind.name}, which {reason}. Leave it out, "
            f"or use --source {feeling}."
        )
    return kind


def default_source(profile: Profile) -> Kind:
    """Return the fastest source that plays the user's own game, and feels how they see it."""
    if profile.game.environment:
        return Pixels
    if not profile.plays_bundled_game or any(profile.drags):
        return Windows
    return Pixels if profile.picture or profile.found_block or changes_vision(profile) else Sim
