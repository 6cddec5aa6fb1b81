"""The bundled games. Each is a package with `rules`, `simulation` and a windowed `app`."""

import importlib
import pkgutil
from types import ModuleType

from playglass.errors import PlayglassError, suggest


def game_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]


def game_module(game: str, part: str) -> ModuleType:
    """Import one part of a bundled game."""
    if game not in game_names():
        raise PlayglassError(f"{game!r} is not a bundled game. {suggest(game, game_names())}")
    return importlib.import_module(f"{__name__}.{game}.{part}")
