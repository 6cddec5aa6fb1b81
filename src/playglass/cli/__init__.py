"""The command line: parse, call one workflow, print."""

import io
import sys

from playglass.errors import PlayglassError


def main() -> None:
    from playglass.cli import commands, preparing  # noqa: F401 - they add themselves to the app
    from playglass.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="replace"
        )  # a name that it cannot encode is no reason to fail
    try:
        app(prog_name="playglass")
    except PlayglassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
