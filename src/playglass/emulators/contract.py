"""What every emulated game offers. Of its state, only the picture ever reaches an agent."""

from collections.abc import Sequence
from typing import Any, Protocol

from playglass.compiled import Array

MOST_STEPS = 27_000
"""An episode's limit in the Atari 100k protocol, and for an environment that has none."""

JOYSTICK = {"UP": "up", "DOWN": "down", "LEFT": "left", "RIGHT": "right", "FIRE": "space"}
_MOVES = {"up": [0, -1], "down": [0, 1], "left": [-1, 0], "right": [1, 0]}


class Emulator(Protocol):
    frame: Array
    """BGRA [H, W, 4]. Each reset and step puts a new array here."""

    def profile(self) -> dict[str, Any]:
        """Return the tables of a profile that plays it."""

    def action(self, keys: frozenset[str]) -> int:
        """Return the game's own action for the keys that are held."""

    def reset(self, seed: int) -> None:
        """Begin an episode, which depends on nothing but the seed and the actions."""

    def step(self, action: int) -> tuple[float, int]:
        """Return the game's own reward, and an outcome of `scene`."""

    def close(self) -> None: ...


def joystick_keys(meaning: str) -> frozenset[str]:
    """Return the keys for an Atari action's name, such as UPLEFTFIRE."""
    return frozenset(key for word, key in JOYSTICK.items() if word in meaning)


def joystick_tables(meanings: Sequence[str]) -> dict[str, Any]:
    actions = {each.lower(): sorted(joystick_keys(each)) for each in meanings}
    return {"actions": {"joystick": actions}, "controls": {"moves": dict(_MOVES)}}
