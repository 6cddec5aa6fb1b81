"""Open a source by name."""

import sys

import psutil

from playglass.desktop.display import require_xvfb
from playglass.errors import PlayglassError, suggest
from playglass.games import game_module
from playglass.profile.fields import SOURCES, SourceName
from playglass.profile.schema import Profile
from playglass.sources.contract import Source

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


def open_source(profile: Profile, name: SourceName, rows: int) -> Source:
    limit = MAX_ROWS[name]
    if name == "window":
        limit = min(limit, max(1, int(psutil.virtual_memory().total / _WINDOW_BYTES)))
    if not 1 <= rows <= limit:
        raise PlayglassError(f"The {name} source runs 1 to {limit:,} copies, not {rows:,}.")
    # Each is imported on demand, so that `sim` does not pay for OpenCV or the X libraries.
    if name == "sim":
        from playglass.sources.sim import SimSource

        return SimSource(profile, rows)
    if name == "pixels":
        from playglass.sources.pixels import PixelsSource

        return PixelsSource(profile, rows)
    require_xvfb()
    from playglass.desktop.private import PrivateDesktop
    from playglass.sources.window import WindowSource

    command = profile.game.command
    if command is None:
        app = game_module(str(profile.game.simulator), "app")
        app.warm_up()  # once here, not in every copy at the same time
        command = (sys.executable, "-m", app.__name__, "{seed}")
    return WindowSource(profile, [PrivateDesktop(profile, command) for _ in range(rows)])
