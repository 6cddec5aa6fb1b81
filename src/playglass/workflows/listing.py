"""List the bundled profiles."""

from typing import Any

from playglass.profile.catalogue import FOLDER, bundled_names, pretrained_file
from playglass.profile.loader import load_profile
from playglass.runs.checkpoint import load_checkpoint
from playglass.sources.registry import SOURCES


def list_profiles() -> list[dict[str, Any]]:
    """Return each bundled profile's name, description, sources, path and pretrained policy."""
    return [
        {
            "name": profile.name,
            "description": profile.description,
            "sources": [name for name, kind in SOURCES.items() if not kind.refusal(profile)],
            "path": str(FOLDER / f"{profile.name}.toml"),
            "pretrained": profile.pretrained and _provenance(profile.pretrained),
        }
        for profile in map(load_profile, bundled_names())
    ]


def _provenance(name: str) -> dict[str, str]:
    path = pretrained_file(name)
    return {"path": str(path), "command": load_checkpoint(path).facts["command"]}
