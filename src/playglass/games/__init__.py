"""The bundled games. Each is a package whose `simulation.Simulation` is a `contract.Game`."""

import importlib
import pkgutil

from playglass.errors import PlayglassError, suggest
from playglass.games.contract import Game


def game_names() -> list[str]:
    return [each.name.replace("_", "-") for each in pkgutil.iter_modules(__path__) if each.ispkg]


def new_game(name: str, copies: int = 1, seats: int = 1) -> Game:
    if name not in game_names():
        raise PlayglassError(f"{name!r} is not a bundled game. {suggest(name, game_names())}")
    kind = importlib.import_module(f"{__name__}.{name.replace('-', '_')}.simulation").Simulation
    if seats > kind.max_seats:
        raise PlayglassError(f"{name} is a game for one player, so it takes no opponent.")
    return kind(copies, seats)
