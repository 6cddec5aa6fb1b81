"""List the bundled profiles."""

from typing import Any

from playglass.profile.catalogue import FOLDER, bundled_names
from playglass.profile.fields import SOURCES
from playglass.profile.loader import load_profile


def list_profiles() -> list[dict[str, Any]]:
    """Return each bundled profile's name, description, sources (the default first) and path."""
    return [
        {
            "name": profile.name,
            "description": profile.description,
            "sources": list(SOURCES) if profile.game.simulator else ["window"],
            "path": str(FOLDER / f"{profile.name}.toml"),
        }
        for profile in map(load_profile, bundled_names())
    ]
