"""Write files whole or not at all, and read versioned JSON."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from playglass.errors import RunError
from playglass.runs.shapes import Shape

PARTIAL = ".partial"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into one clear error."""
    try:
        yield
    except OSError as error:
        raise RunError(
            f"{path} cannot be written: {error.strerror or error}. Free some space, or choose a "
            "place that you may write to."
        ) from None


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
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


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
