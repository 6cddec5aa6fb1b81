"""Arguments and options that several commands share."""

import glob
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playglass.profile.catalogue import bundled_names

POLICY_HELP = "A run folder, a checkpoint, pretrained, random, idle or untrained."
PROFILE_HELP = "A bundled name (see `playglass list`), a TOML file, atari:ROM or gym:ID."


def _completing(names: Iterable[str], *suffixes: str) -> Callable[[str], list[str]]:
    """Offer names, and if there are suffixes, such files and any folder."""

    def complete(incomplete: str) -> list[str]:
        paths = glob.glob(f"{glob.escape(incomplete)}*") if suffixes else []  # noqa: PTH207
        fitting = [each for each in paths if each.endswith(suffixes) or Path(each).is_dir()]
        return [each for each in (*names, *sorted(fitting)) if each.startswith(incomplete)]

    return complete


PROFILES = _completing(bundled_names(), ".toml")
POLICIES = _completing(("pretrained", "random", "idle", "untrained"), ".safetensors")
ALGORITHMS = _completing(("ppo", "dqn", "qnet", "qtable"))

PROFILE = Argument(metavar="PROFILE", help=PROFILE_HELP, autocompletion=PROFILES)
Profile = Annotated[str, PROFILE]
Policy = Annotated[str, Argument(metavar="POLICY", help=POLICY_HELP, autocompletion=POLICIES)]
Source = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="sim, pixels or window. Default: the fastest.",
        autocompletion=_completing(("sim", "pixels", "window")),
    ),
]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a key of the profile. Repeatable."),
]
Seed = Annotated[int, Option(help="Seed for the games and the policy.")]
Instances = Annotated[int | None, Option(help="How many copies of the game run side by side.")]
Stochastic = Annotated[
    bool, Option("--stochastic", help="Draw actions, instead of taking the likeliest.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Versus = Annotated[
    str, Option("--vs", metavar="POLICY", help="In a two-player game, who plays the other seat.")
]
Speed = Annotated[
    float | None, Option(metavar="X", help="Run real games this much faster, on private displays.")
]
Attach = Annotated[
    str | None,
    Option(metavar="TITLE", help="Use the open window on your desktop with this in its title."),
]


def overrides(sets: list[str] | None, attach: str | None) -> list[str]:
    if attach is None:
        return sets or []
    title = json.dumps(re.escape(attach), ensure_ascii=False)
    return ["window.attach=true", f"window.title={title}", *(sets or ())]
