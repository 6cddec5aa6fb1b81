"""What every desktop must do, seen from inside the toy game."""

import contextlib
import os
import sys

import psutil
import pytest
from helpers import TOY_PROFILE, until

from playglass import load_profile
from playglass.desktop.shared import SharedDesktop
from playglass.profile.fields import KEYS
from playglass.sources.desktops import launcher_of, open_desktop

SDL_NAMES = {
    **{"enter": "return", "page_up": "page up", "page_down": "page down"},
    **{f"numpad_{digit}": f"[{digit}]" for digit in range(10)},
    **{"numpad_plus": "[+]", "numpad_minus": "[-]", "numpad_multiply": "[*]"},
    **{"numpad_divide": "[/]", "numpad_period": "[.]", "numpad_enter": "enter"},
    **{key: f"left {key}" for key in ("shift", "ctrl", "alt")},
    **{"right_shift": "right shift", "right_ctrl": "right ctrl", "backslash": "\\"},
    **dict(zip(("comma", "period", "slash", "semicolon", "minus", "equal"), ",./;-=", strict=True)),
    **dict(zip(("apostrophe", "grave", "bracket_left", "bracket_right"), "'`[]", strict=True)),
}


def shows(desktop, text):
    with contextlib.suppress(AssertionError):
        until(lambda: text in desktop.title(), 20)
    assert text in desktop.title()


@pytest.fixture(params=["shared", pytest.param("private", marks=pytest.mark.private)])
def desktop(request, tidy):
    profile = load_profile(TOY_PROFILE)
    if request.param == "shared":
        request.getfixturevalue("own_desktop")
    made = (
        open_desktop(profile)
        if request.param == "private"
        else SharedDesktop(profile, launcher_of(profile))
    )
    with contextlib.closing(made):
        made.launch(0)
        until(lambda: made.grab() is not None and "down=" in made.title() and not made.hindrance())
        yield made


def test_capture_title_pointer_and_exit(desktop):
    until(lambda: desktop.grab()[60, 100, :3].tolist() == [0, 255, 0])
    assert desktop.grab().shape == (120, 200, 4)
    assert desktop.grab()[119, 199, :3].tolist() == [60, 0, 0]
    assert desktop.title().startswith("toy é ")
    desktop.point(17, 101)
    shows(desktop, "mouse=(17, 101, 0)")
    desktop.hold(frozenset(["mouse_left"]))
    shows(desktop, "mouse=(17, 101, 1)")
    assert (desktop.exit_code(), desktop.popup()) == (None, None)
    desktop.hold(frozenset(["right"]))
    until(lambda: desktop.exit_code() == 0)
    until(lambda: desktop.grab() is None)
    desktop.close()


def test_the_pointer_moves_relatively_and_never_leaves_the_window(desktop):
    for move, expected in [
        ((50, 60), (50, 60)),
        ((7, -9, True), (57, 51)),
        ((900, 0, True), (199, 51)),
        ((-5, 500), (0, 119)),
    ]:
        desktop.point(*move)
        shows(desktop, "mouse=({}, {}, 0)".format(*expected))


def test_every_key_arrives_once(desktop):
    # On Windows, Alt and F10 alone open the window's menu, so they come last.
    keys = sorted(
        (k for k in KEYS if not k.startswith("mouse") and k != "f8"),
        key=lambda k: k in ("alt", "f10"),
    )
    if "WINEPREFIX" in os.environ:
        keys.remove("right_shift")  # Wine 8 takes it for the left one
    for count, key in enumerate(keys, 1):
        desktop.hold(frozenset([key]))
        shows(desktop, f"down={[SDL_NAMES.get(key, key)]} presses={count} ")


def test_a_new_launch_is_found_and_the_old_game_is_gone(desktop):
    (old,) = (each for each in desktop.windows() if each.title.startswith("toy"))
    desktop.hold(frozenset("a"))
    shows(desktop, "presses=1")
    desktop.hold(frozenset())
    desktop.launch(0)
    until(lambda: desktop.grab() is not None and "presses=0" in desktop.title())
    desktop.close()
    until(lambda: not psutil.pid_exists(old.pid))


def test_a_paused_game_stands_still_and_then_goes_on(desktop):
    until(desktop.answers)
    desktop.pause(True)
    until(lambda: not any(desktop.answers() for _ in range(20)))
    until(
        lambda: all(
            (desktop.grab() == first).all() for first in [desktop.grab()] for _ in range(500)
        )
    )
    before = desktop.grab()
    desktop.pause(False)
    assert until(lambda: (desktop.grab() != before).any())
    assert until(desktop.answers)


def resources(backend):
    if sys.platform == "win32":  # Wine counts nothing, but a new handle's index shows any growth
        from playglass.desktop.win32_api import gdi32, user32

        gdi32.DeleteDC(probe := gdi32.CreateCompatibleDC(None))
        return user32.GetGuiResources(-1, 0) or probe & 0xFFFF
    display = backend._display
    clients = display.res_query_clients().clients
    return sum(
        t.count for c in clients for t in display.res_query_client_resources(c.resource_base).types
    )


@pytest.mark.slow
def test_20000_captures_leak_nothing(desktop):
    def capture(count):
        assert all(desktop.grab() is not None for _ in range(count))
        return resources(desktop._backend), psutil.Process().memory_info().rss

    (handles, memory), (handles_after, memory_after) = capture(500), capture(20_000)
    assert handles_after - handles <= 4
    assert memory_after - memory < 2e6  # one frame is 0.1 MB
