"""A game's windows on some desktop: which they are, and the input that goes to them."""

import contextlib
import time
from abc import ABC, abstractmethod

import psutil

from playglass.desktop.choosing import Chooser, older_than
from playglass.desktop.contract import BUTTONS, UNKNOWN_SIZE, Area, Backend, Frame, WindowInfo
from playglass.desktop.cropping import Cropper
from playglass.desktop.launcher import Launcher
from playglass.desktop.process import find_process, has_ended
from playglass.profile.patterns import search
from playglass.profile.schema import Profile

_SMALLEST_PX = 16  # toolkits keep tiny helper windows
_HANDOVER_S = 2.0  # a launcher that exits may have asked some other program to start the game


class HostedGame(ABC):
    """The part of a `Desktop` that is the same on a private display and on the user's own."""

    def __init__(self, profile: Profile, launcher: Launcher | None) -> None:
        self._settings, self._launcher = profile.window, launcher
        self._backend: Backend | None = None
        self._held: frozenset[str] = frozenset()
        size = UNKNOWN_SIZE if profile.game.url else profile.game.size  # a page says where it is
        self._cropper, self._chooser = Cropper(profile.window.region, size), Chooser(profile)
        self._forget_windows()

    def _forget_windows(self) -> None:
        self._main: WindowInfo | None = None
        self._popup: WindowInfo | None = None
        self._program: psutil.Process | None = None
        """That of the main window, or of the last one."""
        self._elders: set[int] | None = None
        """The launch's processes when play began, or None until then."""
        self._ignored: set[int] = set()
        """Windows that are no popups: those of other programs, and those that were set aside."""
        self._bystanders: set[tuple[int, ...]] = set()
        self._frame_size = self._window_size = 1, 1
        self._has_shown, self._grabbed, self._exited_s = False, False, 0.0

    def exit_code(self) -> int | None:
        code = self._launcher.exit_code() if self._launcher else None
        if code is None:
            return 0 if self._has_quit() else None
        if code == 0 and self._program is not None and not has_ended(self._program):
            return None
        if code == 0 and not self._has_shown:
            self._exited_s = self._exited_s or time.perf_counter()
            return None if time.perf_counter() < self._exited_s + _HANDOVER_S else 0
        return code

    def error_output(self) -> str:
        return self._launcher.error_output() if self._launcher else ""

    def pause(self, paused: bool) -> None:
        if self._launcher:
            self._launcher.pause(paused)

    def windows(self) -> list[WindowInfo]:
        return [each for each in self._listed() if not self._main or self._belongs(each)]

    def grab(self) -> Frame | None:
        if self._backend is None or (main := self._follow()) is None:
            return None
        if (frame := self._backend.capture(main.handle)) is None:
            self._main = main if self._backend.is_minimised(main.handle) else None
            return None
        if frame.shape[1::-1] != self._window_size:
            self._window_size = size = frame.shape[1], frame.shape[0]
            self._main = main._replace(width=size[0], height=size[1])
            self._cropper.refit(size, self._backend.fills_screen(main.handle))
        return self._picture(frame)

    def grab_any(self) -> Frame | None:
        window = self._chooser.best([each for each in self._listed() if self._belongs(each)])
        return self._backend.capture(window.handle) if self._backend and window else None

    def title(self) -> str:
        return self._backend.title(self._main.handle) if self._backend and self._main else ""

    def answers(self) -> bool | None:
        return self._backend.answers(self._main.handle) if self._backend and self._main else None

    def popup(self) -> str | None:
        if self._main is None:
            return None
        before, self._popup = self._popup, next(reversed(self._further_windows()), None)
        if (before and before.handle) != (self._popup and self._popup.handle):
            self._turn_to(self._popup or self._main)
        return self._popup.title if self._popup else None

    def settle(self) -> None:
        if self._elders is None:
            self._note_elders()
        further = self._further_windows()
        if (main := self._follow()) is not None:
            self._set_aside([each for each in further if each.handle != main.handle])
        self.popup()

    def hold(self, keys: frozenset[str]) -> None:
        if not keys.isdisjoint(BUTTONS):
            self._look_for_grab()
        before, self._held = self._held, keys
        if self._backend is not None:
            for key in sorted(before - keys):
                self._backend.press(key, False)
            for key in sorted(keys - before, key=lambda key: (not _is_modifier(key), key)):
                self._backend.press(key, True)

    def point(self, x: float, y: float, relative: bool = False, in_popup: bool = False) -> None:
        if self._backend is None or not (
            area := self._area(self._popup if in_popup else self._main)
        ):
            return
        if not in_popup:
            x, y = x * area.width / self._frame_size[0], y * area.height / self._frame_size[1]
        self._look_for_grab()
        if relative and self._grabbed:
            self._backend.move_pointer(round(x), round(y), relative=True)
        elif relative or self._grabbed:  # such a game takes any move for a distance
            from_x, from_y = self._backend.pointer()
            start_x, start_y = (from_x, from_y) if relative else area[:2]
            to_x, to_y = _inside(area, start_x + x, start_y + y)
            self._backend.move_pointer(to_x - from_x, to_y - from_y, relative=True)
        else:
            self._backend.move_pointer(*_inside(area, area.left + x, area.top + y))

    def centre_pointer(self) -> None:
        if self._backend is not None and (area := self._area(self._main)):
            self._backend.place_pointer(area.left + area.width // 2, area.top + area.height // 2)

    def _look_for_grab(self) -> None:
        """While a button is down there is no telling, so the last answer stands."""
        if self._backend and self._main and self._held.isdisjoint(BUTTONS):
            self._grabbed = not self._popup and self._backend.is_pointer_grabbed(self._main.handle)

    def _picture(self, frame: Frame) -> Frame | None:
        whole = Area(0, 0, frame.shape[1], frame.shape[0])
        shown = self._launcher.shown_in(whole) if self._launcher else whole
        picture = self._cropper.crop(frame, shown) if shown else None
        if picture is not None:
            self._frame_size = picture.shape[1], picture.shape[0]
        return picture

    def _area(self, window: WindowInfo | None) -> Area | None:
        """Return where a popup is, or the main window's picture."""
        area = self._backend.area(window.handle) if self._backend and window else None
        return self._cropper.within(area) if area and window is self._main else area

    def _listed(self, ignoring: set[int] | None = None) -> list[WindowInfo]:
        listed = self._backend.windows(ignoring or ()) if self._backend else []
        return [each for each in listed if min(each.width, each.height) >= _SMALLEST_PX]

    def _further_windows(self) -> list[WindowInfo]:
        listed = self._listed(self._ignored | {self._main.handle}) if self._main else []
        self._ignored.update(each.handle for each in listed if not self._belongs(each))
        return [each for each in listed if each.handle not in self._ignored]

    def _follow(self) -> WindowInfo | None:
        """Find the main window, or one that has a better claim to be it."""
        main, in_play = self._main, self._elders is not None
        if main is None:
            # Once in play, a launcher that stayed open must not pass for a game that has gone.
            listed = [w for w in self._listed() if not (in_play and _marks(w) in self._bystanders)]
            found = self._choose([each for each in listed if self._fits(each)])
        else:
            listed = [main, *self._further_windows()]
            rivals = [w for w in listed[1:] if self._chooser.may_replace(w, main, in_play)]
            found = self._chooser.best([main, *filter(self._fits, rivals)]) if rivals else main
            if found is main and (launchers := older_than(main, rivals)):  # it opened late
                self._set_aside(launchers)
                self._bring_forward(main)
        if found is not None and found is not main:
            self._adopt(found, listed)
        return found

    def _adopt(self, window: WindowInfo, others: list[WindowInfo]) -> None:
        former, self._main, self._popup = self._main, window, None
        self._program, self._has_shown = find_process(window.pid), True
        self._window_size = 1, 1
        self._set_aside([*older_than(window, others), *filter(None, [former])])
        self._ignored.discard(window.handle)
        if self._elders is not None:
            self._note_elders()
        self._bring_forward(window)

    def _bring_forward(self, window: WindowInfo) -> None:
        assert self._backend is not None
        self._turn_to(window)
        self._backend.activate(window.handle)

    def _set_aside(self, windows: list[WindowInfo]) -> None:
        self._ignored.update(each.handle for each in windows)
        self._bystanders.update(map(_marks, windows))

    def _note_elders(self) -> None:
        self._elders = set(self._launcher.members() if self._launcher else ())

    def _has_quit(self) -> bool:
        """Whether the window's program has ended, and has not left another to go on for it. Its
        launcher may live on, and may even start it again."""
        if self._program is None or not has_ended(self._program):
            return False
        if self._launcher is None or self._elders is None:
            return self._launcher is None
        members = set(self._launcher.members())
        for newcomer in filter(None, map(find_process, members - self._elders)):
            with contextlib.suppress(psutil.Error):
                if newcomer.ppid() not in members:
                    return False
        return True

    def _fits(self, window: WindowInfo) -> bool:
        return all(
            (pattern := getattr(self._settings, key)) is None
            or search(pattern, getattr(window, key))
            for key in ("title", "class_name", "process")
        )

    def _choose(self, fitting: list[WindowInfo]) -> WindowInfo | None:
        return self._chooser.best(fitting)

    @abstractmethod
    def _belongs(self, window: WindowInfo) -> bool:
        """Whether a window is the game's, or its launcher's."""

    @abstractmethod
    def _turn_to(self, window: WindowInfo) -> None:
        """Input is now meant for this window of the game."""


def _marks(window: WindowInfo) -> tuple[int, ...]:
    """Return what a window is known by, since its handle alone may be used again."""
    return window.handle, window.pid, window.width, window.height


def _inside(area: Area, x: float, y: float) -> tuple[int, int]:
    return (
        min(max(round(x), area.left), area.left + area.width - 1),
        min(max(round(y), area.top), area.top + area.height - 1),
    )


def _is_modifier(key: str) -> bool:
    return key.removeprefix("right_") in ("shift", "ctrl", "alt")
