"""The game as the studio shows it: live, with its recent frames, or as screenshots."""

import contextlib
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from playglass.compiled import Array
from playglass.desktop.contract import Desktop
from playglass.desktop.shared import SharedDesktop
from playglass.errors import PlayglassError
from playglass.profile.fields import KEYS
from playglass.profile.schema import Profile
from playglass.sources import troubles
from playglass.sources.desktops import open_desktop
from playglass.sources.emulated import EmulatedDesktop

FRAME_S, KEPT_EVERY_S, HISTORY_BYTES = 1 / 30, 0.1, 250e6
_PRESS_S, _UNWATCHED_S = 0.035, 2.0
_PAUSE_KEY = "f8"


class Shot(NamedTuple):
    number: int
    time_s: float
    frame: Array
    title: str = ""
    popup: str | None = None


class Input(NamedTuple):
    keys: frozenset[str]
    pointer: tuple[float, float] | None
    """As shares of the picture's sides."""


class Stage:
    """One thread owns the game. It tells of each new frame, or of an exit by None, and of input."""

    def __init__(
        self, on_frame: Callable[[Shot | None], None], on_input: Callable[[Input], None]
    ) -> None:
        self._on_frame, self._on_input = on_frame, on_input
        self.history: deque[Shot] = deque()
        self.latest: Shot | None = None
        self.paused, self.trouble = False, ""
        self.watched_s = time.perf_counter()
        """When the page last looked. Keys are let go if it has gone."""
        self._inputs: deque[Input] = deque(maxlen=200)
        self._numbers = itertools.count()
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self, profile: Profile) -> None:
        self.stop()
        self.history.clear()
        self._inputs.clear()
        self.latest, self.paused, self.trouble, self._stop = None, False, "", threading.Event()
        self._thread = threading.Thread(target=self._run, args=[profile], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread is not None:
            self._thread.join()

    def send(self, held: Input) -> None:
        if len(self._inputs) > 1 and self._inputs[-1].keys == self._inputs[-2].keys == held.keys:
            self._inputs[-1] = held  # the pointer is only passing through
        else:
            self._inputs.append(held)

    def add_screenshot(self, frame: Array) -> Shot:
        self.stop()
        self.trouble = ""
        return self._keep(Shot(next(self._numbers), time.perf_counter(), frame), always=True)

    def shots(self) -> list[Shot]:
        kept, latest = list(self.history), self.latest
        return kept if latest is None or (kept and kept[-1] is latest) else [*kept, latest]

    def _keep(self, shot: Shot, always: bool = False) -> Shot:
        if (
            always
            or not self.history
            or shot.time_s - self.history[-1].time_s >= 0.95 * KEPT_EVERY_S
        ):
            self.history.append(shot)
            while len(self.history) > max(2, HISTORY_BYTES / shot.frame.nbytes):
                self.history.popleft()
        self.latest = shot
        return shot

    def _run(self, profile: Profile) -> None:
        try:
            with contextlib.closing(open_desktop(profile)) as desktop:
                if isinstance(desktop, SharedDesktop):
                    desktop.stop_keys = []  # we press nothing there, and F8 is for pausing
                while self._play_one_launch(desktop, profile) and not profile.window.attach:
                    self._on_frame(None)
        except PlayglassError as error:
            self.trouble = str(error)

    def _play_one_launch(self, desktop: Desktop, profile: Profile) -> bool:
        """Return whether the game ended by itself, as some do with each life."""
        desktop.launch(0)
        seen, paused, due_s = False, False, time.perf_counter()
        give_up_s = due_s + profile.window.launch_s
        frame_s = desktop.step_s if isinstance(desktop, EmulatedDesktop) else FRAME_S
        while not self._stop.wait(0.004):
            if (self.paused and self.latest is not None) != paused:
                desktop.hold(frozenset())
                desktop.pause(paused := not paused)
                give_up_s = time.perf_counter() + profile.window.launch_s
            if paused:
                continue
            self._pass_input(desktop)
            if (now_s := time.perf_counter()) < due_s:
                continue
            if isinstance(desktop, EmulatedDesktop):
                desktop.advance()
            due_s = max(due_s + frame_s, now_s)
            if (frame := desktop.grab()) is not None:
                seen = True
                shot = Shot(next(self._numbers), now_s, frame, desktop.title(), desktop.popup())
                self._on_frame(self._keep(shot))
            elif (code := desktop.exit_code()) == 0 and seen:
                return True
            elif code is not None or (not seen and now_s > give_up_s):
                what = (
                    troubles.no_window(desktop.windows())
                    if code is None
                    else troubles.exited(code, seen)
                )
                raise troubles.failure(profile, desktop, what, self.latest and self.latest.frame)
        return False

    @staticmethod
    def _as_actions(keys: frozenset[str]) -> frozenset[str]:
        """In an environment whose actions are numbers, the digit keys stand for them."""
        return frozenset(f"action_{key}" if key.isdigit() else key for key in keys)

    def _pass_input(self, desktop: Desktop) -> None:
        if isinstance(desktop, SharedDesktop):  # the user plays in the game's own window
            if (look := desktop.user_input(frozenset(KEYS))) and _PAUSE_KEY in look[0]:
                self.paused = True
            elif look:
                self._on_input(Input(*look))
        elif self._inputs and self.latest is not None:
            held, (height, width) = self._inputs.popleft(), self.latest.frame.shape[:2]
            if held.pointer is not None:
                desktop.point(held.pointer[0] * width, held.pointer[1] * height)
            desktop.hold(
                self._as_actions(held.keys) if isinstance(desktop, EmulatedDesktop) else held.keys
            )
            self._on_input(held)
            if self._inputs and self._inputs[0].keys != held.keys:
                self._stop.wait(_PRESS_S)  # or the game might not see a quick tap
        elif time.perf_counter() - self.watched_s > _UNWATCHED_S:
            desktop.hold(frozenset())
