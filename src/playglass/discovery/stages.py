"""Discovery from start to end: the way in, the controls, the games and numbers, and a check."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.desktop import faketime
from playglass.discovery.controls import (
    ARROWS,
    BUTTONS,
    CLICK,
    LETTERS,
    Controls,
    Experiment,
    movers_among,
)
from playglass.discovery.draft import Draft
from playglass.discovery.entering import Entering, settled, write_way
from playglass.discovery.hints import Hints, in_words, paced
from playglass.discovery.lives import Lives, some_frames
from playglass.discovery.looks import Look, find_landmark
from playglass.discovery.scoring import Tally, write_endings, write_reward
from playglass.discovery.scouts import Crew, Scout, Task
from playglass.discovery.text import read_lines
from playglass.discovery.words import Words

USUAL_S = 180.0
"""The budget that the times below are for. A smaller one shortens them."""
_ENTERING_S, _REPLAY_S, _TRIALS_S, _PLAY_S = 60, 30, 35, 25
_TRIALS, _MOST_ROUNDS, _IDLE_SPEED = 170, 3, 4


class Defeat(Exception):
    """Discovery cannot go on without a hint. The findings say which."""


class Setting(NamedTuple):
    hints: Hints
    copies: int
    budget_s: float
    """Until the check, which comes after."""
    announce: Callable[[str], None]


class Stages:
    def __init__(self, draft: Draft, crew: Crew, setting: Setting, seed: int = 0) -> None:
        self._draft, self._crew, self._setting = draft, crew, setting
        self._rng, self._words = np.random.default_rng(seed), list[Words]()
        self._replayed, self._answers, self._acted = True, False, True
        self._fire_keys: list[str] = []
        """Those that led through the menus, and are often the ones that fire."""
        self.frame: Array | None = None
        """A picture of play, or else of where discovery got stuck."""
        self.samples: list[Array] = []
        """More pictures of play."""

    def run(self) -> None:
        setting = self._setting
        setting.announce("Finding the way into play")
        given, hints = self._draft.given, setting.hints
        written = given.get("screens") or given.get("window", {}).get("start")
        play = self._follow_start() if written or hints.start is not None else self._find_start()
        self.frame = play
        lives = Lives(self._draft, play, self._rng, hints.start if hints.keys else None)
        self._crew.offer(lives.idle, _IDLE_SPEED if faketime.library() else 1)
        if not given.get("actions"):
            setting.announce("Trying the controls")
            self._find_controls(play)
        self._find_lives(lives)

    def _allow(self, usual_s: float) -> float:
        left_s = self._setting.budget_s - self._crew.seconds
        return min(left_s, usual_s * min(1, 1.6 * self._setting.budget_s / USUAL_S))

    def _follow_start(self) -> Array:
        """Take the way that the user gave, and return a frame of play."""
        draft, steps, looks = self._draft, self._setting.hints.start, list[Look]()

        def follow(scout: Scout) -> Task[None]:
            if not (yield from scout.enter(draft.unsized_profile())):
                raise scout.error or self._no_way("The game closed at once.")
            looks.append((yield from settled(scout)))
            if steps:
                yield from scout.do(paced(steps)[1:])
                yield from scout.watch(0.5)
                looks.append((yield from settled(scout)))

        self._crew.run(follow, 1, _ENTERING_S)
        if len(looks) < 1 + bool(steps):
            raise self._no_way("The steps did not finish.")
        first, play = looks[0], looks[-1]
        self._words.append(Words(read_lines(play.fullest)))
        draft.section("game")["size"] = list(play.fullest.shape[1::-1])
        if steps:
            draft.section("window")["start"] = paced(steps)
            changed = first.stable.shape == play.stable.shape and first.differs(play)
            if changed and (landmark := find_landmark(first.frames, play.frames)):
                draft.add_screen("menu", landmark, steps if draft.profile().window.attach else ())
        if steps is not None:
            draft.note("start", in_words(steps), True, "The way into play is as you gave it.")
        return play.fullest

    def _find_start(self) -> Array:
        entering = Entering(self._draft, self._rng)
        self._crew.run(entering.search, 1, self._allow(_ENTERING_S))
        if entering.play is None:  # time ran out
            entering.choose()
        self._words = [each.words for each in entering.stages]
        if (play := entering.play) is None:
            self.frame = entering.stages[-1].look.fullest if entering.stages else None
            tried = in_words([step for each in entering.stages for step in sum(each.tried, ())])
            raise self._no_way(f"Nothing led to a picture that looks like play. Tried: {tried}.")
        self.frame = play.look.fullest
        self._crew.run(entering.replay, 1, self._allow(_REPLAY_S))
        write_way(self._draft, entering.way, play.frames, entering.blind)
        steps = in_words([step for _, steps in entering.way for step in steps])
        detail = f"Play begins after: {steps}." if steps else "Play begins at the launch."
        self._draft.note("start", steps, entering.replayed and play.answers, detail)
        self._fire_keys = [k for _, each in entering.way for k in each if k in BUTTONS]
        self._replayed, self._answers = entering.replayed, play.answers
        return play.look.fullest

    def _no_way(self, cause: str) -> Defeat:
        fix = 'Give the way in, as in --start "enter, click 320 240", or show it with --record'
        self._draft.note("start", None, False, f"{cause} {fix}.")
        return Defeat()

    def _find_controls(self, play: Array) -> None:
        named, controls = self._setting.hints.keys, Controls(ARROWS[:2] * self._answers)
        avoided = {key for each in self._words for key in each.avoided}
        likely = [k for each in self._words for k in each.play_keys if k not in {*avoided, "tab"}]
        likely = list(dict.fromkeys(likely))[:4]
        rounds: list[tuple[Sequence[str], Sequence[str]]]
        rounds = [(ARROWS, (*BUTTONS, *likely, CLICK)), (LETTERS, ("space", CLICK))]
        if named:
            pairs, avoided = tuple(movers_among(named)), set()
            rounds = [(pairs, tuple(key for key in named if key not in pairs))]
        for keys in rounds:
            movers, buttons = (
                [key for key in dict.fromkeys(each) if key not in avoided] for each in keys
            )
            trials = Experiment(self._draft.profile(), play, movers, buttons, self._rng)
            wanted = _TRIALS // 3 if named else _TRIALS
            enough = partial(trials.has, wanted)
            self._crew.run(trials.run, self._setting.copies, self._allow(_TRIALS_S), enough)
            controls.take(trials)
            if not (controls.lacks_movers and controls.is_thorough):
                break
        controls.spoilers |= avoided.intersection(BUTTONS)
        controls.write(self._draft, named, [*likely, *self._fire_keys])
        self._acted = bool(controls.effects)
        if self._acted and self._replayed and (start := self._draft.findings.get("start")):
            self._draft.findings["start"] = start._replace(sure=True)

    def _find_lives(self, lives: Lives) -> None:
        draft, setting = self._draft, self._setting
        tally, lives.profile = Tally(draft, setting.hints.score), draft.profile()
        for _ in range(_MOST_ROUNDS):
            began_s = self._crew.seconds
            setting.announce("Playing at random, to see the score and how a game ends")
            try:
                self._crew.run(lives.play, min(3, setting.copies), max(5, self._allow(_PLAY_S)))
            finally:
                self.samples = some_frames(lives.films) or self.samples
            setting.announce("Reading the numbers")
            tally.count(lives.films)
            lives.films.clear()
            numbers = tally.numbers
            write_reward(draft, numbers)
            write_endings(draft, numbers, lives.ends, lives.longest_still_s, lives.has_popups)
            draft.profile()
            start = draft.findings.get("start")
            if start and not (start.sure or self._acted or (numbers and numbers.usual_gain)):
                raise self._no_way("What looked like play answers no key, and scores nothing.")
            now_s = self._crew.seconds
            wants_more = numbers is not None and numbers.wants_more
            if not wants_more or setting.budget_s - now_s < 1.2 * (now_s - began_s):
                return
