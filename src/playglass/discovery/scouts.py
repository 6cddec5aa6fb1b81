"""The copies of a game that discovery plays, and the loop that steps them all.

What a copy does is written as a generator, which yields to wait for the next step.
"""

import contextlib
import math
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from playglass.compiled import Array
from playglass.desktop.contract import UNKNOWN_SIZE, Desktop
from playglass.desktop.pacing import Clock, Pacer
from playglass.errors import GameError, Stopped
from playglass.profile.menus import MenuStep
from playglass.profile.schema import Profile
from playglass.scene import LOST, NO_SCREEN, SUSPENDED, Layout
from playglass.sources.copy import Copy
from playglass.sources.menus import Script
from playglass.vision.frames import resized
from playglass.vision.reader import Vision

T = TypeVar("T")
Task: TypeAlias = Generator[None, None, T]
Job: TypeAlias = Callable[["Scout"], Task[Any]]
Steps: TypeAlias = tuple[Any, ...]
"""Menu steps, as a profile writes them."""

STEP_S = 0.08
"""The time between two looks."""
_FIRST_COPIES, _JUDGED_STEPS = 2, 10


class Scout:
    """One copy of the game. It goes through the menus just as a training would."""

    copy: Copy

    def __init__(self, desktop: Desktop, clock: Clock) -> None:
        self.desktop, self._clock = desktop, clock
        self.frame: Array = np.zeros((1, 1, 4), np.uint8)
        """The latest picture, at the profile's size."""
        self.error: GameError | None = None
        self.entered_in_s = math.inf
        """How long its last launch took to reach play."""

    @property
    def now_s(self) -> float:
        return self._clock.now()

    @property
    def gone(self) -> bool:
        return bool(self.error or self._state.exited or self._state.status == LOST)

    @property
    def screen(self) -> str | None:
        shown = self._state.screen
        return None if shown == NO_SCREEN else list(self.profile.screens)[shown]

    @property
    def popup(self) -> str | None:
        return self.desktop.popup() if self._state.status == SUSPENDED else None

    @property
    def still_s(self) -> float:
        return float(self._state.still * STEP_S)

    def look(self) -> None:
        if not self.gone:
            try:
                self.copy.look(self.now_s)
            except GameError as error:
                self.error = error
            if self.copy.frame is not None:
                self.frame = resized(self.copy.frame, *self._size or self.copy.frame.shape[1::-1])

    def enter(self, profile: Profile) -> Task[bool]:
        """Launch the game, and return whether the profile takes it to the start of a life."""
        self.profile, scene = profile, Layout(*profile.scene_sizes).empty_scene(1)
        self._state, size = scene.rows[0], profile.game.size
        self._size = None if size == UNKNOWN_SIZE else size
        self.desktop.hold(frozenset())
        self.copy, self.error = Copy(profile, self.desktop, Vision(profile), scene, 0), None
        self.copy.restart(start_s := self.now_s, int(1000 * start_s), fresh=True)
        self.copy.launch_if_due(start_s)
        while not (self.copy.playing or self.gone):
            yield
        self.entered_in_s = self.now_s - start_s
        return not self.gone

    def watch(self, seconds: float) -> Task[list[Array]]:
        """Return the picture of every other step."""
        frames = []
        for _ in range(max(1, round(seconds / STEP_S / 2))):
            yield
            yield
            frames.append(self.frame)
        return frames

    def do(self, steps: Sequence[Any]) -> Task[None]:
        script = Script([MenuStep.model_validate(each) for each in steps], lambda _: None)
        while not (script.is_done(self.now_s) or self.gone):
            if stroke := script.advance(self.now_s):
                if stroke.place is not None:
                    self.copy.point(*stroke.place)
                self.copy.hold(stroke.keys)
            yield


class Crew:
    """Runs tasks on as many scouts as the machine carries. A scout without a task is paused."""

    def __init__(
        self,
        open_desktop: Callable[[float], Desktop],
        clock: Clock,
        stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._open, self._clock, self._stop = open_desktop, clock, stop
        self._scouts: list[Scout] = []
        self._tasks: dict[Scout, Task[Any]] = {}
        self._spare: Scout | None = None
        self._spare_task: tuple[Job, float] | None = None
        self._zero_s = clock.now()
        self.steps = 0
        """Those of all scouts together."""

    @property
    def seconds(self) -> float:
        return self._clock.now() - self._zero_s

    def offer(self, job: Job, speed: float) -> None:
        """Name a task that goes on beside the others, if the machine has room for it."""
        self._spare_task = job, speed

    def run(
        self, job: Job, copies: int, seconds: float, enough: Callable[[], bool] = lambda: False
    ) -> None:
        """Run a task on up to so many copies, until all have finished, or it is enough, or time
        is up."""
        end_s, pacer, late = self.seconds + seconds, Pacer(STEP_S, self._clock), list[bool]()
        scouts = [self._start(job) for _ in range(min(copies, _FIRST_COPIES))]
        while self._tasks.keys() & scouts and self.seconds < end_s and not enough():
            if self._stop():
                raise Stopped("Stopped.")
            before_s = self.seconds
            pacer.wait(self._clock.now(), counts=False)
            for scout in list(self._tasks):
                scout.look()
                self.steps += scout.copy.playing
                self._advance(scout)
            late.append(self.seconds - before_s > 1.5 * STEP_S)
            if len(late) == _JUDGED_STEPS and copies > 1:
                self._fit(job, scouts, copies, float(np.mean(late)))
                late.clear()
        for scout in scouts:
            self._dismiss(scout)

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for scout in filter(None, [*self._scouts, self._spare]):
                stack.callback(scout.desktop.close)
                stack.callback(self._dismiss, scout)

    def _fit(self, job: Job, scouts: list[Scout], copies: int, late_share: float) -> None:
        """Take on one more copy while steps are on time, and drop one if most are late."""
        if late_share > 0.5 and self._spare in self._tasks:
            self._dismiss(self._spare)
        elif late_share > 0.5 and len(scouts) > _FIRST_COPIES:
            self._dismiss(scouts.pop())
        elif late_share < 0.25 and len(scouts) < copies:
            scouts.append(self._start(job))
        elif late_share < 0.25 and self._spare_task and self._spare is None:
            self._spare = Scout(self._open(self._spare_task[1]), self._clock)
            self._start(self._spare_task[0], self._spare)

    def _start(self, job: Job, scout: Scout | None = None) -> Scout:
        scout = scout or next((each for each in self._scouts if each not in self._tasks), None)
        if scout is None:
            self._scouts.append(scout := Scout(self._open(1), self._clock))
        self._tasks[scout] = job(scout)
        self._advance(scout)
        return scout

    def _dismiss(self, scout: Scout) -> None:
        if (task := self._tasks.pop(scout, None)) is not None:
            task.close()
            scout.desktop.hold(frozenset())
            scout.desktop.pause(True)  # to spare the processor. Each task launches it again

    def _advance(self, scout: Scout) -> None:
        try:
            next(self._tasks[scout])
        except StopIteration:
            self._dismiss(scout)
