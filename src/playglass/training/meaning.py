"""What the stored steps and weights of a run mean, so that a resume can tell if that has
changed."""

import json
import re
from pathlib import Path
from typing import Any

from playglass.errors import ProfileError
from playglass.profile.files import relocate
from playglass.profile.loader import with_pilot
from playglass.profile.schema import Profile

_SECTIONS = {"objects", "background", "camera", "terrain", "terrain_cell_px", "readings", "reward"}
_SECTIONS |= {"metrics", "main_metric", "symmetries", "mirror_axis"}
_MAY_GROW = {"colours", "endings"}  # as when a screen that only good play reaches is added


def meaning_of(profile: Profile) -> dict[str, Any]:
    table = profile.model_dump(mode="json", include=_SECTIONS | _MAY_GROW, exclude_defaults=True)
    relocate(table, lambda path: re.sub("^([0-9]+-)+", "", Path(path).name))
    game = profile.game.model_dump(mode="json", include={"size", "simulator", "environment"})
    return table | {"game": game}


def changed_sections(profile: Profile, stored: dict[str, Any]) -> list[str]:
    """Compare a profile with the header of a run's checkpoint."""
    try:
        theirs = with_pilot(profile, stored["pilot"], "the run").pilot_settings()
    except ProfileError:
        theirs = stored["pilot"]
    ours = profile.pilot_settings()
    if before := stored.get("meaning"):
        now = meaning_of(profile)
        for name in _MAY_GROW:
            now[name] = {key: now.get(name, {}).get(key) for key in before.get(name, ())} or None
        theirs, ours = theirs | before, ours | now
    # As text, since order matters.
    return [k for k in ours | theirs if json.dumps(ours.get(k)) != json.dumps(theirs.get(k))]
