"""Load a profile, and refuse one whose pictures, features or mirrors cannot be used."""

from collections.abc import Callable, Mapping
from typing import Any

from playglass.pilot.mirrors import mirrors
from playglass.pilot.pilot import Pilot
from playglass.profile import loader
from playglass.profile.schema import Profile
from playglass.vision.reader import Vision


def load_profile(
    profile: loader.ProfileLike,
    overrides: loader.Overrides = (),
    *,
    hooks: Mapping[str, Callable[..., Any]] | None = None,
) -> Profile:
    """Load a bundled name or a TOML file, with every check that needs no running game."""
    loaded = loader.load_profile(profile, overrides, hooks=hooks)
    Vision(loaded)  # reads its samples and sprites
    tables = Pilot(loaded, 1).tables
    if not loaded.found_block:
        mirrors(loaded, tables)
    return loaded
