"""Tell a terminal from a game. Its title can hold any text, and keys pressed in it run commands."""

import contextlib
import os
import re

import psutil

from playglass.desktop.contract import WindowInfo

_CLASSES = {"CASCADIA_HOSTING_WINDOW_CLASS", "ConsoleWindowClass", "VirtualConsoleClass"}
_CLASSES |= {"mintty", "PuTTY"}
_SHELLS = re.compile(r"(a|ba|da|k|mk|c|tc|z|fi|pw|xon|elvi|s|mo)?sh|nu|tmux.*|screen|zellij")
_OUR_COMMAND = re.compile(r"""--attach\b|\b(playglass(\.exe)?|run\.py)["']? +[a-z]+ """)


def is_ours(window: WindowInfo) -> bool:
    """Whether playglass was started from it. Windows does not make it our ancestor."""
    we = psutil.Process()
    return (
        window.pid in {we.pid, *(each.pid for each in we.parents())}
        or str(window.handle) == os.environ.get("WINDOWID")
        or _OUR_COMMAND.search(window.title) is not None
    )


def is_terminal(window: WindowInfo) -> bool:
    """On Linux, one that runs only a game, as `xterm -e GAME` does, has no shell to type into."""
    if window.class_name in _CLASSES:
        return True
    with contextlib.suppress(psutil.Error):
        if window.pid and psutil.POSIX:
            program = psutil.Process(window.pid)
            return any(
                _SHELLS.fullmatch(each.name()) and each.terminal() not in (None, program.terminal())
                for each in program.children(recursive=True)
            )
    return False
