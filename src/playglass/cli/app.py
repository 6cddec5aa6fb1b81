"""What all commands share. Each imports its workflow when it runs, so that --help is quick."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option, Typer

import playglass


class _App(Typer):
    def command(self, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
        """Register a command whose paths may be written with either kind of slash."""
        register = super().command(*arguments, **options)

        def decorate(function: Callable[..., Any]) -> Any:
            @functools.wraps(function)
            def run(**given: Any) -> Any:
                return function(**{name: _localised(value) for name, value in given.items()})

            register(run)
            return function

        return decorate


def _localised(value: Any) -> Any:
    from playglass.profile.files import local_path

    if isinstance(value, list):
        return list(map(_localised, value))
    return local_path(value) if isinstance(value, Path) else value


app = _App(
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
