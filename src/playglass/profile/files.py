"""The keys of a profile that name other files."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playglass.profile.readings import sample_files

_SECTIONS = ("objects", "background", "readings", "screens")
_KEYS = ("image", "after", "samples")


def relocate(table: dict[str, Any], move: Callable[[str], str]) -> None:
    """Pass the name of each picture, and of each folder of samples, through a function."""
    nodes: list[Any] = [table.get(section) for section in _SECTIONS]
    for node in nodes:
        if isinstance(node, list):
            nodes += node
        for key, value in node.items() if isinstance(node, dict) else ():
            if key in _KEYS and isinstance(value, str):
                node[key] = move(value)
            elif key in _KEYS and isinstance(value, list):
                node[key] = [move(each) if isinstance(each, str) else each for each in value]
            else:
                nodes.append(value)


def local_path(name: str | os.PathLike[str]) -> Path:
    """Take a path with either kind of slash. A file that has a backslash in its name keeps it."""
    return Path(name if os.path.lexists(name) else os.fspath(name).replace("\\", "/"))


def local_word(word: str, folder: Path) -> str:
    """Turn the backslashes in a command's word if it, or its part after `=`, then names a file."""
    for start in (0, word.find("=") + 1) if os.name != "nt" and "\\" in word else ():
        path = word[start:].replace("\\", "/")
        if path.strip("/") and os.path.lexists(folder / path):
            return word if os.path.lexists(folder / word[start:]) else word[:start] + path
    return word


def resolved(name: str, folder: Path) -> str:
    """Take a path as written in a file of that folder, with either kind of slash."""
    try:
        return str((folder / local_path(name).expanduser()).resolve())
    except (OSError, ValueError, RuntimeError):
        return name  # no such file can exist, which is said when it is wanted


def gather_pictures(table: dict[str, Any]) -> dict[Path, Path | None]:
    """Point a table at a `pictures` folder beside it. Returns the original of each file there.

    A folder of samples has none. Digits that had no such folder get one, for what they learn.
    """
    places: dict[str, Path] = {}
    originals: dict[Path, Path | None] = {}

    def move(name: str) -> str:
        place = places.setdefault(name, Path("pictures", f"{len(places)}-{Path(name).name}"))
        samples = {place / path.name: path for _, path in sample_files(name)}
        originals.update({place: None, **samples} if Path(name).is_dir() else {place: Path(name)})
        return place.as_posix()

    relocate(table, move)
    for index, reading in enumerate(table.get("readings", {}).values()):
        if "digits" in reading and "samples" not in reading["digits"]:
            reading["digits"]["samples"] = place = f"pictures/digits-{index}"
            originals[Path(place)] = None
    return originals
