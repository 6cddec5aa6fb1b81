"""Where a real game is played: on a private display, or on the user's own desktop."""

import sys

from playglass.desktop.browser import BrowserLauncher
from playglass.desktop.contract import Desktop
from playglass.desktop.display import require_xvfb
from playglass.desktop.launcher import Launcher
from playglass.games import new_game
from playglass.profile.schema import Profile


def shares_desktop(profile: Profile) -> bool:
    """Whether `window` plays on the user's own desktop. Only Linux has private displays."""
    return profile.window.attach or sys.platform != "linux"


def open_desktop(profile: Profile, speed: float = 1) -> Desktop:
    if profile.game.environment:
        from playglass.sources.emulated import EmulatedDesktop

        return EmulatedDesktop(profile)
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
    if profile.game.url:
        return BrowserLauncher(profile, speed)
    command = profile.game.command
    if command is None:
        from playglass.games import app

        app.warm_up(new_game(str(profile.game.simulator)))  # here, not in every copy at once
        command = (sys.executable, "-m", app.__name__, str(profile.game.simulator), "{seed}")
    return Launcher(profile, command, speed)
