"""The commands that get a game ready for training."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import playglass
from playglass.cli import options as opt
from playglass.cli.app import app, emit


@app.command()
def see(
    profile: opt.Profile,
    image: Annotated[Path | None, Option(help="A screenshot. Default: start the game.")] = None,
    overlay: Annotated[Path | None, Option(help="Draw what was found into this file.")] = None,
    save: Annotated[Path | None, Option(help="Save the plain frame as a PNG file.")] = None,
    frames: Annotated[
        tuple[int, Path] | None,
        Option(metavar="N DIR", help="Save N distinct frames of random play into this folder."),
    ] = None,
    title: Annotated[str, Option(help="The window title that goes with --image.")] = "",
    source: opt.Source = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Print what vision finds in one frame."""
    result = playglass.see(
        profile,
        image=image,
        overlay=overlay,
        save=save,
        frames=frames,
        title=title,
        source=source,
        overrides=opt.overrides(sets, attach),
    )
    emit(result, as_json, "sight")


@app.command()
def doctor(
    profile: opt.Profile,
    seconds: Annotated[float, Option(help="The longest wait for a life to end.")] = 60,
    speed: opt.Speed = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Try everything in a profile once on the real game, and say how to mend what fails."""
    from playglass.cli import printing

    result = playglass.doctor(
        profile,
        seconds=seconds,
        speed=1 if speed is None else speed,
        overrides=opt.overrides(sets, attach),
        on_check=None if as_json else printing.check,
    )
    emit(result, as_json, "diagnosis")
    raise Exit(0 if result["ok"] else 1)


@app.command()
def record(
    profile: opt.Profile,
    out: Annotated[Path | None, Option(help="Default: a new file in recordings/.")] = None,
    minutes: Annotated[float | None, Option(help="Stop after this much play.")] = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Record your own play, for `train --demos`."""
    from playglass.cli import printing

    overrides = opt.overrides(sets, attach)
    result = playglass.record(
        profile, out=out, minutes=minutes, overrides=overrides, on_start=printing.recording_began
    )
    emit(result, as_json, "recording")


@app.command()
def studio(
    profile: Annotated[
        str,
        Argument(metavar="PROFILE", help="A TOML file, new or old, or a bundled name to extend."),
    ] = "my-game.toml",
    port: Annotated[int, Option(help="Default: any free one.", show_default=False)] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Make a profile by pointing at the game, in a local web page."""

    def announce(address: str) -> None:
        print(
            f"The studio is at {address}\nKeep that address to yourself. Ctrl-C stops.", flush=True
        )

    playglass.open_studio(profile, port=port, browser=browser, on_start=announce)
