"""Where the command line writes. Users' text is never read as markup."""

from rich.console import Console


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 200  # a log file has no edge to wrap at
    return made
