"""Browser games, from a local page. The test is the browser's proxy, so nothing leaves the machine."""

import contextlib
import shutil
import socketserver
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_PROFILE, until

from playglass.desktop.browser import page_address
from playglass.envs.calibration import true_speed
from playglass.errors import GameError, ProfileError
from playglass.profile.loader import load_profile
from playglass.sources.desktops import open_desktop

PAGE = TOY_PROFILE.with_name("clicker.html")


def paged(url=f"{PAGE}?seed={{seed}}", **window):
    overrides = {"game.command": False, "game.url": url}
    return load_profile(TOY_PROFILE, overrides | {f"window.{k}": v for k, v in window.items()})


@contextlib.contextmanager
def opened(profile):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    asked = []

    class Proxy(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        browser = ["chromium", f"--proxy-server=127.0.0.1:{proxy.server_address[1]}"]
        profile = load_profile(profile, {"game.browser": browser})
        with contextlib.closing(open_desktop(profile)) as desktop:
            desktop.launch(7)
            yield desktop
        proxy.shutdown()
    assert not list(filter(None, asked))


def shows(desktop, title):
    until(lambda: desktop.grab() is not None and desktop.title() == title)


def tap(desktop, key):
    desktop.hold(frozenset([key]))
    desktop.hold(frozenset())


def is_the_canvas(frame):
    canvas = np.full((120, 200, 3), (60, 0, 0), np.uint8)
    canvas[55:65, 95:105] = 0, 255, 0
    return frame is not None and np.array_equal(frame[..., :3], canvas)


@pytest.mark.private
@pytest.mark.usefixtures("tidy")
def test_an_element_is_the_picture_whatever_the_page_does():
    with opened(paged(element="canvas")) as desktop:
        shows(desktop, "visit 1 ?seed=7 ready")
        until(lambda: is_the_canvas(desktop.grab()))
        for key in "aolm":  # a dialog, a new window, a link away, and a move out of sight
            tap(desktop, key)
            shows(desktop, f"visit 1 ?seed=7 key {key}")
        until(lambda: is_the_canvas(desktop.grab()) and desktop.popup() is None)
        desktop.point(500, 30)
        tap(desktop, "mouse_left")
        shows(desktop, "visit 1 ?seed=7 click 199,30")
        desktop.launch(8)
        shows(desktop, "visit 1 ?seed=8 ready")


@pytest.mark.private
@pytest.mark.usefixtures("tidy")
def test_a_region_of_any_window_is_the_picture():
    profile = load_profile(TOY_PROFILE, {"window.region": [90, 50, 40, 30], "game.size": [40, 30]})
    with contextlib.closing(open_desktop(profile)) as desktop:
        desktop.launch(0)
        until(lambda: (frame := desktop.grab()) is not None and frame[5:15, 5:15, 1].all())
        assert desktop.grab().shape == (30, 40, 4)
        desktop.point(10, 99)
        until(lambda: "mouse=(100, 79," in desktop.title())


@pytest.mark.slow
@pytest.mark.linux
def test_a_page_on_the_users_desktop_has_no_bars(own_desktop, monkeypatch):
    monkeypatch.setattr("playglass.sources.desktops.shares_desktop", lambda profile: True)
    with opened(paged(region=[150, 90, 200, 120])) as desktop:
        until(lambda: is_the_canvas(desktop.grab()))
        assert [(each.width, each.height) for each in desktop.windows()] == [(1024, 720)]


@pytest.mark.slow
@pytest.mark.private
@pytest.mark.usefixtures("tidy")
@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ({"element": "#board"}, "No element that shows fits window.element, '#board'"),
        ({"element": "##"}, "Check window.element"),
        ({"url": PAGE.with_name("gone.html").as_uri()}, "ERR_FILE_NOT_FOUND). Check game.url"),
    ],
)
def test_a_page_that_cannot_be_shown_says_why(profile, words):
    with opened(paged(**profile)) as desktop:
        until(lambda: words in desktop.error_output())
        assert desktop.grab() is None


def test_a_fast_clock_is_refused_before_any_launch():
    with pytest.raises(GameError, match="Leave --speed out"):
        true_speed(paged(), 1, 2)


def test_a_page_is_found_from_the_profiles_folder(tmp_path):
    (page := tmp_path / "my games" / "a#1.html").parent.mkdir()
    page.touch()
    text = "[game]\nsize = [64, 64]\n{}\n[actions.a]\nidle = []"
    for line in (r"url = 'my games\a#1.html'", "command = ['my games/a#1.html']"):
        (tmp_path / "p.toml").write_text(text.format(line))
        assert page_address(load_profile(tmp_path / "p.toml")) == page.resolve().as_uri()
    with pytest.raises(GameError, match=r"no file .*example\.org.*https://"):
        page_address(paged("example.org"))
    assert load_profile(TOY_PROFILE, {"game.command": "serve index.html"}).game.url is None
    assert Path(load_profile(tmp_path / "p.toml").game.folder) == tmp_path.resolve()


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"game.url": "a.html"}, "give it or `command`"),
        ({"window.element": "canvas"}, "Use window.region"),
        ({"game.browser": "chromium"}, "set game.url"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(overrides, words):
    with pytest.raises(ProfileError, match=words):
        load_profile(TOY_PROFILE, overrides)
