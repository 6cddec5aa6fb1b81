"""What an operating system's back end offers to the `window` source."""

from typing import Protocol

from playglass.compiled import Array


class Desktop(Protocol):
    """A place where one copy of a game runs, is seen and takes input. No call waits on the game."""

    def launch(self, seed: int) -> None:
        """Start the game, ending any earlier one."""

    def exit_code(self) -> int | None:
        """Return how the game exited, or None while it runs."""

    def error_output(self) -> str:
        """Return the last lines that the game wrote to standard error."""

    def grab(self) -> Array | None:
        """Return a new BGRA [H, W, 4] of the client area, or None if there is no window."""

    def title(self) -> str:
        """Return the window's title."""

    def hold(self, keys: frozenset[str]) -> None:
        """Press and release whatever it takes for exactly these keys and buttons to be down."""

    def point(self, x: int, y: int) -> None:
        """Move the pointer, in the client area's pixels."""

    def close(self) -> None:
        """End the game and free everything. Safe to call twice."""
