"""Open a source by name."""

import sys

import psutil

from playglass.desktop.display import require_xvfb
from playglass.errors import PlayglassError, suggest
from playglass.games import new_game
from playglass.profile.fields import SOURCES, SourceName
from playglass.profile.schema import Profile
from playglass.sources.contract import Source
from playglass.sources.lockstep import LockstepSource
from playglass.sources.sim import SimSource

MAX_ROWS: dict[SourceName, int] = {"sim": 65_536, "pixels": 1024, "window": 64}
_WINDOW_BYTES = 150e6  # a display and a small game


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


def open_source(profile: Profile, name: SourceName, copies: int) -> Source:
    if name != "window":
        return open_lockstep(profile, name, copies, seats=1)
    _check_copies(name, copies)
    require_xvfb()
    from playglass.desktop.private import PrivateDesktop
    from playglass.sources.window import WindowSource

    command = profile.game.command
    if command is None:
        from playglass.games import app

        app.warm_up(new_game(str(profile.game.simulator)))  # here, not in every copy at once
        command = (sys.executable, "-m", app.__name__, str(profile.game.simulator), "{seed}")
    return WindowSource(profile, [PrivateDesktop(profile, command) for _ in range(copies)])


def open_lockstep(profile: Profile, name: SourceName, copies: int, seats: int) -> LockstepSource:
    if name == "window":
        raise PlayglassError(
            "A window has one keyboard, so only the game's own bot can play the other seat. Use "
            "--source sim or pixels."
        )
    _check_copies(name, copies)
    if name == "sim":
        return SimSource(profile, copies, seats)
    from playglass.sources.pixels import PixelsSource  # `sim` need not pay for OpenCV

    return PixelsSource(profile, copies, seats)


def _check_copies(name: SourceName, copies: int) -> None:
    limit = MAX_ROWS[name]
    if name == "window":
        limit = min(limit, max(1, int(psutil.virtual_memory().total / _WINDOW_BYTES)))
    if not 1 <= copies <= limit:
        raise PlayglassError(f"The {name} source runs 1 to {limit:,} copies, not {copies:,}.")
