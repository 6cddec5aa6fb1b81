"""The `window` source: real games in real time, through capture and ordinary input alone."""

import contextlib
import logging
import math
import threading
from collections.abc import Callable, Container, Iterator, Sequence

from playglass.compiled import Array
from playglass.desktop.contract import BUTTONS, Desktop
from playglass.desktop.pacing import Clock, Pacer, RealClock, Timing
from playglass.profile.acting import Turn
from playglass.profile.schema import Profile
from playglass.scene import Layout, Scene
from playglass.sources.copy import Copy
from playglass.sources.drags import Drag, play_drags
from playglass.vision.frames import cut, same_picture
from playglass.vision.reader import Vision

_UNATTENDED_STEPS, _LOOKS_FOR_STILLNESS = 3, 4


class WindowSource:
    def __init__(
        self, profile: Profile, desktops: Sequence[Desktop], clock: Clock | None = None
    ) -> None:
        self.scene = Layout(*profile.scene_sizes).empty_scene(len(desktops))
        self.state: dict[str, Array] = {}
        self._controls, self._keys, self._size = profile.controls, profile.keys, profile.game.size
        self._tapped = frozenset(self._keys if profile.controls.turn else profile.controls.tapped)
        self._drags = profile.drags
        self.clock = clock = clock or RealClock()
        self._pacer = Pacer(profile.controls.step_s, clock)
        self.timing: Timing | None = self._pacer.timing
        self.on_frame: Callable[[float], None] | None = None
        self.hindrance: str | None = None
        """Why play is suspended until the user does something."""
        self.vision = Vision(profile, real_time=True)
        self.vision.warm_up()
        self.copies = [
            Copy(profile, desktop, self.vision, self.scene, row, clock.speed)
            for row, desktop in enumerate(desktops)
        ]
        self.lock = threading.Lock()
        """Held by whoever works the copies."""
        self._closed = threading.Event()
        self._stepped_s = clock.now()
        threading.Thread(target=self._release_when_unattended, daemon=True).start()

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        with self.lock:
            self.copies[row].restart(self.clock.now(), seed, fresh)

    def park(self, row: int) -> None:
        with self.lock:
            self.copies[row].park()

    def step(self, controls: Array) -> Scene:
        with self.lock:
            playing = self.send(controls)
            sent_s = self.clock.now()
            self._drag(controls, dict(playing), sent_s)
            # After the input, where the step has time to spare; and only one in a step.
            any(copy.launch_if_due(sent_s) for copy in self.copies)
            if tapping := [copy for copy, keys in playing if keys & self._tapped]:
                self.clock.sleep_until(sent_s + self._controls.tap_s)
                for copy in tapping:
                    copy.let_go(self._tapped)
            self._pacer.wait(sent_s, counts=bool(playing))
            if self._controls.turn and playing:
                self._wait_for_stillness([copy for copy, _ in playing], self._controls.turn)
            any_worked = any(copy.has_worked for copy in self.copies)
            for copy in self.copies:
                copy.has_worked = any_worked  # then one that fails is only unlucky
                copy.look(self.clock.now())
            self._stepped_s = self.clock.now()
        self._announce(self.copies[0].hindrance)
        if self.on_frame is not None:
            self.on_frame(self._controls.step_s)
        return self.scene

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the games' processes and the clock."""
        with self.lock:
            stopped_s = self.clock.now()
            try:
                for copy in self.copies:
                    copy.desktop.pause(True)
                yield
            finally:
                for copy in self.copies:
                    copy.desktop.pause(False)
                self.clock.set_back(self.clock.now() - stopped_s)

    def frame(self, row: int) -> Array | None:
        return self.copies[row].frame

    def title(self, row: int) -> str:
        return self.copies[row].title

    def before_saving(self) -> None:
        pass

    def after_loading(self) -> list[int]:
        return []

    def close(self) -> None:
        self._closed.set()
        with self.lock, contextlib.ExitStack() as stack:
            for copy in self.copies:
                stack.callback(copy.desktop.close)

    def send(self, controls: Array) -> list[tuple[Copy, frozenset[str]]]:
        sent = []
        for copy, (bits, x, y, pointing, *shift, _) in zip(
            self.copies, controls.tolist(), strict=True
        ):
            if copy.playing:
                keys = frozenset(key for bit, key in enumerate(self._keys) if bits >> bit & 1)
                if bits >> len(self._keys):  # a drag begins with a press
                    copy.let_go(BUTTONS)
                if any(shift):
                    copy.point(shift[0], shift[1], relative=True)
                elif pointing:
                    copy.point(x, y)
                copy.hold(keys)
                sent.append((copy, keys))
        return sent

    def _drag(self, controls: Array, playing: Container[Copy], sent_s: float) -> None:
        drags = [
            Drag(copy, (x, y) if pointing else None, offsets)
            for copy, (bits, x, y, pointing, *_) in zip(self.copies, controls.tolist(), strict=True)
            if copy in playing and (offsets := self._drags[bits >> len(self._keys)])
        ]
        if drags:
            step_s = math.inf if self._controls.turn else self._controls.step_s
            play_drags(drags, self.clock, sent_s, step_s)
            for drag in drags:
                drag.copy.let_go(BUTTONS)

    def _wait_for_stillness(self, copies: list[Copy], turn: Turn) -> None:
        """Games that wait for a move lose nothing by waiting for each other too."""
        now_s = self.clock.now()
        give_up_s, moving = now_s + turn.longest_s, {copy: (copy.frame, now_s) for copy in copies}
        while moving and now_s < give_up_s:
            for copy, (before, since_s) in list(moving.items()):
                if (frame := copy.desktop.grab()) is None or before is None:
                    del moving[copy]
                elif not same_picture(
                    *(cut(each, turn.region, self._size) for each in (before, frame))
                ):
                    moving[copy] = frame, now_s
                elif now_s - since_s >= turn.still_s - 1e-9:
                    del moving[copy]
            if moving:
                self.clock.sleep_until(now_s + turn.still_s / _LOOKS_FOR_STILLNESS)
            now_s = self.clock.now()
        self._pacer.start_afresh()

    def _announce(self, hindrance: str | None) -> None:
        if hindrance != self.hindrance and hindrance is not None:
            logging.getLogger("playglass").warning("Waiting: %s. Click on it to go on.", hindrance)
        self.hindrance = hindrance

    def _release_when_unattended(self) -> None:
        """Let go of all keys when the caller stops stepping, as to run a learner of its own."""
        patience_s = _UNATTENDED_STEPS * self._controls.step_s
        while not self._closed.wait(patience_s / 2):
            with self.lock:
                if not self._closed.is_set() and self.clock.now() - self._stepped_s > patience_s:
                    for copy in self.copies:
                        copy.hold(frozenset())
