"""The studio through its HTTP interface."""

import codecs

import cv2
import httpx
import numpy as np
import pytest
from helpers import TOY_GAME, TOY_PROFILE, hold, new_game, until

import playglass
from playglass.studio.inputs import key_names
from playglass.vision.frames import as_png


class Client:
    def __init__(self, address, session):
        self.http, self.session = (
            httpx.Client(base_url=address, trust_env=False, timeout=120),
            session,
        )
        self.path = session.draft.path

    def post(self, path, **fields):
        return self.http.post(path, json=fields).json()

    def form(self, kind_of_form, box=None, **fields):
        width, height = self.session.draft.profile.game.size
        box = box and [share / side for share, side in zip(box, (width, height) * 2, strict=True)]
        reply = self.post(f"form/{kind_of_form}", box=box, **fields)
        assert "error" not in reply, reply
        return self.view()["sight"]

    def view(self):
        return self.http.get("view").json()["answer"]

    def upload(self, frame):
        assert self.http.post(
            "screenshot?name=a.png", content=cv2.imencode(".png", frame[..., :3])[1].tobytes()
        ).is_success


@pytest.fixture
def client(studio):
    made = Client(*studio)
    with made.http:
        yield made


def test_only_its_own_page_is_answered(client):
    address = client.http.base_url
    root, port = f"http://127.0.0.1:{address.port}", address.port
    start = {"command": "touch started"}
    refused = [
        client.http.get(f"{root}/"),
        client.http.get(f"{root}/view"),
        client.http.post(f"{root}/{'x' * 32}/start", json=start),
        client.http.post(f"{root}/é/start", json=start),
        client.http.post("start", json=start, headers={"Origin": "http://example.com"}),
        client.http.post("start", json=start, headers={"Origin": f"http://127.0.0.1:{port + 1}"}),
        client.http.post("start", json=start, headers={"Origin": "null"}),
        client.http.post("start", json=start, headers={"Host": f"example.com:{port}"}),
    ]
    assert [each.status_code for each in refused] == [403] * len(refused)
    assert list(client.path.parent.iterdir()) == []
    assert (
        "default-src 'self'"
        in client.http.get("", headers={"Origin": root}).headers["content-security-policy"]
    )


def test_objects_bars_and_icons_are_proposed_from_screenshots(client):
    game = new_game(1)
    game.players[0].health, game.players[0].ammo = 60, 14
    client.upload(game.draw(0))
    client.path.with_name("s.png").write_bytes(as_png(game.draw(0)))
    drawn = playglass.see("spaceprox", image=client.path.with_name("s.png"))
    enemy = drawn["objects"]["enemy"][0]
    assert client.form("object", (0, 0, enemy["x"] + 4, enemy["y"] + 5), name="enemy")["objects"][
        "enemy"
    ] == len(drawn["objects"]["enemy"])
    assert client.form("object", (0, 0, 480, 506), name="ship", player=True)["objects"]["ship"] == 1
    assert (
        client.form("number", (19, 20, 220, 31), name="health", kind="bar")["readings"]["health"]
        == 60
    )
    assert (
        client.form("number", (740, 18, 755, 38), name="ammo", kind="icons")["readings"]["ammo"]
        == 7
    )
    hold(game, 30, 4)
    game.players[0].health, game.players[0].ammo = 84, 4
    client.upload(game.draw(0))
    assert client.view()["sight"]["readings"] == {"health": 84, "ammo": 2}
    assert "background" in client.post("form/object", box=[0, 0, 0.3, 0.75])["error"]
    assert "enemy" not in client.form("remove", section="objects", name="enemy")["objects"]
    client.post("undo")
    assert "enemy" in playglass.load_profile(client.path).features


def test_comments_order_and_line_endings_survive_and_an_editors_save_is_taken_up(client):
    text = "# mine\n" + TOY_PROFILE.read_text().replace(
        'colour = "green"', 'colour = "green"  # keep me'
    )
    client.path.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    client.upload(np.zeros((120, 200, 4), np.uint8))
    client.form("actions", name="gun", kind="tapped", keys="Space, ctrl+X")
    client.form("ending", kind="missing", subject="square")
    saved = client.path.read_bytes()
    assert (saved.startswith(codecs.BOM_UTF8), saved.count(b"\n") == saved.count(b"\r\n")) == (
        True,
        True,
    )
    lines = iter(saved.decode("utf-8-sig").splitlines())
    assert [
        line for line in text.splitlines() if line not in lines
    ] == []  # each is there, in order
    assert playglass.load_profile(client.path).keys[2:] == ("space", "ctrl", "x")

    version = client.view()["file"]["version"]
    client.path.write_text(text.replace('left = ["left"]', 'left = ["lfet"]'))
    assert client.view()["problem"]["line"] == text.splitlines().index('left = ["left"]') + 1
    assert "Mend the profile first" in client.post("form/ending", kind="exit")["error"]
    assert "has changed" in client.post("text", text="", version=version)["error"]
    client.post("text", text="\n\n[game", version=client.view()["file"]["version"])
    assert client.view()["problem"]["line"] == 3


