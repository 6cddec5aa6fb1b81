"""Try everything in a profile once, on the real game, and say what is wrong."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from playglass.checkup import verdicts
from playglass.checkup.response import latencies
from playglass.checkup.survey import Survey
from playglass.checkup.verdicts import Check
from playglass.desktop.pacing import Timing
from playglass.envs import calibration
from playglass.envs.arena import Arena
from playglass.errors import GameError, check_range
from playglass.learn.registry import FOR_FEW_STEPS
from playglass.policy.blueprint import blueprint
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.scoring import NO_REWARD
from playglass.sources import troubles
from playglass.sources.contract import NORMAL, Speed
from playglass.sources.registry import Pixels, Windows

_COPIES, _LEAST_STEPS = 3, 300


def doctor(
    profile: ProfileLike,
    *,
    seconds: float = 60,
    speed: float = 1,
    overrides: Overrides = (),
    on_check: Callable[[Check], None] | None = None,
) -> dict[str, Any]:
    """Play at random until a life ends, or for `seconds`. Returns what `doctor --json` prints."""
    check_range("seconds", seconds, 1, 3600)
    game = load_profile(profile, overrides)
    calibration.check_clock_control(game, Pixels if game.game.environment else Windows, speed)
    if not game.found_block:
        blueprint(game, FOR_FEW_STEPS)  # refuses symmetries that do not fit
    checks = []
    for check in _Visit(game, seconds, speed).checks():
        checks.append(check._asdict())
        if on_check is not None:
            on_check(check)
    return {"profile": game.name, "ok": all(each["ok"] for each in checks), "checks": checks}


class _Visit:
    def __init__(self, profile: ProfileLike, seconds: float, speed: float) -> None:
        self._profile, self._seconds, self._speed = load_profile(profile), seconds, speed
        self._rng = np.random.default_rng(0)

    def checks(self) -> Iterator[Check]:
        """A game that stops working fails the check that was under way, and ends the visit."""
        stage, survey = "launch", None
        if not self._profile.reward:
            yield Check("reward", False, f"T{NO_REWARD[1:]}")
        try:
            if self._profile.game.environment:
                yield from self._emulated()
                return
            with self._open(1, NORMAL) as arena:
                survey = Survey(arena)
                stage = "start"
                self._start(survey)
                yield Check("launch", True, "The game is running.")
                yield verdicts.window(survey)
                yield Check("start", True, "Play began.")
                stage = "capture"
                load, (found, trials) = calibration.measure_load(arena), latencies(arena)
            copies, stage = min(_COPIES, load.copies), "speed"
            speed = calibration.true_speed(self._profile, copies, self._speed)
            if speed != NORMAL:
                yield Check("speed", True, f"It runs {speed.measured:g} times as fast.")
            stage = "reset"
            with self._open(copies, speed) as arena:
                survey = Survey(arena)
                self._start(survey)
                timing = self._play(survey)
            yield verdicts.capture(survey)
            yield from verdicts.sights(survey)
            yield from verdicts.readings(survey)
            yield from verdicts.response(survey, found, trials)
            yield from verdicts.lives(survey, self._seconds)
            yield from verdicts.pace(timing, load)
        except GameError as error:
            yield from _failed(stage, survey, error)

    def _emulated(self) -> Iterator[Check]:
        """Such a game has no window, lag or deadline, which leaves what the profile sees in it."""
        with Arena(self._profile, Pixels, 1) as arena:
            survey = Survey(arena)
            self._start(survey)
            yield Check("start", True, "Play began.")
            for _ in range(round(self._seconds / self._profile.controls.step_s)):
                survey.note_step(calibration.random_step(arena, self._rng))
        yield verdicts.capture(survey)
        yield from verdicts.sights(survey)
        yield from verdicts.readings(survey)

    @contextlib.contextmanager
    def _open(self, copies: int, speed: Speed) -> Iterator[Arena]:
        copies = min(copies, Windows.most_copies(self._profile))
        with Arena(self._profile, Windows, copies, speed=speed) as arena:
            yield arena

    def _start(self, survey: Survey) -> None:
        arena = survey.arena
        for row in range(arena.rows):
            arena.restart(row, row)
        while not arena.pilot.step.live.any():
            survey.note_step(calibration.random_step(arena, self._rng))

    def _play(self, survey: Survey) -> Timing:
        arena = survey.arena
        end_s, restarted = survey.now_s() + self._seconds, False
        while not (survey.resets_s and (restarted or self._has_seen_all(survey))):
            survey.note_step(calibration.random_step(arena, self._rng))
            if survey.now_s() > end_s and not restarted:
                restarted, gone_s = True, survey.player_gone_s
                survey.restart()
        if restarted:
            survey.player_gone_s = gone_s
        assert arena.source.timing is not None
        return arena.source.timing

    def _has_seen_all(self, survey: Survey) -> bool:
        return bool(survey.true_endings and survey.steps >= _LEAST_STEPS and survey.most.all())


def _failed(stage: str, survey: Survey | None, error: GameError) -> Iterator[Check]:
    if stage == "start" and survey is not None:
        if survey.frame is None:
            stage = "window" if troubles.NO_WINDOW in str(error) else "launch"
        else:
            yield Check("launch", True, "The game is running.")
            yield verdicts.window(survey)
            stage = "start" if survey.has_picture else "capture"
    yield Check("capture" if "is frozen" in str(error) else stage, False, str(error))
