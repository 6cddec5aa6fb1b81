"""What all commands share. Each imports its workflow when it runs, so that --help is quick."""

import json
from typing import Annotated, Any

from typer import Exit, Option, Typer

import playglass

app = Typer(
    help="Train agents on ordinary games by looking at the window and pressing keys.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"playglass {playglass.__version__}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def emit(result: dict[str, Any], as_json: bool, printer: str) -> None:
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        from playglass.cli import printing

        getattr(printing, printer)(result)
