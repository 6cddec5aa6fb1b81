"""What can keep a real game from play. Each sentence follows "The game", and names the fix."""

from playglass.desktop.contract import WindowInfo
from playglass.profile.schema import Profile
from playglass.scene import Scene

NO_WINDOW = "opened no window"
BLANK = (
    "shows a black or blank picture. If it draws with a GPU, switch it to software rendering; "
    "if it is only slow, raise window.launch_s"
)
FROZEN = (
    "is frozen: its picture does not change, whatever is pressed. Check that it is running and "
    "takes the profile's keys; if it is meant to stand still, set window.frozen_s = 0"
)


def no_window(open_ones: list[WindowInfo]) -> str:
    if not open_ones:
        return f"{NO_WINDOW}. If it is only slow, raise window.launch_s"
    listed = "; ".join(map(str, open_ones))
    return f"{NO_WINDOW} that fits [window]. These are open: {listed}"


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
