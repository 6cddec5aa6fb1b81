"""A recording of play: one SQLite file, whole at every moment. docs/runs.md has its format."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.errors import RunError
from playglass.profile.pictures import PNG, is_oversized_png
from playglass.runs.files import parse_versioned, remove_if_free, writing

FORMAT = 1
_TABLES = """
CREATE TABLE header (json TEXT);
CREATE TABLE moments (time_s REAL, png BLOB, title TEXT, popup TEXT, keys TEXT, x REAL, y REAL);
"""
_COMMIT_EVERY = 25


class RecordedFrame(NamedTuple):
    time_s: float
    frame: Array | None
    """BGRA [H, W, 4], or None where the game exited."""
    title: str
    popup: str | None
    keys: dict[str, float]
    """The share of the time until the next moment for which each key was down."""
    pointer: tuple[float, float]
    """Where it was at the end of that time, as shares of the picture's sides."""


class Recorder:
    def __init__(self, path: Path, header: dict[str, Any]) -> None:
        self._path, self._before, self.moments = path, np.zeros(0, np.uint8), 0
        if path.exists():
            raise RunError(f"{path} already exists. Choose another --out.")
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = sqlite3.connect(path, check_same_thread=False)
            self._file.executescript(_TABLES)
            self._file.execute(
                "INSERT INTO header VALUES (?)", [json.dumps({"format": FORMAT, **header})]
            )
            self._file.commit()

    def add(self, moment: RecordedFrame) -> None:
        png = None
        if moment.frame is not None:
            picture: Array = cv2.cvtColor(moment.frame, cv2.COLOR_BGRA2BGR)
            change = picture ^ self._before if picture.shape == self._before.shape else picture
            png, self._before = cv2.imencode(".png", change)[1].tobytes(), picture
        row = (
            moment.time_s,
            png,
            moment.title,
            moment.popup,
            json.dumps(moment.keys),
            *moment.pointer,
        )
        with self._writing():
            self._file.execute("INSERT INTO moments VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            self.moments += 1
            if self.moments % _COMMIT_EVERY == 0:
                self._file.commit()

    def close(self) -> None:
        with self._writing(), contextlib.closing(self._file):
            self._file.commit()
        if not self.moments:
            remove_if_free(self._path)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with writing(self._path):
            try:
                yield
            except sqlite3.Error as error:
                raise OSError(str(error)) from None


def read_header(path: str | os.PathLike[str]) -> dict[str, Any]:
    with _opened(path) as (_, header):
        return header


def read_recording(path: str | os.PathLike[str]) -> Iterator[RecordedFrame]:
    """Yield its moments in order. Reading one runs nothing."""
    with _opened(path) as (file, _):
        picture = np.zeros(0, np.uint8)
        for time_s, png, title, popup, keys, x, y in file.execute(
            "SELECT * FROM moments ORDER BY rowid"
        ):
            frame = None
            if png is not None:
                if png[:8] != PNG or is_oversized_png(png):
                    raise ValueError("no frame that was recorded")
                change: Any = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)
                picture = change ^ picture if change.shape == picture.shape else change
                frame = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
            held = {str(key): float(share) for key, share in json.loads(keys).items()}
            np.asarray_chkfinite([time_s, x, y, *held.values()], float)
            yield RecordedFrame(
                float(time_s),
                frame,
                str(title),
                popup and str(popup),
                held,
                (float(x), float(y)),
            )


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[tuple[sqlite3.Connection, dict[str, Any]]]:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on over-long names
        raise RunError(f"There is no recording {path}. Make one with `playglass record`.")
    try:
        with contextlib.closing(sqlite3.connect(path)) as file:
            if {kind for (kind,) in file.execute("SELECT type FROM sqlite_master")} != {"table"}:
                raise ValueError("a view could run for ever")
            header = file.execute("SELECT json FROM header").fetchone()[0]
            yield file, parse_versioned(header, Path(path), FORMAT)
    except (sqlite3.Error, ValueError, TypeError, AttributeError, RecursionError, cv2.error):
        raise RunError(f"{path} is damaged, or is not a playglass recording.") from None
