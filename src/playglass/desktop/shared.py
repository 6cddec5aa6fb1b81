"""A game on the user's own desktop, where input must never reach anything else."""

import contextlib
import threading

import filelock
from platformdirs import user_cache_path

from playglass.desktop import terminals
from playglass.desktop.contract import BUTTONS, Backend, Frame, WindowInfo
from playglass.desktop.hosted import HostedGame
from playglass.desktop.keeper import Keeper
from playglass.desktop.launcher import Launcher
from playglass.desktop.process import has_ended
from playglass.desktop.screen import desktop_name, open_backend
from playglass.errors import GameError, Stopped
from playglass.profile.schema import Profile

_WATCH_S = 0.005
MINIMISED, UNFOCUSED = "the game's window is minimised", "the game does not have the focus"
COVERED = "another window covers the place where the agent would click"


class SharedDesktop(HostedGame):
    """See `Desktop`. Without a launcher, it attaches to a game that is running."""

    _backend: Backend

    def __init__(self, profile: Profile, launcher: Launcher | None) -> None:
        super().__init__(profile, launcher)
        with contextlib.ExitStack() as stack:
            if launcher is not None:
                stack.callback(launcher.close)
            self._backend = stack.enter_context(contextlib.closing(open_backend()))
            stack.callback(_claim_desktop().release)
            self._keeper = stack.enter_context(contextlib.closing(Keeper()))
            self._resources = stack.pop_all()
        self.stop_keys = [profile.window.stop_key]
        """Whoever sends no input, and so needs no way to stop it, may empty this."""
        self._older: set[tuple[int, int]] = set()
        self._attached: WindowInfo | None = None
        self._hindered: str | None = None
        self._lock, self._closed, self._stopped = threading.RLock(), threading.Event(), False
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def launch(self, seed: int) -> None:
        with self._lock:
            self._check_stop()
            self._drop()
            if self._launcher is not None:
                self._launcher.kill()
                self._forget_windows()
                self._older = {(each.handle, each.pid) for each in self.windows()}
                self._launcher.start(seed, {}, {})
            elif self._attached is None and self.grab() is None and self._main is None:
                raise GameError(
                    "No open window fits the profile's [window]. Start the game, or set title, "
                    f"class_name or process to fit one of these. A terminal fits only by its "
                    f"class_name.{_listed(self.windows())}"
                )

    def exit_code(self) -> int | None:
        code = super().exit_code()
        # A store's launcher hands over to a game that is not its child.
        return None if code == 0 and self._is_named() and not self._has_shown else code

    def windows(self) -> list[WindowInfo]:
        with self._lock:
            return super().windows()

    def grab(self) -> Frame | None:
        with self._lock:
            self._check_stop()
            if self._main and self._program and has_ended(self._program):
                # Its handle may be another program's by now.
                listed = {(each.handle, each.pid) for each in self._listed()}
                self._main = self._main if (self._main.handle, self._main.pid) in listed else None
            return super().grab()

    def grab_any(self) -> Frame | None:
        with self._lock:
            return super().grab_any()

    def settle(self) -> None:
        with self._lock:
            super().settle()

    def title(self) -> str:
        with self._lock:
            return super().title()

    def popup(self) -> str | None:
        with self._lock:
            return super().popup()

    def answers(self) -> bool | None:
        with self._lock:
            return super().answers()

    def hindrance(self) -> str | None:
        with self._lock:
            self._may_send()
            reason, self._hindered = self._hindered, None
            return reason

    def hold(self, keys: frozenset[str]) -> None:
        with self._lock:
            if not self._may_send():
                return
            if not ((keys - self._held).isdisjoint(BUTTONS) or self._is_pointed_at()):
                super().point(0, 0, relative=True)  # the user may have moved it out
                if not self._is_pointed_at():
                    self._hindered, keys = COVERED, keys.difference(BUTTONS)
            self._keeper.note(keys | self._held)
            super().hold(keys)
            self._keeper.note(keys)

    def point(self, x: float, y: float, relative: bool = False, in_popup: bool = False) -> None:
        with self._lock:
            if self._may_send():
                super().point(x, y, relative, in_popup)

    def centre_pointer(self) -> None:
        with self._lock:
            if self._may_send():
                super().centre_pointer()

    def user_input(self, keys: frozenset[str]) -> tuple[frozenset[str], tuple[float, float]] | None:
        """Return which of some keys are down, and the pointer's place as a share of the picture.

        The keyboard is not looked at unless the game has the focus.
        """
        with self._lock:
            area = self._area(self._main)
            if not (self._may_send() and area):
                return None
            x, y = self._backend.pointer()
            place = (x - area.left) / area.width, (y - area.top) / area.height
            return self._backend.keys_down(keys), place

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        with self._lock, self._resources:
            self.hold(frozenset())
            self._main = self._popup = None

    def _is_pointed_at(self) -> bool:
        """Whether a click would land in the game, and not on its frame or on another window."""
        x, y = self._backend.pointer()
        for window in filter(None, (self._popup, self._main)):
            area = self._area(window)
            if area and 0 <= x - area.left < area.width and 0 <= y - area.top < area.height:
                return self._backend.is_under_pointer(window.handle)
        return False

    def _is_named(self) -> bool:
        return any([self._settings.title, self._settings.class_name, self._settings.process])

    def _fits(self, window: WindowInfo) -> bool:
        """Never a window that was there before we launched, nor a terminal that is not named."""
        if (window.handle, window.pid) in self._older or not super()._fits(window):
            return False
        if self._launcher is not None and self._launcher.owns(window.pid):
            return True
        if self._attached is not None and window.process != self._attached.process:
            return False
        if not self._is_named() or terminals.is_ours(window):
            return False
        return bool(self._settings.class_name) or not terminals.is_terminal(window)

    def _choose(self, fitting: list[WindowInfo]) -> WindowInfo | None:
        strangers = {each.pid or each.handle for each in fitting if not self._belongs(each)}
        if len(strangers) > 1:
            raise GameError(
                "Windows of several programs fit the profile's [window]. Close some, or set title, "
                f"class_name or process to fit just one:{_listed(fitting)}"
            )
        chosen = super()._choose(fitting)
        if chosen is not None and self._launcher is None:
            self._attached = chosen
        return chosen

    def _belongs(self, window: WindowInfo) -> bool:
        if self._main and (window.handle == self._main.handle or 0 < window.pid == self._main.pid):
            return True
        return self._launcher is not None and self._launcher.owns(window.pid)

    def _turn_to(self, window: WindowInfo) -> None:
        self._drop()

    def _may_send(self) -> bool:
        """If not, let go of everything, and remember why."""
        target = self._popup or self._main
        if target is not None and not self._stopped:
            if self._backend.is_minimised(target.handle):
                self._hindered = MINIMISED
            elif self._backend.has_focus(target.handle):
                return True
            elif self._backend.area(target.handle):
                self._hindered = UNFOCUSED
        self._drop()
        return False

    def _drop(self) -> None:
        if self._held:
            self._backend.drop(self._held)
            self._held = frozenset()
            self._keeper.note(self._held)

    def _check_stop(self) -> None:
        if self._stopped:
            raise Stopped(f"Stopped, because {self._settings.stop_key.upper()} was pressed.")

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_S):
            with self._lock:
                self._stopped |= bool(self._backend.keys_down(self.stop_keys))
                if self._held:
                    self._may_send()


def _claim_desktop() -> filelock.BaseFileLock:
    path = user_cache_path("playglass", ensure_exists=True) / f"desktop-{desktop_name()}.lock"
    claim = filelock.FileLock(path, thread_local=False)
    try:
        claim.acquire(timeout=0)
    except filelock.Timeout:
        raise GameError(
            "Another playglass is using this desktop, which has one keyboard. Stop it first."
        ) from None
    return claim


def _listed(windows: list[WindowInfo]) -> str:
    return "".join(f"\n  {each}" for each in windows) or "\n  (there are none)"
