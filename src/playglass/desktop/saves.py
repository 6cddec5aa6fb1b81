"""Keep the saves that lie beside a game safe: by a scratch view of its folders, or a backup."""

import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from playglass.desktop import overlay
from playglass.desktop.backup import back_up
from playglass.errors import GameError

_SYSTEM = ("/usr", "/bin", "/sbin", "/snap", "/dev", "/proc", "/sys", "/etc", "/nix/store")
_DISPLAYS = Path("/tmp/.X11-unix")


def game_folders(command: Sequence[str], cwd: Path) -> tuple[Path, ...]:
    """Return the working folder, the program's, and that of what it is given to run, such as a
    script; less the system's own."""
    program, given = cwd / command[0], [cwd / word for word in command[1:] if word[:1] != "-"]
    is_file, is_folder = os.path.isfile, os.path.isdir  # Path's raise on an over-long word
    subjects = [*filter(is_folder, given[:1]), *filter(is_file, given)]
    named = [*filter(is_file, [program]), *subjects[:1]]
    places = {each if each.is_dir() else each.parent for each in map(Path.resolve, named)}
    installed = [*_SYSTEM, sys.prefix, sys.base_prefix, os.environ.get("SYSTEMROOT", "/usr")]
    places = {each for each in places if each.parents and not _is_inside(each, installed)}
    places |= {cwd.resolve()} if cwd.is_dir() and not _is_inside(cwd.resolve(), _SYSTEM) else set()
    viewed = [each for each in places if each.parents]
    return tuple(sorted(each for each in places if not _is_inside(each.parent, viewed)))


def guarded(command: list[str], folders: Sequence[Path], scratch: Path) -> list[str]:
    """Return a command that cannot spoil the folders, or else back them up first."""
    is_snap = Path(command[0]).resolve().name == "snap"  # it must make its own namespace
    viewed = [each for each in folders if not is_snap and _can_view(each)]
    for folder in folders:
        if folder not in viewed:
            _back_up_once(folder)
    return [*_in_view(viewed, scratch), *command] if viewed else command


def _is_inside(path: Path, folders: Sequence[str | Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def _in_view(viewed: list[Path], scratch: Path) -> list[str]:
    (spare := scratch / "view").mkdir()
    kept = [each.resolve() for each in (scratch, user_cache_path(), _DISPLAYS) if each.is_dir()]
    kept = [each for each in kept if _is_inside(each.parent, viewed)]
    plan = json.dumps({"viewed": viewed, "kept": kept, "spare": spare}, default=str)
    return [sys.executable, "-I", "-S", overlay.__file__, plan]


@cache
def _can_view(folder: Path) -> bool:
    if sys.platform != "linux":
        return False
    mounts = {Path(each.mountpoint) for each in psutil.disk_partitions(all=True)}
    if any(folder in each.parents for each in mounts):  # a view would hide what is mounted there
        return False
    with tempfile.TemporaryDirectory(prefix="playglass-") as scratch:
        trial = _in_view([folder], Path(scratch))
        return not subprocess.run(trial, capture_output=True, check=False).returncode


@cache
def _back_up_once(folder: Path) -> None:
    try:
        backup = back_up(folder)
    except OSError as error:
        raise GameError(
            f"The game could spoil saves in {folder}, and no backup of it can be made: {error}. "
            "Free some space there."
        ) from None
    if backup is not None:
        but = "" if backup.is_whole else ", without its largest and oldest files,"
        logging.getLogger("playglass").warning(
            "The game can write to %s. A backup%s is in %s.", folder, but, backup.path
        )
