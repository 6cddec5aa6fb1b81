"""Dated copies of a game's folder, for systems that cannot give a scratch view of it."""

import contextlib
import hashlib
import itertools
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import filelock
from platformdirs import user_data_path

from playglass.runs.folder import RUN

MOST_BYTES, MOST_FILE_BYTES, MOST_FILES = 500e6, 100e6, 20_000
_NOT_SAVES = {".git", "__pycache__", "node_modules"}
_MARKS_OF_NO_SAVES = {RUN, "pyvenv.cfg"}


class Backup(NamedTuple):
    path: Path
    is_whole: bool


def back_up(folder: Path) -> Backup | None:
    """Copy a folder, unless it is empty or as it was at the last backup. None is ever replaced,
    and a file that has not changed is shared with the last."""
    files, is_whole = _chosen(folder)
    if not files:
        return None
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]
    shelf = _root() / f"{folder.name}-{digest}"
    shelf.mkdir(0o700, parents=True, exist_ok=True)  # the original may be private
    with filelock.FileLock(shelf / ".lock"):
        last = max(shelf.glob("[0-9]*"), default=None)
        same = {name: last / name for name in files if last and _same(folder / name, last / name)}
        if last and len(same) == len(files):
            return Backup(last, is_whole)
        shutil.rmtree(draft := shelf / ".partial", ignore_errors=True)
        for name in files:
            _copy(folder / name, draft / name, same.get(name))
        return Backup(draft.rename(shelf / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"), is_whole)


def _root() -> Path:
    return user_data_path("playglass", appauthor=False) / "backups"


def _chosen(folder: Path) -> tuple[list[Path], bool]:
    """Return the files to copy, and whether they are all. Saves are small and recent."""
    found = dict(itertools.islice(_files(folder), MOST_FILES))
    small = [path for path, facts in found.items() if facts.st_size <= MOST_FILE_BYTES]
    small.sort(key=lambda path: -found[path].st_mtime)
    totals = itertools.accumulate(found[path].st_size for path in small)
    chosen = small[: sum(total <= MOST_BYTES for total in totals)]
    return [each.relative_to(folder) for each in chosen], len(chosen) == len(found) < MOST_FILES


def _files(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Go through the nearest first. What lies below the user's home is not one game's."""
    is_shared = Path.home().is_relative_to(folder) or folder == Path(tempfile.gettempdir())
    waiting, root = deque([folder]), _root()
    while waiting:
        place, entries = waiting.popleft(), []
        with contextlib.suppress(OSError):
            entries = list(os.scandir(place))
        if place != folder and _MARKS_OF_NO_SAVES & {each.name for each in entries}:
            continue
        for entry in entries:
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                waiting += [] if is_shared or entry.name in _NOT_SAVES or path == root else [path]
            elif entry.is_file() and os.access(path, os.R_OK):
                with contextlib.suppress(FileNotFoundError):
                    yield path, entry.stat()


def _same(one: Path, other: Path) -> bool:
    with contextlib.suppress(OSError):
        return len({(each.st_size, each.st_mtime_ns) for each in (one.stat(), other.stat())}) == 1
    return False


def _copy(original: Path, copy: Path, twin: Path | None) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    if twin is not None:
        with contextlib.suppress(OSError):  # some file systems have no links
            copy.hardlink_to(twin)
            return
    with contextlib.suppress(FileNotFoundError, PermissionError):  # gone, or held by its program
        shutil.copy2(original, copy)
