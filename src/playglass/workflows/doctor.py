"""Try everything in a profile once, on the real game, and say what is wrong."""

from collections.abc import Callable
from typing import Any

from playglass.checkup.loading import load_profile
from playglass.checkup.verdicts import Check
from playglass.checkup.visit import Visit
from playglass.envs.calibration import check_clock_control
from playglass.errors import check_range
from playglass.profile.loader import Overrides, ProfileLike
from playglass.sources.registry import Pixels, Windows


def doctor(
    profile: ProfileLike,
    *,
    seconds: float = 60,
    speed: float = 1,
    overrides: Overrides = (),
    on_check: Callable[[Check], None] | None = None,
) -> dict[str, Any]:
    """Play at random until a life ends, or for `seconds`. Returns what `doctor --json` prints."""
    check_range("seconds", seconds, 1, 3600)
    game = load_profile(profile, overrides)
    check_clock_control(game, Pixels if game.game.environment else Windows, speed)
    checks = []
    for check in Visit(game.without_merged_lives(), seconds, speed).checks():
        checks.append(check._asdict())
        if on_check is not None:
            on_check(check)
    return {"profile": game.name, "ok": all(each["ok"] for each in checks), "checks": checks}
