"""Safety on the user's own desktop. The test plays the user, through a back end of its own."""

import contextlib
import os
import re
import subprocess
import sys
import threading

import psutil
import pytest
from helpers import TOY_GAME, TOY_PROFILE, until

import playglass
from playglass.desktop.process import Process
from playglass.desktop.shared import MINIMISED, UNFOCUSED
from playglass.errors import GameError, Stopped
from playglass.sources.desktops import open_desktop

ATTACH = {"window.attach": True, "window.title": "^toy é"}
AWKWARD_GAME = str(TOY_PROFILE.with_name("awkward_game.py"))


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and (sys.platform == "win32" or process.status() != "zombie")
    return False


class User:
    def __init__(self, backend, stack):
        self.backend, self._stack = backend, stack

    def open(self, name, script=TOY_GAME, *arguments):
        def found():
            return [
                w.handle for w in self.backend.windows(before) if w.title.startswith(f"{name} ")
            ]

        before = {each.handle for each in self.backend.windows()}
        self._stack.enter_context(
            contextlib.closing(
                Process([sys.executable, script, *arguments], env=os.environ | {"TOY_NAME": name})
            )
        )
        return self.focus(until(found)[0])

    def focus(self, handle):
        until(lambda: self.backend.has_focus(handle) or self.backend.activate(handle))
        return handle

    def attach(self, overrides=None):
        profile = playglass.load_profile(TOY_PROFILE, ATTACH | (overrides or {}))
        with contextlib.ExitStack() as stack:
            desktop = stack.enter_context(contextlib.closing(open_desktop(profile)))
            desktop.launch(0)
            self._stack.enter_context(stack.pop_all())
        until(lambda: desktop.grab() is not None and not desktop.hindrance())
        return desktop

    def sees(self, handle, text):
        return until(lambda: text in self.backend.title(handle))

    def minimise(self, handle):
        if sys.platform == "win32":
            from playglass.desktop.win32_api import user32

            user32.ShowWindowAsync(handle, 6)
        else:
            from Xlib.protocol.event import ClientMessage

            kind = self.backend._display.get_atom("WM_CHANGE_STATE")
            self.backend._root.send_event(
                ClientMessage(window=handle, client_type=kind, data=(32, [3, 0, 0, 0, 0])), 3 << 19
            )
        until(lambda: self.backend.is_minimised(handle))


@pytest.fixture
def user(own_desktop):
    with contextlib.ExitStack() as stack:
        yield User(own_desktop, stack)


def test_with_another_window_focused_that_window_receives_nothing(user):
    editor, game = user.open("editor"), user.open("toy")
    desktop = user.attach()
    desktop.hold(frozenset("a"))
    user.sees(game, "down=['a']")
    user.focus(editor)
    until(lambda: not user.backend.keys_down("a"))  # with no call from the agent
    pointer, title = user.backend.pointer(), user.backend.title(editor)
    for keys in (["b"], ["mouse_left"], []):
        desktop.point(30, 30)
        desktop.hold(frozenset(keys))
    assert (desktop.hindrance(), user.backend.pointer()) == (UNFOCUSED, pointer)
    presses = int(title.split("presses=")[1].split()[0])
    for down in (True, False):  # a key of the user's own, after which nothing can be on its way
        user.backend.press("z", down)
        user.sees(editor, f"down={['z'] * down} presses={presses + 1} ")
    user.focus(game)
    until(lambda: desktop.hindrance() is None)
    desktop.hold(frozenset("c"))
    user.sees(game, "down=['c']")


@pytest.mark.linux
def test_a_covered_or_moved_window_is_seen_right(user):
    game, cover = user.open("toy"), user.open("cover")
    desktop = user.attach()
    user.backend._window(game).configure(x=-60, y=300)
    user.backend._window(cover).configure(x=0, y=290)
    user.focus(cover)
    until(lambda: user.backend.area(game).left < 0 and user.backend.area(cover).top > 280)
    first = desktop.grab()
    until(lambda: (desktop.grab() != first).any())
    green = (desktop.grab()[..., :3] == (0, 255, 0)).all(axis=2)
    assert (green.sum(), green[55:65, 95:105].all(), desktop.grab()[60, 10, 0]) == (100, True, 60)