def test_a_change_that_will_not_do_leaves_nothing_behind(client):
    frame = cv2.putText(
        np.zeros((120, 200, 4), np.uint8),
        "42",
        (20, 40),
        cv2.FONT_HERSHEY_SIMPLEX,
        1,
        (255,) * 4,
        2,
    )
    client.upload(frame)
    assert client.form("number", (10, 8, 120, 50), name="score", kind="digits", value="42")[
        "readings"
    ] == {"score": 42}
    before = {path: path.is_file() and path.read_bytes() for path in client.path.parent.rglob("*")}
    for form, fields, message in [
        ("number", {"name": "score", "kind": "digits", "value": "47"}, "does not read as"),
        ("screen", {"name": "../out", "box": [0, 0, 1, 1]}, "is not a name"),
        ("screen", {"name": "menu"}, "drag a box"),
        ("actions", {"name": "move", "kind": "held", "keys": "lfet"}, "Did you mean 'left'"),
        ("reward", {"kind": "gain", "subject": "nothing", "weight": 1}, "has no 'nothing'"),
    ]:
        assert message in client.post(f"form/{form}", **fields)["error"]
    assert (
        "not a picture"
        in client.http.post("screenshot?name=a.txt", content=b"hello").json()["error"]
    )
    assert before == {
        path: path.is_file() and path.read_bytes() for path in client.path.parent.rglob("*")
    }


@pytest.mark.private
def test_the_way_out_of_a_menu_is_recorded_from_play(client):
    client.post("start", command=f"{{python}} {TOY_PROFILE.with_name('toy_puzzle.py')}")
    until(lambda: len(client.view()["shots"]) > 8, 600)  # the finder may have to compile
    assert client.session.draft.profile.game.size == (200, 120)
    assert client.form("screen", (0, 0, 50, 50), name="menu")["screen"] == "menu"
    until(lambda: client.view() and client.session._preview.screen)
    client.post("leave", screen="menu")
    for codes, x in [
        (["KeyQ", "ShiftLeft"], 0.1),
        ([], 0.1),
        (["Mouse0"], 0.1),
        (["Mouse0"], 0.9),
        ([], 0.9),
    ]:
        client.post("input", codes=codes, pointer=[x, 0.5])
    until(lambda: client.view()["recording"] is None)
    steps = playglass.load_profile(client.path).screens["menu"].leave
    assert [step.keys or step.drag for step in steps] == [("shift", "q"), ((20, 60), (180, 60))]


@pytest.mark.private
def test_a_game_that_fails_shows_its_own_words(client):
    client.post("start", command=f"{{python}} {TOY_GAME} crash")
    assert "cannot find level1.dat" in until(lambda: client.view()["stage"]["trouble"])


def test_a_running_window_is_picked_by_its_title_and_f8_only_pauses_it(own_desktop, client):
    import contextlib
    import sys

    from playglass.desktop.process import Process

    with contextlib.closing(Process([sys.executable, TOY_GAME])):
        (title,) = until(lambda: [t for t in client.post("windows")["answer"] if "presses" in t])
        client.post("attach", title=title)
        until(lambda: len(client.view()["shots"]) > 8, 600)  # the finder may have to compile
        own_desktop.press("f8", True)  # elsewhere, the key that stops everything
        try:
            until(lambda: client.view()["stage"]["paused"])
        finally:
            own_desktop.press("f8", False)
        until(lambda: not own_desktop.keys_down(["f8"]))
        client.post("pause", paused=False)
        last = client.view()["shots"][-1]
        until(lambda: client.view()["shots"][-1] > last + 3)
        assert (client.view()["stage"]["running"], client.view()["stage"]["trouble"]) == (True, "")
        client.session.stage.stop()
    profile = playglass.load_profile(client.path)
    assert (profile.window.attach, profile.game.size, profile.game.command) == (
        True,
        (200, 120),
        None,
    )


def test_browser_key_codes_are_named_as_profiles_name_them():
    codes = [
        "KeyA",
        "Digit7",
        "ArrowLeft",
        "PageUp",
        "ControlLeft",
        "BracketLeft",
        "F3",
        "Mouse2",
        "MetaLeft",
        "Numpad4",
        "NumpadAdd",
    ]
    assert key_names(codes) == {
        "a",
        "7",
        "left",
        "page_up",
        "ctrl",
        "bracket_left",
        "f3",
        "mouse_right",
        "numpad_4",
        "numpad_plus",
    }
