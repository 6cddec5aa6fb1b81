"""`discover`, and `train -- COMMAND`, as a user runs them."""

import json
import signal
import sys
from pathlib import Path

import arcade
import pytest
from helpers import start_cli

import playglass
from playglass.discovery.draft import Draft
from playglass.errors import PlayglassError
from playglass.pilot.episode import Episode
from playglass.runs.recording import RecordedFrame, Recorder
from playglass.training.demonstrations import load_demos
from playglass.training.session import Listener
from playglass.workflows.from_command import Strays

GAME = [sys.executable, arcade.__file__, "key"]


def record_person(path):
    """Someone waits at the title, plays, loses, and goes through it again."""
    recorder, game, since_s = Recorder(path, {"profile": "arcade"}), arcade.Arcade(), 0.0
    for step in range(330):
        state, keys = game.state, [("left", "right")[step // 9 % 2], *["x"] * (step % 5 == 0)]
        if state != "play":
            keys = [{"title": "k", "over": "enter"}[state]] * (game.time_s - since_s > 2)
        recorder.add(RecordedFrame(game.time_s, game.draw(), "arcade", None, dict.fromkeys(keys, 1), (0, 0)))  # fmt: skip
        game.hold(frozenset(keys))
        game.advance(0.08)
        since_s = since_s if state == game.state else game.time_s
    recorder.close()


@pytest.mark.slow
def test_a_recording_gives_the_way_in_the_keys_and_the_restart_and_starts_nothing(tmp_path):
    record_person(path := tmp_path / "me.play")
    with pytest.raises(PlayglassError, match="my-game"):
        playglass.discover(recording=path, out=tmp_path / "a.toml")
    found = playglass.discover(["no-such-game"], recording=path, out=tmp_path / "a.toml")
    profile = playglass.load_profile(found["profile"])
    leaves = {name: [step.keys for step in each.leave] for name, each in profile.screens.items()}
    assert leaves == {"menu": [("k",)], "game_over": [("enter",)], "dialog": []}
    assert (found["ok"], set(profile.keys), profile.controls.tapped) == (True, {"left", "right", "x"}, ("x",))  # fmt: skip
    assert load_demos(profile, [path]).terminated.sum() == 2


def test_a_profile_keeps_what_it_says_and_gets_the_rest(tmp_path):
    record_person(path := tmp_path / "me.play")
    (mine := tmp_path / "mine.toml").write_text('game.command = "x"\nactions.a.go = "left"\nreadings.score.title = "(a)"')  # fmt: skip
    found = playglass.discover(profile=mine, recording=path, out=tmp_path / "more" / "a.toml")
    profile = playglass.load_profile(found["profile"])
    assert (profile.keys, profile.readings["score"].title, profile.game.size) == (("left",), "(a)", arcade.SIZE)  # fmt: skip
    assert {"menu", "game_over", "reset"} <= set(profile.endings)


def test_a_screen_that_only_training_met_is_added(tmp_path):
    game, strays = arcade.Arcade("none"), Strays(Listener())
    play, draft = [game.draw()], Draft(tmp_path / "a.toml", {})
    for state in ("play", "over", "over"):
        game.state = state
        strays.ended(Episode(0, 9, 1, "stalled", {}, {}, 0, {}), game.draw())
    assert strays.add_screens(draft, play)
    assert list(draft.tables["endings"]) == ["game_over"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["discover"], "-- ./my-game"),
        (["discover", "--out", "taken.toml", "--", "game"], "already exists"),
        (["train", "spaceprox", "--keys", "left"], "no profile"),
        pytest.param(
            ["train", "--", "no-such-game"], "cannot be started", marks=pytest.mark.private
        ),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(tmp_path, words, said):
    (tmp_path / "taken.toml").write_text("mine")
    out, error = (command := start_cli(*words, cwd=tmp_path)).communicate()
    assert (command.returncode, out, said in error) == (2, "", True), error
    assert [each.read_text() for each in tmp_path.rglob("*") if each.is_file()] == ["mine"]


@pytest.mark.slow
@pytest.mark.private
def test_ctrl_c_keeps_what_was_found(tmp_path):
    command = start_cli("discover", "--json", "--", *GAME, cwd=tmp_path)
    assert any(line.startswith("Trying the controls") for line in command.stderr)
    command.send_signal(signal.SIGINT)
    found = json.loads(command.communicate()[0])
    assert (command.returncode, found["ok"], found["profile"]) == (0, False, "arcade.toml")
    assert 'leave = ["k"]' in (tmp_path / "arcade.toml").read_text()


@pytest.mark.slow
@pytest.mark.private
def test_a_command_is_all_that_a_training_needs(tmp_path):
    options = "--minutes", 0.7, "--no-eval", "--json", "--out", "run", "--instances", 2
    out, error = start_cli("train", *options, "--start", "k", "--keys", "left,right,x", "--", *GAME, cwd=tmp_path).communicate()  # fmt: skip
    assert out, error
    summary, profile = json.loads(out), playglass.load_profile(tmp_path / "run" / "profile.toml")
    assert (summary["status"], summary["algo"], set(profile.keys)) == ("finished", "setq", {"left", "right", "x"})  # fmt: skip
    assert [each.name for each in tmp_path.iterdir()] == ["run"]
    assert playglass.load_profile(tmp_path / Path(summary["discovery"]["profile"])).keys == profile.keys  # fmt: skip
