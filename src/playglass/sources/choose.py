"""Open a source by name."""

import contextlib
import sys
from typing import TYPE_CHECKING, NamedTuple

import psutil

from playglass.desktop.contract import Desktop
from playglass.desktop.display import require_xvfb
from playglass.desktop.launcher import Launcher
from playglass.desktop.pacing import RealClock
from playglass.errors import PlayglassError, suggest
from playglass.games import new_game
from playglass.profile.fields import SOURCES, SourceName
from playglass.profile.schema import Profile
from playglass.scene import Layout
from playglass.sources.contract import Source
from playglass.sources.lockstep import LockstepSource
from playglass.sources.sim import SimSource

if TYPE_CHECKING:
    from playglass.sources.window import WindowSource

MAX_ROWS: dict[SourceName, int] = {"sim": 65_536, "pixels": 1024, "window": 64}
_WINDOW_BYTES = 150e6  # a display and a small game


class Speed(NamedTuple):
    """How much faster than normal real games are told to run, and how much faster they do."""

    asked: float = 1
    measured: float = 1


NORMAL = Speed()


def source_name(profile: Profile, name: str | None) -> SourceName:
    """Check a source's name against a profile, or choose its default."""
    name = name or profile.default_source
    for source in SOURCES:
        if source == name:
            if source != "window" and profile.game.simulator is None:
                raise PlayglassError(
                    f"The {source} source needs a bundled game, and {profile.name} has no "
                    "game.simulator. Use --source window."
                )
            return source
    raise PlayglassError(f"There is no source named {name!r}. {suggest(name, SOURCES)}")


def shares_desktop(profile: Profile) -> bool:
    """Whether `window` plays on the user's own desktop. Only Linux has private displays."""
    return profile.window.attach or sys.platform != "linux"


def most_copies(profile: Profile, name: SourceName) -> int:
    if name != "window":
        return MAX_ROWS[name]
    fitting = int(psutil.virtual_memory().total / _WINDOW_BYTES)
    return 1 if shares_desktop(profile) else max(1, min(MAX_ROWS[name], fitting))


def open_source(profile: Profile, name: SourceName, copies: int, speed: Speed = NORMAL) -> Source:
    if name != "window":
        return open_lockstep(profile, name, copies, seats=1)
    return open_windows(profile, copies, speed)


def open_windows(profile: Profile, copies: int, speed: Speed = NORMAL) -> "WindowSource":
    from playglass.sources.window import WindowSource  # `sim` need not pay for OpenCV

    check_copies(profile, "window", copies)
    with contextlib.ExitStack() as stack:
        desktops = [
            stack.enter_context(contextlib.closing(open_desktop(profile, speed.asked)))
            for _ in range(copies)
        ]
        source = WindowSource(profile, desktops, RealClock(speed.measured))
        stack.pop_all()
    return source


def open_desktop(profile: Profile, speed: float = 1) -> Desktop:
    if shares_desktop(profile):
        from playglass.desktop.shared import SharedDesktop

        return SharedDesktop(profile, launcher_of(profile))
    require_xvfb()
    from playglass.desktop.private import PrivateDesktop

    launcher = launcher_of(profile, speed)
    assert launcher is not None
    return PrivateDesktop(profile, launcher)


def launcher_of(profile: Profile, speed: float = 1) -> Launcher | None:
    if profile.window.attach:
        return None
    command = profile.game.command
    if command is None:
        from playglass.games import app

        app.warm_up(new_game(str(profile.game.simulator)))  # here, not in every copy at once
        command = (sys.executable, "-m", app.__name__, str(profile.game.simulator), "{seed}")
    return Launcher(profile, command, speed)


def open_lockstep(profile: Profile, name: SourceName, copies: int, seats: int) -> LockstepSource:
    if name == "window":
        raise PlayglassError(
            "A window has one keyboard, so only the game's own bot can play the other seat. Use "
            "--source sim or pixels."
        )
    if name == "sim":
        return SimSource(profile, copies, seats)
    from playglass.sources.pixels import PixelsSource

    return PixelsSource(profile, copies, seats)


def check_copies(profile: Profile, name: SourceName, copies: int) -> None:
    if not 1 <= copies <= (limit := most_copies(profile, name)):
        if name == "window" and shares_desktop(profile):
            raise PlayglassError(
                "Your desktop has one keyboard, so it runs one copy. Give --instances 1."
            )
        raise PlayglassError(f"The {name} source runs 1 to {limit:,} copies, not {copies:,}.")


def scene_bytes(profile: Profile, name: SourceName) -> int:
    """Return what each further copy adds to a Scene."""
    scene = Layout(*profile.scene_sizes).empty_scene(1)
    shared = name == "sim" and new_game(str(profile.game.simulator)).fixed_terrain
    return sum(each.nbytes for each in scene) - shared * scene.terrain.nbytes
