"""Find what a user has changed in a profile, so that a run can be chosen that feels it."""

from functools import cache
from typing import Any

from playglass.profile.catalogue import bundled_names
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile

_SIMULATED = {"objects": {"region", "max_count"}, "terrain": {"grow_px"}}
"""The keys of these sections that hold without vision too."""


def only_vision_feels(path: tuple[str, ...]) -> bool:
    if path[0] in _SIMULATED:
        return len(path) > 2 and path[2] not in _SIMULATED[path[0]]
    in_picture = path[0] in ("readings", "screens") and {"bar", "digits", "picture"} & {*path[2:3]}
    return path[0] in ("colours", "background") or bool(in_picture and len(path) > 3)


def changes_vision(profile: Profile) -> bool:
    """Whether a bundled game is seen in a way in which none of its own profiles sees it."""
    theirs = [_sights(each) for each in _bundled() if each.game.simulator == profile.game.simulator]
    return any(
        value not in known
        for key, value in _sights(profile).items()
        if (known := [each[key] for each in theirs if key in each])
    )


def is_tuned(profile: Profile, section: str) -> bool:
    """Whether a section is neither the default, nor that of a bundled profile."""
    own = getattr(profile, section)
    if own == Profile.model_fields[section].default:
        return False
    return all(own != getattr(each, section) for each in _bundled())


def _sights(profile: Profile) -> dict[tuple[str, str], Any]:
    sights: dict[tuple[str, str], Any] = {("colours", n): c for n, c in profile.colours.items()}
    for section, simulated in _SIMULATED.items():
        for name, entry in getattr(profile, section).items():
            sights[section, name] = entry.model_dump(exclude=simulated)
    for name, reading in profile.readings.items():
        if reading.bar or reading.digits:
            sights["readings", name] = reading.bar, reading.digits
    for name, screen in profile.screens.items():
        sights["screens", name] = screen.picture
    return sights | {("background", ""): profile.background}


@cache
def _bundled() -> list[Profile]:
    return [load_profile(name) for name in bundled_names()]
