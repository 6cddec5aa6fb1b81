"""Discovery on a small game of our own, by a fake clock. The game's state is the truth."""

import contextlib

import numpy as np
import pytest
from arcade import GAME_S, Arcade, Cabinet
from helpers import FakeClock

from playglass import load_profile
from playglass.discovery.draft import Draft
from playglass.discovery.hints import read_hints
from playglass.discovery.scouts import Crew
from playglass.discovery.stages import Defeat, Setting, Stages
from playglass.envs.spectator import Spectator
from playglass.errors import Stopped


class Rig:
    def __init__(self, folder, hints=None, stop=lambda: False, **options):
        self.games, self.clock, self.said = [], FakeClock(), []
        self.draft = Draft(folder / "arcade.toml", {"game": {"command": ["arcade"]}})
        self.crew = Crew(lambda speed: Cabinet(self.clock, self.games, speed, **options), self.clock, stop)  # fmt: skip
        self.stages = Stages(self.draft, self.crew, Setting(read_hints(**hints or {}), 4, 100, self.announce))  # fmt: skip
        self.until = None

    def announce(self, what):
        if self.until and what.startswith(self.until):
            raise Stopped

    def run(self, until=None):
        self.until = until
        with contextlib.suppress(Stopped):
            self.stages.run()
        return self.draft.profile()

    @property
    def harm(self):
        return [each for game in self.games for each in game.harm]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    (rig := Rig(tmp_path_factory.mktemp("found"))).run()
    return rig


def test_it_follows_the_title_and_keeps_the_keys_that_act(found):
    profile = load_profile(found.draft.path)
    assert [step.keys for step in profile.screens["menu"].leave] == [("k",)]
    assert {"left", "right", "x"} <= set(profile.keys) <= {"left", "right", "x", "space"}
    assert profile.controls.moves == {"left": (-1, 0), "right": (1, 0)}
    assert profile.controls.tapped == ("x",)
    assert "These stop play: z" in found.draft.findings["keys"].detail
    assert found.harm == []


def test_the_profile_pays_what_was_scored_and_ends_when_the_game_does(found):
    spectator, game, paid = Spectator(load_profile(found.draft.path)), Arcade(seed=99), []
    for step in range(200):
        game.hold(frozenset("k" if step == 5 else "x" * (step % 2 and step > 5)))
        game.advance(0.08)
        paid += spectator.see(game.time_s, game.draw(), "arcade", None)
    assert game.score > 0
    assert [(each.ending, each.amounts["score"]) for each in paid] == [("game_over", game.score)]
    assert paid[0].elapsed_s == pytest.approx(GAME_S, abs=0.2)
    assert all(found.draft.findings[name].sure for name in ("start", "score", "endings"))


@pytest.mark.parametrize(("title", "start"), [("menu", "click"), ("mute", "space"), ("none", "")])
def test_it_gets_into_play_and_chooses_nothing_harmful(tmp_path, title, start):
    rig = Rig(tmp_path, title=title)
    rig.run(until="Trying")
    assert rig.draft.findings["start"].value.split(" ")[0] == start
    assert (rig.draft.findings["start"].sure, rig.games[-1].state != "title", rig.harm) == (True, True, [])  # fmt: skip


def test_a_game_that_defeats_it_gets_a_frame_and_the_hint_that_would_help(tmp_path):
    rig = Rig(tmp_path, title="locked")
    with pytest.raises(Defeat):
        rig.run()
    assert "--start" in rig.draft.findings["start"].detail
    assert (rig.stages.frame.shape, rig.harm) == ((240, 320, 4), [])


@pytest.mark.slow
def test_a_paddle_that_follows_the_pointer_gets_a_row_of_places(tmp_path):
    profile = Rig(tmp_path, {"start": ""}, title="none", pointer=True).run(until="Playing")
    places = np.array([each.point for each in profile.actions["pointer"].values() if each.point])
    assert (len(set(places[:, 1])), np.ptp(places[:, 0]) > 250) == (1, True)
    assert "left" not in profile.keys


def test_with_hints_no_other_key_is_pressed(tmp_path, monkeypatch):
    pressed, press = set(), Arcade.press
    monkeypatch.setattr(Arcade, "press", lambda game, key: (pressed.add(key), press(game, key)))
    profile = Rig(tmp_path, {"start": "k", "keys": "left,right,x"}).run(until="Playing")
    assert (pressed, set(profile.keys)) == ({"k", "left", "right", "x"}, {"left", "right", "x"})
