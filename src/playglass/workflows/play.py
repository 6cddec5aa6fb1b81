"""Let a person play a bundled game."""

import secrets

from playglass.desktop.screen import require_screen
from playglass.games import game_module


def play(game: str, seed: int | None = None) -> None:
    """Open a bundled game's window, and return when it is closed."""
    app = game_module(game, "app")
    require_screen("Play on a machine with a desktop.")
    app.play(secrets.randbits(31) if seed is None else seed % 2**63)