def test_a_minimised_game_suspends_play_with_no_key_down(user):
    game = user.open("toy")
    desktop = user.attach()
    desktop.hold(frozenset("a"))
    user.minimise(game)
    until(lambda: not user.backend.keys_down("a"))
    assert (desktop.grab(), desktop.hindrance()) == (None, MINIMISED)


def test_the_stop_key_releases_the_keys_and_stops(user):
    user.open("toy")
    desktop = user.attach()
    until(lambda: desktop.hold(frozenset("a")) or user.backend.keys_down("a"))
    user.backend.press("f8", True)
    until(lambda: not user.backend.keys_down("a"))
    user.backend.press("f8", False)
    with pytest.raises(Stopped, match="F8"):
        desktop.grab()


def test_after_a_kill_no_key_is_down_and_the_launched_game_is_gone(user):
    code = f"""
import time, playglass
from playglass.desktop.shared import SharedDesktop
from playglass.sources.desktops import launcher_of
profile = playglass.load_profile({str(TOY_PROFILE)!r})
desktop = SharedDesktop(profile, launcher_of(profile))
desktop.launch(0)
while True:
    desktop.grab(), desktop.hold(frozenset(["a", "shift"])), time.sleep(0.02)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as agent:
        try:
            (game,) = until(
                lambda: [w for w in user.backend.windows() if "down=['a', 'left shift']" in w.title]
            )
            assert user.backend.keys_down(["a", "shift"]) == {"a", "shift"}
            with pytest.raises(GameError, match="Another playglass"):
                user.attach()
            helpers = psutil.Process(agent.pid).children(recursive=True)
        finally:
            agent.kill()
    until(lambda: not user.backend.keys_down(["a", "shift"]))
    until(lambda: user.backend.area(game.handle) is None)
    until(lambda: not any(map(is_alive, helpers)))


def test_no_window_or_several_are_refused_with_the_candidates(user):
    user.open("editor")
    with pytest.raises(
        GameError, match=r"(?s)No open window fits.*title .editor é.*process 'python"
    ):
        user.attach()
    user._stack.close()
    user.open("toy"), user.open("toy")
    with pytest.raises(GameError, match="several programs"):
        user.attach()


def test_the_terminal_that_shows_our_command_is_never_attached_to(user):
    """Windows Terminal is no ancestor of ours, and cmd puts the command line in its title."""
    user.open('cmd - playglass train mine.toml --attach "My Game"')
    with pytest.raises(GameError, match="No open window fits"):
        user.attach({"window.title": "My Game"})


@pytest.mark.linux
@pytest.mark.parametrize("class_name", ["CASCADIA_HOSTING_WINDOW_CLASS", "ConsoleWindowClass"])
def test_a_windows_terminal_is_attached_to_only_by_its_class(user, monkeypatch, class_name):
    monkeypatch.setenv("SDL_VIDEO_X11_WMCLASS", class_name)
    user.open("toy")
    with pytest.raises(GameError, match="A terminal fits only by its class_name"):
        user.attach()
    assert user.attach({"window.class_name": class_name}).title().startswith("toy")


@pytest.mark.linux
def test_a_terminal_with_a_shell_is_passed_over_for_one_that_runs_a_game(user):
    for title, program in (("~/invaders", ["sh"]), ("invaders", ["sleep", "600"])):
        xterm = Process(["xterm", "-T", title, "-e", *program])
        user._stack.enter_context(contextlib.closing(xterm))
        until(lambda t=title: t in [each.title for each in user.backend.windows()])
        until(lambda x=xterm, p=program: p[0] in [psutil.Process(n).name() for n in x.members()])
    assert user.attach({"window.title": "invaders"}).title() == "invaders"


@pytest.mark.linux
@pytest.mark.parametrize("layout", ["fr", "ru"])
def test_a_key_name_means_the_same_key_under_any_layout(user, layout):
    def keymap():
        command = ["xkbcomp", "-i", "5", os.environ["DISPLAY"], "-"]  # that of XTEST's keyboard
        return subprocess.run(command, capture_output=True, check=True, text=True).stdout

    subprocess.run(["setxkbmap", layout], check=True)
    before, game = keymap(), user.open("Slide", AWKWARD_GAME)
    desktop = user.attach({"window.title": "Slide"})
    for key, usb_code in (("1", 30), ("a", 4), ("w", 26), ("m", 16)):
        desktop.hold(frozenset(key))
        user.sees(game, f"key=({usb_code}, {ord(key)})")
    desktop.close()
    assert re.findall(r"key <.*", keymap()) == re.findall(r"key <.*", before)


def test_an_attached_game_is_followed_to_its_new_window(user):
    user.open("Slide", AWKWARD_GAME, "reopens")
    desktop = user.attach({"window.title": "Slide"})
    desktop.settle()
    desktop.hold(frozenset("v"))
    until(lambda: desktop.grab() is not None and "changes=1" in desktop.title())
    assert desktop.exit_code() is None
    until(lambda: desktop.grab() is not None and not desktop.hindrance())
    desktop.hold(frozenset("q"))
    until(lambda: desktop.exit_code() == 0)


@pytest.mark.windows
def test_a_frozen_game_is_not_asked_to_draw_itself(own_desktop, monkeypatch):
    """PrintWindow would wait for it, with our keys down."""
    from playglass.desktop.win32_api import user32

    asked = []
    monkeypatch.setattr(user32, "PrintWindow", lambda *given: asked.append(given))
    with contextlib.closing(Process([sys.executable, TOY_GAME])) as game:
        (window,) = until(lambda: [w for w in own_desktop.windows() if "presses" in w.title])
        until(lambda: own_desktop.capture(window.handle) is not None and asked)
        game.pause(True)
        asked.clear()
        for _ in range(60):  # after a blank answer, it is not asked for a while anyway
            assert (own_desktop.capture(window.handle) is not None, asked) == (True, [])


def test_training_records_nothing_while_unfocused_and_the_stop_key_saves_it(user, tmp_path):
    from playglass.training.session import Listener

    editor, game = user.open("editor"), user.open("toy")
    steps = []

    def meddle():
        until(lambda: steps and steps[-1] >= 10, 600)  # it may have to compile first
        user.focus(editor)
        start = len(steps)
        threading.Event().wait(1)
        counts.extend([steps[start - 1], steps[-1]])
        user.focus(game)
        until(lambda: steps[-1] >= counts[1] + 10)
        user.backend.press("f8", True)

    class Counter(Listener):
        def progressed(self, progress):
            steps.append(progress.steps)

    counts, meddler = [], threading.Thread(target=meddle)
    meddler.start()
    sets = ATTACH | {"actions.move.right": False, "window.frozen_s": 0}
    try:
        run = playglass.train(TOY_PROFILE, out=tmp_path / "run", overrides=sets, listener=Counter())
    finally:
        meddler.join()
        user.backend.press("f8", False)
    assert counts[1] - counts[0] <= 6  # at most those since the last report of progress
    assert (run.summary["status"], run.facts["instances"]) == ("interrupted", 1)
    assert run.summary["completed_cycles"] >= 1


@pytest.mark.windows
def test_a_short_training_in_a_launched_window_ends_with_a_report(own_desktop, tmp_path):
    run = playglass.train(
        "spaceprox",
        source="window",
        steps=100,
        out=tmp_path / "run",
        overrides={"window.launch_s": 90},
    )
    assert (run.facts["algo"], run.summary["optimized_transitions"] >= 100) == ("dqn", True)
    assert run.summary["evaluations"][0]["source"] == "window"
    assert (run.path / "report.html").stat().st_size > 10_000


@pytest.mark.linux
def test_wayland_is_told_what_works(monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(GameError, match=r"Wayland.*private display.*sim or pixels"):
        playglass.make(TOY_PROFILE, overrides=ATTACH)
