"""A game's windows on some desktop: which they are, and the input that goes to them."""

from abc import ABC, abstractmethod

from playglass.desktop.contract import Area, Backend, Frame, WindowInfo
from playglass.desktop.cropping import Cropper
from playglass.desktop.launcher import Launcher
from playglass.profile.patterns import search
from playglass.profile.schema import Profile

_SMALLEST_PX = 16  # toolkits keep tiny helper windows


class HostedGame(ABC):
    """The part of a `Desktop` that is the same on a private display and on the user's own."""

    _main: WindowInfo | None
    _popup: WindowInfo | None
    _ignored: set[int]
    _frame_size: tuple[int, int]

    def __init__(self, profile: Profile, launcher: Launcher | None) -> None:
        self._settings, self._launcher = profile.window, launcher
        self._backend: Backend | None = None
        self._held: frozenset[str] = frozenset()
        self._cropper = Cropper(profile.window.region)
        self._forget_windows()

    def exit_code(self) -> int | None:
        return self._launcher.exit_code() if self._launcher else None

    def error_output(self) -> str:
        return self._launcher.error_output() if self._launcher else ""

    def pause(self, paused: bool) -> None:
        if self._launcher:
            self._launcher.pause(paused)

    def windows(self) -> list[WindowInfo]:
        listed = self._backend.windows() if self._backend else []
        return [each for each in listed if min(each.width, each.height) >= _SMALLEST_PX]

    def grab(self) -> Frame | None:
        if self._backend is None:
            return None
        if self._main is None:
            self._main = self._choose([each for each in self.windows() if self._fits(each)])
            if self._main is None:
                return None
            self._backend.activate(self._main.handle)
        frame = self._backend.capture(self._main.handle)
        if frame is None and not self._backend.is_minimised(self._main.handle):
            self._main = None
        return None if frame is None else self._picture(frame)

    def title(self) -> str:
        return self._backend.title(self._main.handle) if self._backend and self._main else ""

    def answers(self) -> bool | None:
        return self._backend.answers(self._main.handle) if self._backend and self._main else None

    def popup(self) -> str | None:
        if self._backend is None or self._main is None:
            return None
        before, self._popup = self._popup, None
        for each in self._backend.windows(self._ignored | {self._main.handle}):
            if min(each.width, each.height) >= _SMALLEST_PX and self._belongs(each, self._main):
                self._popup = each
            else:
                self._ignored.add(each.handle)
        if (before and before.handle) != (self._popup and self._popup.handle):
            self._turn_to(self._popup or self._main)
        return self._popup.title if self._popup else None

    def settle(self) -> None:
        while self.popup() is not None and self._popup is not None:
            self._ignored.add(self._popup.handle)

    def hold(self, keys: frozenset[str]) -> None:
        before, self._held = self._held, keys
        if self._backend is not None:
            for key in sorted(before - keys):
                self._backend.press(key, False)
            for key in sorted(keys - before, key=lambda key: (not _is_modifier(key), key)):
                self._backend.press(key, True)

    def point(self, x: float, y: float, relative: bool = False, in_popup: bool = False) -> None:
        target = self._popup if in_popup else self._main
        if self._backend is None or not (area := self._area(target)):
            return
        if target is self._main:
            x, y = x * area.width / self._frame_size[0], y * area.height / self._frame_size[1]
        from_x, from_y = self._backend.pointer() if relative else area[:2]
        to_x = min(max(from_x + round(x), area.left), area.left + area.width - 1)
        to_y = min(max(from_y + round(y), area.top), area.top + area.height - 1)
        if relative:
            self._backend.move_pointer(to_x - from_x, to_y - from_y, relative=True)
        else:
            self._backend.move_pointer(to_x, to_y)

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

    def _forget_windows(self) -> None:
        self._main = self._popup = None
        self._ignored = set()
        self._frame_size = 1, 1

    def _fits(self, window: WindowInfo) -> bool:
        return all(
            (pattern := getattr(self._settings, key)) is None
            or search(pattern, getattr(window, key))
            for key in ("title", "class_name", "process")
        )

    def _choose(self, fitting: list[WindowInfo]) -> WindowInfo | None:
        return max(fitting, key=lambda each: each.width * each.height, default=None)

    @abstractmethod
    def _belongs(self, window: WindowInfo, main: WindowInfo) -> bool:
        """Whether another window is the game's."""

    @abstractmethod
    def _turn_to(self, window: WindowInfo) -> None:
        """Input is now meant for this window of the game."""


def _is_modifier(key: str) -> bool:
    return key.removeprefix("right_") in ("shift", "ctrl", "alt")
