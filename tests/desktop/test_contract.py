"""What every desktop back end must do, seen from inside the toy game."""

import contextlib
import os
import subprocess
import sys

import pytest
from helpers import TOY_PROFILE, until

from playglass import load_profile
from playglass.profile.fields import KEYS

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("tidy")]

SDL_NAMES = {
    **{"enter": "return", "page_up": "page up", "page_down": "page down"},
    **{key: f"left {key}" for key in ("shift", "ctrl", "alt")},
    **dict(zip(("comma", "period", "slash", "semicolon", "minus", "equal"), ",./;-=", strict=True)),
}


@pytest.fixture
def start(tidy):
    from playglass.desktop.private import PrivateDesktop

    with contextlib.ExitStack() as stack:

        def started():
            profile = load_profile(TOY_PROFILE)
            desktop = PrivateDesktop(profile, profile.game.command)
            stack.callback(desktop.close)
            desktop.launch(0)
            until(lambda: desktop.grab() is not None and "down=" in desktop.title())
            return desktop

        yield started


def shows(desktop, text):
    return until(lambda: text in desktop.title())


def test_capture_title_pointer_and_exit(start):
    desktop = start()
    until(lambda: desktop.grab()[60, 100, :3].tolist() == [0, 255, 0])
    assert desktop.grab().shape == (120, 200, 4)
    assert desktop.grab()[119, 199, :3].tolist() == [60, 0, 0]
    assert desktop.title().startswith("toy é ")
    desktop.point(17, 101)
    shows(desktop, "mouse=(17, 101, 0)")
    desktop.hold(frozenset(["mouse_left"]))
    shows(desktop, "mouse=(17, 101, 1)")
    assert desktop.exit_code() is None
    desktop.hold(frozenset(["right"]))
    until(lambda: desktop.exit_code() == 0)
    assert desktop.grab() is None
    desktop.close()


def test_every_key_arrives_once_and_only_in_its_own_copy(start):
    desktop, bystander = start(), start()
    keys = [key for key in KEYS if not key.startswith("mouse")]
    for count, key in enumerate(keys, 1):
        desktop.hold(frozenset([key]))
        shows(desktop, f"down={[SDL_NAMES.get(key, key)]} presses={count} ")
    assert "presses=0 " in bystander.title()


def test_a_private_display_admits_no_one_without_its_cookie(start):
    display = start()._display
    code = f"import Xlib.display; Xlib.display.Display('unix{display.name}')"

    def connects(authority):
        env = os.environ | {"XAUTHORITY": authority}
        return (
            subprocess.run([sys.executable, "-c", code], env=env, capture_output=True).returncode
            == 0
        )

    assert (connects(display.authority), connects(os.devnull)) == (True, False)


def test_an_error_about_a_window_that_has_gone_is_survived(start):
    desktop = start()
    connection = desktop._window._display
    connection.create_resource_object("window", 0x1F000001).kill_client()  # BadValue
    connection.sync()
    assert desktop.grab() is not None


def test_a_new_launch_is_found_even_if_nobody_looked_while_the_old_window_closed(start):
    desktop = start()
    desktop.launch(0)
    until(lambda: desktop._window._screen.root.query_tree().children)
    assert until(lambda: desktop.grab() is not None, timeout_s=10)
