"""Make the keys that we press on the user's X11 desktop mean what they do on a private display.

The server keeps a layout for each keyboard. We change only that of the one that programs press
keys with, so the user's own typing is not affected.
"""

import contextlib
import re
import shutil
import subprocess
from collections.abc import Iterator


@contextlib.contextmanager
def us_layout(display: str, keyboard: int) -> Iterator[None]:
    """Without xkbcomp, which X servers bring along, a key has only its place in common."""
    if not shutil.which("xkbcomp"):
        yield
        return

    def xkbcomp(*places: str, given: bytes | None = None) -> bytes:
        command = ["xkbcomp", "-w", "0", "-i", str(keyboard), "-xkb", *places]
        return subprocess.run(command, input=given, capture_output=True, check=False).stdout

    before = xkbcomp(display, "-")
    symbols = re.compile(rb"(?s)(\nxkb_symbols .*?)(\n};)")
    xkbcomp("-", display, given=symbols.sub(rb'\1\nreplace "us"\2', before, count=1))
    try:
        yield
    finally:
        xkbcomp("-", display, given=before)
