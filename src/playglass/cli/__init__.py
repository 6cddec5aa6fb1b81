"""The command line: parse, call one workflow, print."""

import sys

from playglass.errors import PlayglassError


def main() -> None:
    from playglass.cli.commands import app

    try:
        app(prog_name="playglass")
    except PlayglassError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
