"""The command line: parse, call one workflow, print."""

import errno
import io
import sys

from playglass.errors import PlayglassError


def main() -> None:
    from playglass.cli import commands, preparing  # noqa: F401 - they add themselves to the app
    from playglass.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot encode is no fault
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="playglass")
    except PlayglassError as error:
        _fail(str(error))
    except MemoryError:
        _fail("There is not enough memory. Use fewer copies, or smaller sizes in the profile.")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EROFS):
            raise
        _fail(f"{error.filename or 'A file'} cannot be written: {error.strerror}. Make room.")


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
