"""The command `discover`, and what `train` and `record` share with it."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option
from typer.core import TyperCommand

import playglass
from playglass.cli import options as opt
from playglass.cli.app import app, emit

Keys = Annotated[
    str | None, Option(metavar="A,B", help="Hint: the keys of play, as in left,right,space.")
]
Start = Annotated[
    str | None,
    Option(metavar="STEPS", help='Hint: the way into play, as in "enter, wait 2, click 320 240".'),
]
Score = Annotated[str | None, Option(metavar="X,Y,W,H", help="Hint: where the score is.")]
Recording = Annotated[
    Path | None,
    Option("--from", metavar="RECORDING", help="Take the way in and the keys from your own play."),
]
PlayMyself = Annotated[
    bool, Option("--record", help="Play for a minute yourself, and take them from that.")
]


class WithCommand(TyperCommand):
    """All that follows `--` is a game's command. `command_of` returns it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            at = args.index("--")
            args, ctx.meta["game"] = args[:at], args[at + 1 :]
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def command_of(context: Context) -> list[str] | None:
    return context.meta.get("game") or None


@app.command(cls=WithCommand)
def discover(
    context: Context,
    profile: Annotated[
        str | None,
        Argument(
            metavar="[PROFILE]", help="Fill in what this leaves out.", autocompletion=opt.PROFILES
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Default: a new file, named after the game.")
    ] = None,
    minutes: Annotated[float, Option(help="The longest that it may take.")] = 3,
    keys: Keys = None,
    start: Start = None,
    score: Score = None,
    recording: Recording = None,
    play_myself: PlayMyself = False,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Play a game, and write its profile: playglass discover -- ./my-game"""
    from playglass.cli.counting import announcing

    with announcing() as announce:
        result = playglass.discover(
            command_of(context),
            profile=profile,
            recording=recording,
            play_myself=play_myself,
            out=out,
            minutes=minutes,
            keys=keys,
            start=start,
            score=score,
            overrides=opt.overrides(sets, attach),
            announce=announce,
        )
    emit(result, as_json, "discovery")
    stopped = any(each["name"] == "stopped" for each in result["findings"])
    raise Exit(0 if result["ok"] or stopped else 1)
