"""A progress bar on standard error for work that can be counted."""

import contextlib
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from playglass.cli.terminal import console


@contextlib.contextmanager
def counting(what: str) -> Iterator[Callable[[int, int], None]]:
    out = console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), what, TimeElapsedColumn()
    with Progress(
        *columns, console=out, transient=True, refresh_per_second=2, disable=not out.is_terminal
    ) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextlib.contextmanager
def announcing() -> Iterator[Callable[[str], None]]:
    """Print each stage of some work, above a clock that runs."""
    out = console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=out, transient=True, refresh_per_second=2, disable=not out.is_terminal
    ) as bar:
        bar.add_task("", total=None)
        yield lambda what: out.print(f"{what}...")
