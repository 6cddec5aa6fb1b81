"""Write files whole or not at all, and read versioned JSON."""

import contextlib
import json
import logging
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from playglass.errors import RunError
from playglass.runs.shapes import Shape

PARTIAL = ".partial"
HELD_S, _QUIET_S, _RETRY_S = 60.0, 2.0, 0.05


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into one clear error."""
    try:
        yield
    except OSError as error:
        fix = "Free some space, or choose a place that you may write to"
        fix = "Close the program that has it open" if is_held(error, path) else fix
        raise RunError(f"{path} cannot be written: {error.strerror or error}. {fix}.") from None


def is_held(error: OSError, path: Path) -> bool:
    """Whether we were refused what we have the right to do. On Windows that means that a virus
    scanner, the indexer or a spreadsheet has the file open."""
    allowed = all(os.access(each, os.W_OK) for each in (path, path.parent))
    return isinstance(error, PermissionError) and allowed and path.is_file()


def once_free(action: Callable[[], object], *paths: Path) -> None:
    """Do something to files, waiting a while for any other program that holds one."""
    start_s, said = time.monotonic(), False
    while True:
        try:
            action()
            return
        except PermissionError as error:
            waited_s = time.monotonic() - start_s
            if waited_s > HELD_S or not any(is_held(error, each) for each in paths):
                raise
        if waited_s > _QUIET_S and not said:
            logging.getLogger("playglass").warning("Waiting for a program to close %s.", paths[0])
            said = True
        time.sleep(_RETRY_S)


def put_in_place(draft: Path, path: Path) -> None:
    once_free(lambda: draft.replace(path), path, draft)


def remove_if_free(path: Path) -> None:
    """For what does no harm if it stays until the next try."""
    with contextlib.suppress(PermissionError):
        path.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    """Return where a file is written before it takes its name."""
    return path.with_name(f".{path.name}{PARTIAL}")


def write_atomically(path: Path, data: bytes) -> None:
    draft = draft_of(path)
    with writing(path):
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            put_in_place(draft, path)
        finally:
            remove_if_free(draft)


def write_json(path: Path, document: dict[str, Any], indent: int | None = 2) -> None:
    write_atomically(path, (json.dumps(document, indent=indent, allow_nan=False) + "\n").encode())


def parse_versioned(
    text: str | bytes, origin: Path, version: int, shape: type[Shape] = Shape
) -> dict[str, Any]:
    try:
        document = json.loads(text)
        found = document["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise RunError(f"{origin} is damaged, or was not written by playglass.") from None
    if found not in range(1, version + 1):
        raise RunError(
            f"{origin} has format {found!r:.20}, and this playglass reads up to {version}. Upgrade "
            "playglass."
        )
    check_shape(document, origin, shape)
    return document


def check_shape(document: dict[str, Any], origin: Path, shape: type[Shape]) -> None:
    try:
        shape.model_validate_json(json.dumps(document))
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise RunError(
            f"{origin} is damaged, or is another kind of file ({place}: {problem['msg']}). "
            "Restore it from a copy."
        ) from None


def read_json(path: Path, version: int, shape: type[Shape] = Shape) -> dict[str, Any]:
    try:
        return parse_versioned(path.read_bytes(), path, version, shape)
    except OSError as error:
        raise RunError(f"{path} cannot be read: {error.strerror}.") from None
