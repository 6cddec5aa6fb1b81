"""What can keep a real game from play. Each sentence follows "The game", and names the fix."""

import contextlib
from datetime import datetime
from pathlib import Path

from platformdirs import user_cache_path

from playglass.desktop.contract import Desktop, Frame, WindowInfo
from playglass.errors import GameError
from playglass.profile.schema import Profile
from playglass.runs.folder import slug
from playglass.scene import Scene
from playglass.vision.frames import as_png

_KEPT_FRAMES = 50
NO_WINDOW = "opened no window"
BLANK = (
    "shows a black or blank picture. If it draws with a GPU, switch it to software rendering; "
    "if it is only slow, raise window.launch_s"
)
FROZEN = (
    "is frozen: its picture does not change, whatever is pressed. Check that it is running and "
    "takes the profile's keys; if it is meant to stand still, set window.frozen_s = 0"
)


def failure(profile: Profile, desktop: Desktop, problem: str, frame: Frame | None) -> GameError:
    """Return the error for a problem, with the game's windows, its last frame and its own words."""
    lines, windows = [f"The game of {profile.name} {problem}."], desktop.windows()
    if windows:
        lines += [f"These are open: {'; '.join(map(str, windows))}"]
    frame = desktop.grab_any() if frame is None and windows else frame
    with contextlib.suppress(OSError):  # the problem matters more than its picture
        lines += [] if frame is None else [f"What it showed is saved in {_saved(profile, frame)}"]
    if said := desktop.error_output():
        lines += ["The game's last words on standard error:", said]
    return GameError("\n".join(lines))


def _saved(profile: Profile, frame: Frame) -> Path:
    (folder := user_cache_path("playglass") / "failures").mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.png"))[:-_KEPT_FRAMES]:
        old.unlink(missing_ok=True)
    path = folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{slug(profile.name)}.png"
    path.write_bytes(as_png(frame))
    return path


def no_window(open_ones: list[WindowInfo]) -> str:
    if not open_ones:
        return f"{NO_WINDOW}. If it is only slow, raise window.launch_s"
    return f"{NO_WINDOW} that fits [window]. Set its title, class_name or process to fit the game's"


def exited(code: int, in_play: bool) -> str:
    if not in_play:
        return f"exited with code {code} before play began. Check game.command"
    fix = "If that is how a life ends, add `exit = {}` under [endings]"
    return f"exited with code {code} in play" + ("" if code else f". {fix}")


def same_life(restarts: bool) -> str:
    if restarts:
        return "goes on with the same life after the steps of window.restart. Check those steps"
    return (
        "did not end a life that had reached its time limit, and an attached game cannot be "
        "launched again. Put the keys that give up a life in window.restart"
    )


def stuck_on(screen: str) -> str:
    return f"stays on the screen {screen!r}. Check the steps in screens.{screen}.leave"


def never_shown(screen: str) -> str:
    return f"does not show the screen {screen!r} after a launch. Check window.last_menu"


def unknown_popup(title: str) -> str:
    return f"opened a window titled {title!r}. Describe it under [screens], with `popup`"


def not_ready(profile: Profile, scene: Scene, row: int) -> str | None:
    """Say why a life cannot begin with this Scene: it would have no player, or be over at once."""
    wanted = [each.object for each in profile.endings.values() if each.kind == "missing"]
    for name in filter(None, [profile.tracking.player, *wanted]):
        if not scene.counts[row, list(profile.objects).index(name)]:
            return (
                f"shows no {name!r}. Check objects.{name} with `playglass see`; if the game opens "
                "on a menu, describe that under [screens]"
            )
    for name, ending in profile.endings.items():
        if ending.kind == "reading":
            value = scene.readings[row, list(profile.readings).index(ending.reading)]
            if value >= ending.at_least if ending.at_most is None else value <= ending.at_most:
                return (
                    f"shows {ending.reading} as {value:g}, which is the ending {name!r}. Check "
                    "that reading, and describe any menu under [screens]"
                )
    return None
