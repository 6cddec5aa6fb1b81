"""Games that give frames and take buttons in lockstep: Atari, and Gymnasium's environments."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playglass.emulators.contract import Emulator

PREFIXES = ("atari", "gym")
"""Each names a module here, whose `Game` is an Emulator."""


def names_emulator(name: object) -> bool:
    return isinstance(name, str) and ":" in name and name.partition(":")[0].lower() in PREFIXES


def open_emulator(name: str, step_s: float | None = None, sticky: float = 0) -> "Emulator":
    """Open `atari:ROM` or `gym:ID`. Without step_s, a step is the one that is usual there."""
    prefix, _, game = name.partition(":")
    module = importlib.import_module(f"{__name__}.{prefix.lower()}")
    return module.Game(game.strip(), step_s, sticky)
