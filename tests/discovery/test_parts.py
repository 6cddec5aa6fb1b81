"""What discovery makes of text, of hints and of chance, and how it writes a profile."""

import tomllib

import numpy as np
import pytest

from playglass.discovery import effects
from playglass.discovery.draft import Draft
from playglass.discovery.hints import in_words, read_hints
from playglass.discovery.text import Line
from playglass.discovery.words import Words, says_over
from playglass.errors import PlayglassError


def words(*texts):
    return Words([Line(text, (0, 20 * row, 100, 10), 1) for row, text in enumerate(texts)])


def click(row):
    return ({"click": [50, 20 * row + 5]},)


@pytest.mark.parametrize(
    ("texts", "ways"),
    [
        (["Press [SPACE KEY] to start"], [("space",)]),
        (["PRESSENTER"], [("enter",)]),
        (["Press k for keyboard, q to quit, o for options"], [("k",)]),
        (["Press a key"], []),
        (["F2: new game", "P: pause"], [("f2",), click(0)]),
        (["Play online", "Network game", "Local game", "Quit"], [click(2)]),
        (["How to play", "P L A Y"], [click(1)]),
        (["FRESS ENTER"], [("enter",)]),
        (["Hits: 0", "Stars"], []),
        (["57AR7"], [click(0)]),
        (["Click to play"], [click(0)]),
        (["Score 120", "Next:", "Player 1"], []),
    ],
)
def test_text_is_followed_only_toward_play(texts, ways):
    assert words(*texts).follow() == ways


def test_keys_of_play_are_told_from_those_that_stop_it():
    read = words("j: Left", "k: Rotate", "p: Pause", "SPACE: Drop", "m: toggle music")
    assert (read.play_keys, read.avoided) == (["j", "k", "space"], {"p", "m"})


@pytest.mark.parametrize(("text", "over"), [("G A M E  O V E R", True), ("GAHE 0UER", True), ("Enter your name", True), ("NEW HIGH SCORE", False), ("Level 2", False)])  # fmt: skip
def test_the_end_of_a_game_is_known_by_its_words(text, over):
    assert says_over(text) == over


@pytest.mark.parametrize(
    "text",
    [
        "enter, wait 2, click 320 240, ctrl+n, type AAA",
        "enter; wait 2 s; click (320,240); ctrl+n; type AAA",
        "enter,wait:2,click:320,240,ctrl+n,type:AAA",
        '["enter", { wait_s = 2 }, { click = [320, 240] }, "ctrl+n", { type = "AAA" }]',
    ],
)
def test_start_may_be_written_in_several_ways(text):
    steps = ("enter", {"wait_s": 2}, {"click": [320, 240]}, "ctrl+n", {"type": "AAA"})
    assert read_hints(start=text).start == steps
    assert read_hints(start=in_words(steps)).start == steps


@pytest.mark.parametrize(("hint", "text"), [("keys", "left,rihgt"), ("start", "click 5"), ("start", "[oops"), ("score", "1,2,3"), ("score", "1,2,0,4")])  # fmt: skip
def test_a_bad_hint_is_named(hint, text):
    with pytest.raises(PlayglassError, match=f"--{hint}"):
        read_hints(**{hint: text})


def test_chance_is_seldom_taken_for_an_effect_and_a_true_one_is_found():
    rng, false = np.random.default_rng(0), 0
    for _ in range(100):
        pressed, seen = rng.random(150) < 0.15, rng.random((150, 400)) < rng.random(400)
        false += effects.effects_of(pressed, seen).any()
    seen[:, 7] = rng.random(150) < np.where(pressed, 0.9, 0.05)
    assert (false <= 2, np.flatnonzero(effects.effects_of(pressed, seen)).tolist()) == (True, [7])


def test_a_users_text_stays_text_in_the_profile(tmp_path):
    command = ['my "game"\\\n[x]', "\x7fé"]
    draft = Draft(tmp_path / "a.toml", {"game": {"command": command}})
    draft.note("start", "", False, "a title\n[game]\r\x00" * 20)
    draft.save()
    assert tomllib.loads(draft.path.read_text(encoding="utf-8")) == {"game": {"command": command}}
