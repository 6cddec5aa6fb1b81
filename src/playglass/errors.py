"""Errors that a user can mend. The command line prints them without a traceback."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class PlayglassError(Exception):
    """A mistake or a fault whose message names the cause and the fix."""


class ProfileError(PlayglassError):
    """A profile, or an override of one, cannot be used."""


class GameError(PlayglassError):
    """A game, its window or its display does not work."""


class NoNewLife(GameError):
    """An attached game cannot be brought to the start of another life."""


class Stopped(PlayglassError):
    """The user pressed the key that stops everything."""


class RunError(PlayglassError):
    """A run folder or a checkpoint cannot be written or read."""


class TrainingError(PlayglassError):
    """Learning cannot go on."""


def require_extra(name: str, wanted_by: str, *packages: str) -> None:
    """Check that an optional extra is installed. By default its package has its name."""
    if not all(map(find_spec, packages or [name])):
        raise PlayglassError(
            f'{wanted_by} needs the {name} extra: "{sys.executable}" -m pip install '
            f'"playglass[{name}]"'
        )


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the nearest valid name, or else lists them."""
    names = list(valid)
    if nearest := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "None is defined."


def check_range(name: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise PlayglassError(f"--{name} must be between {least:,} and {most:,.0f}, not {value}.")
