"""The order in which `doctor` tries a game, and how long it plays."""

from collections.abc import Iterator

import numpy as np

from playglass.checkup import verdicts
from playglass.checkup.response import Aimer, Answers, Effects, answers_from_rest
from playglass.checkup.survey import Survey
from playglass.checkup.verdicts import Check, Cut
from playglass.envs import calibration
from playglass.envs.arena import Arena
from playglass.errors import GameError
from playglass.profile.schema import Profile
from playglass.profile.scoring import NO_REWARD
from playglass.sources import troubles
from playglass.sources.contract import NORMAL
from playglass.sources.registry import Pixels, Windows

_COPIES, _LEAST_STEPS = 3, 300
_AIMING_S, _BEFORE_CUT_S, _CUTS = 40.0, 3.0, 3
_OVERTIME = 2  # menus do not count as play, but cannot make the visit longer than this many times


class Visit:
    def __init__(self, profile: Profile, seconds: float, speed: float) -> None:
        self._profile, self._seconds, self._speed = profile, seconds, speed
        self._rng = np.random.default_rng(0)
        self._stage = "launch"
        self._shown: list[str] = []
        """The groups of actions that were seen to make a difference."""

    def checks(self) -> Iterator[Check]:
        """A game that stops working fails the check that was under way, and ends the visit."""
        if not self._profile.reward:
            yield Check("reward", False, f"T{NO_REWARD[1:]}")
        try:
            yield from self._emulated() if self._profile.game.environment else self._in_windows()
        except GameError as error:
            yield Check("capture" if "is frozen" in str(error) else self._stage, False, str(error))

    def _emulated(self) -> Iterator[Check]:
        """Such a game has no window, lag or deadline, which leaves what the profile sees in it."""
        with Arena(self._profile, Pixels, 1) as arena:
            self._start(survey := Survey(arena))
            yield Check("start", True, "Play began.")
            for _ in range(round(self._seconds / self._profile.controls.step_s)):
                self._step(survey)
        yield from _seen(survey)

    def _in_windows(self) -> Iterator[Check]:
        with Arena(self._profile, Windows, 1) as arena:
            yield from self._first_start(Survey(arena))
            self._stage = "ending"
            load, answers = calibration.measure_load(arena), answers_from_rest(arena)
        copies, self._stage = min(_COPIES, load.copies), "speed"
        if (speed := calibration.true_speed(self._profile, copies, self._speed)) != NORMAL:
            yield Check("speed", True, f"It runs {speed.measured:g} times as fast.")
        self._stage = "reset"
        with Arena(self._profile, Windows, copies, speed=speed) as arena:
            yield from self._random_play(Survey(arena), answers)
            timing = arena.source.timing
        assert timing is not None
        yield from verdicts.pace(timing, load, self._profile.controls.step_s / speed.measured)

    def _first_start(self, survey: Survey) -> Iterator[Check]:
        try:
            self._start(survey)
        except GameError as error:
            if survey.frame is None:
                self._stage = "window" if troubles.NO_WINDOW in str(error) else "launch"
            else:
                yield from _running(survey)
                self._stage = "start" if survey.has_picture else "capture"
            raise
        yield from _running(survey)
        yield Check("start", True, "Play began.")

    def _random_play(self, survey: Survey, answers: Answers) -> Iterator[Check]:
        self._start(survey)
        try:
            self._play(survey, answers)
        except GameError:  # what was seen until then often shows the cause
            yield from _seen(survey)
            yield verdicts.ending(survey)
            raise
        hit = not (self._shown or answers.are_proof) and self._aim(survey)
        yield from _seen(survey)
        yield from verdicts.response(self._profile, answers, self._shown, hit)
        yield verdicts.ending(survey)
        yield verdicts.reset(survey, None if survey.troubles else self._cut(survey))

    def _step(self, survey: Survey) -> np.ndarray:
        try:
            actions = calibration.random_step(survey.arena, self._rng)
        finally:
            survey.note_frames()
        survey.note_step()
        return actions

    def _start(self, survey: Survey) -> None:
        for row in range(survey.arena.rows):
            survey.arena.restart(row, row)
        while not survey.arena.pilot.step.live.any():
            self._step(survey)

    def _play(self, survey: Survey, answers: Answers) -> None:
        """Play until all has been seen, or for the whole time."""
        effects, end_s = Effects(survey.arena), survey.now_s() + _OVERTIME * self._seconds
        moving, next_look = set(verdicts.moving_groups(self._profile)), _LEAST_STEPS
        while survey.played_s.max() < self._seconds + 1 and survey.now_s() < end_s:
            effects.note(self._step(survey))
            tried = survey.resets_s and survey.true_endings and survey.most.all()
            if tried and survey.steps >= next_look:
                self._note_groups(effects)
                if moving <= set(self._shown) and (self._shown or answers.are_proof):
                    return
                next_look = 2 * survey.steps  # each look is a chance to be misled
        self._note_groups(effects)
        while survey.true_endings and not (survey.resets_s or survey.troubles):
            self._step(survey)

    def _note_groups(self, effects: Effects) -> None:
        self._shown = [name for i, name in enumerate(self._profile.actions) if effects.shown_by(i)]

    def _aim(self, survey: Survey) -> bool:
        aimer, start_s = Aimer(survey.arena), survey.now_s()
        for share in (0.25, 0.5, 1):
            while survey.now_s() < start_s + share * min(_AIMING_S, self._seconds):
                aimer.step()
                survey.note_step()
            if aimer.effects.shown_by(0):
                return True
        return False

    def _cut(self, survey: Survey) -> Cut | None:
        """Give up a life as the time limit does. One that has hardly begun shows no difference
        from the next, so steps that seem to fail are tried again on a longer one."""
        arena, window = survey.arena, self._profile.window
        if window.attach and not window.restart:
            return None
        for attempt in range(_CUTS if window.restart else 1):
            end_s = survey.now_s() + attempt * _BEFORE_CUT_S
            while survey.now_s() < end_s or not arena.pilot.step.live.any():
                self._step(survey)
            live = np.flatnonzero(arena.pilot.step.live).tolist()
            row = max(live, key=lambda row: arena.pilot.episode(row).steps)
            copy, start_s = survey.source.copies[row], survey.now_s()
            launches = copy.launches
            arena.pilot.abandon(row)
            arena.source.restart(row, attempt, fresh=False)
            while not arena.pilot.step.live[row]:
                self._step(survey)
            if not (cut := Cut(survey.now_s() - start_s, copy.launches > launches)).launched:
                break
        return cut


def _running(survey: Survey) -> Iterator[Check]:
    yield Check("launch", True, "The game is running.")
    yield verdicts.window(survey)


def _seen(survey: Survey) -> Iterator[Check]:
    yield verdicts.capture(survey)
    yield from verdicts.sights(survey)
    yield from verdicts.readings(survey)
