"""Arguments and options that several commands share."""

import json
import re
from typing import Annotated

from typer import Argument, Option

POLICY_HELP = "A run folder, a checkpoint, random, idle or untrained."
PROFILE_HELP = "A bundled name (see `playglass list`) or a TOML file."

Profile = Annotated[str, Argument(metavar="PROFILE", help=PROFILE_HELP)]
Policy = Annotated[str, Argument(metavar="POLICY", help=POLICY_HELP)]
Source = Annotated[
    str | None, Option(metavar="NAME", help="sim, pixels or window. Default: the fastest.")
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
