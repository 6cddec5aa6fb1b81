"""The `window` source: real games in real time, through capture and ordinary input alone."""

import threading
from collections.abc import Callable, Sequence

from playglass.compiled import Array
from playglass.desktop.contract import Desktop
from playglass.desktop.pacing import Clock, Pacer, RealClock, Timing
from playglass.profile.schema import Profile
from playglass.scene import Layout, Scene
from playglass.sources.copy import Copy
from playglass.vision.reader import Vision

_UNATTENDED_STEPS = 3


class WindowSource:
    def __init__(
        self, profile: Profile, desktops: Sequence[Desktop], clock: Clock | None = None
    ) -> None:
        self.scene = Layout(*profile.scene_sizes).empty_scene(len(desktops))
        self.state: dict[str, Array] = {}
        self._controls, self._keys = profile.controls, profile.keys
        self._clock = clock or RealClock()
        self._pacer = Pacer(profile.controls.step_s, self._clock)
        self.timing: Timing | None = self._pacer.timing
        self.on_frame: Callable[[float], None] | None = None
        vision = Vision(profile)
        vision.warm_up()
        self._copies = [Copy(profile, d, vision, self.scene, i) for i, d in enumerate(desktops)]
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._stepped_s = self._clock.now()
        threading.Thread(target=self._release_when_unattended, daemon=True).start()

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        with self._lock:
            self._copies[row].restart(self._clock.now(), seed, fresh)

    def park(self, row: int) -> None:
        with self._lock:
            self._copies[row].park()

    def step(self, controls: Array) -> Scene:
        with self._lock:
            playing = self._send(controls)
            sent_s = self._clock.now()
            for copy in self._copies:
                copy.launch_if_due(sent_s)  # after the input, where the step has time to spare
            if tapping := [
                (copy, keys) for copy, keys in playing if keys & set(self._controls.tapped)
            ]:
                self._clock.sleep_until(sent_s + self._controls.tap_s)
                for copy, keys in tapping:
                    copy.hold(keys.difference(self._controls.tapped))
            self._pacer.wait(sent_s, counts=bool(playing))
            for copy in self._copies:
                copy.look(self._clock.now())
            self._stepped_s = self._clock.now()
        if self.on_frame is not None:
            self.on_frame(self._controls.step_s)
        return self.scene

    def frame(self, row: int) -> Array | None:
        return self._copies[row].frame

    def title(self, row: int) -> str:
        return self._copies[row].title

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for copy in self._copies:
                copy.desktop.close()

    def _send(self, controls: Array) -> list[tuple[Copy, frozenset[str]]]:
        sent = []
        for copy, (bits, x, y, pointing) in zip(self._copies, controls.tolist(), strict=True):
            if copy.playing:
                keys = frozenset(key for bit, key in enumerate(self._keys) if bits >> bit & 1)
                if pointing:
                    copy.point(x, y)
                copy.hold(keys)
                sent.append((copy, keys))
        return sent

    def _release_when_unattended(self) -> None:
        """Let go of all keys when the caller stops stepping, as to run a learner of its own."""
        patience_s = _UNATTENDED_STEPS * self._controls.step_s
        while not self._closed.wait(patience_s / 2):
            with self._lock:
                if not self._closed.is_set() and self._clock.now() - self._stepped_s > patience_s:
                    for copy in self._copies:
                        copy.hold(frozenset())
