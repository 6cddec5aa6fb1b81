"""What an operating system's back end offers, and what the `window` source makes of that."""

from collections.abc import Container, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Frame: TypeAlias = NDArray[np.uint8]
"""BGRA [H, W, 4]."""

BUTTONS = ("mouse_left", "mouse_middle", "mouse_right")
UNKNOWN_SIZE = 16, 16
"""A `game.size` that says nothing of which window is the game's, or of its shape."""


class Area(NamedTuple):
    """A client area, in the screen's physical pixels. It may lie at negative coordinates."""

    left: int
    top: int
    width: int
    height: int


class WindowInfo(NamedTuple):
    handle: int
    title: str
    class_name: str
    process: str
    pid: int
    width: int
    height: int
    is_dialog: bool = False

    def __str__(self) -> str:
        names = f"title {self.title!r}, class_name {self.class_name!r}, process {self.process!r}"
        return f"{names} ({self.width}×{self.height})"


class Backend(Protocol):
    """One desktop's windows, keyboard and pointer. A window may go at any time without an error."""

    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        """List the top-level windows that are shown or minimised."""

    def area(self, handle: int) -> Area | None:
        """Return None if the window has gone."""

    def capture(self, handle: int) -> Frame | None:
        """Return a new picture of the client area, or None if it is minimised or has gone."""

    def title(self, handle: int) -> str: ...

    def is_minimised(self, handle: int) -> bool: ...

    def fills_screen(self, handle: int) -> bool: ...

    def answers(self, handle: int) -> bool | None:
        """Whether its program has taken events since the last call; None if it cannot be asked."""

    def has_focus(self, handle: int) -> bool: ...

    def activate(self, handle: int) -> None:
        """Ask for a window to be in front and have the focus."""

    def is_under_pointer(self, handle: int) -> bool:
        """Whether a click would land in it."""

    def pointer(self) -> tuple[int, int]: ...

    def move_pointer(self, x: int, y: int, relative: bool = False) -> None: ...

    def place_pointer(self, x: int, y: int) -> None:
        """Put it somewhere, unseen by a game that reads the mouse's own motion."""

    def is_pointer_grabbed(self, handle: int) -> bool:
        """Whether a game has taken the pointer for itself. A held button also counts on X11."""

    def press(self, key: str, down: bool) -> None:
        """Press or release a key or a button."""

    def drop(self, keys: Iterable[str]) -> None:
        """Release keys after the focus has moved, without typing into the window that has it."""

    def keys_down(self, among: Iterable[str]) -> frozenset[str]:
        """Return those that are down, whoever holds them."""

    def with_us_layout(self) -> AbstractContextManager[None]:
        """Within this, keys that any program presses give US characters, if the system can."""

    def close(self) -> None: ...


class Desktop(Protocol):
    """A place where one copy of a game runs, is seen and takes input. No call waits on the game."""

    def launch(self, seed: int) -> None:
        """Start the game, ending any earlier one; or look again for one that is attached to."""

    def exit_code(self) -> int | None:
        """Return how the game exited, or None while it runs."""

    def error_output(self) -> str:
        """Return the last lines that the game wrote to standard error."""

    def windows(self) -> list[WindowInfo]:
        """List the game's windows; until one is found, all among which it is looked for."""

    def grab(self) -> Frame | None:
        """Return a new picture of the client area, or None if there is no window.

        The game is followed from its launcher's window to its own, and to any that replaces that.
        """

    def grab_any(self) -> Frame | None:
        """Return a picture of the game's largest window, even if it does not fit the profile."""

    def title(self) -> str:
        """Return the window's title."""

    def popup(self) -> str | None:
        """Return the title of a further window of the game. Keys then go to that one."""

    def settle(self) -> None:
        """Take the game's present windows for its usual ones, which are not popups."""

    def answers(self) -> bool | None:
        """Whether the game has taken events since the last call; None if it cannot be asked."""

    def hindrance(self) -> str | None:
        """Say why input cannot be sent now, or could not since the last call."""

    def hold(self, keys: frozenset[str]) -> None:
        """Press and release whatever it takes for exactly these keys and buttons to be down."""

    def point(self, x: float, y: float, relative: bool = False, in_popup: bool = False) -> None:
        """Move the pointer, in the picture's pixels or the popup's. It stays in that window.

        In a game that has grabbed it, relative moves go on without end.
        """

    def centre_pointer(self) -> None:
        """Put the pointer in the middle, without turning the view of a game that has grabbed it."""

    def pause(self, paused: bool) -> None:
        """Stop the game's processes, or let them go on."""

    def close(self) -> None:
        """End the game and free everything. Safe to call twice."""
