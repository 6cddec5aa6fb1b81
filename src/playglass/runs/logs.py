"""CSV logs that can be cut back to where a checkpoint was taken."""

import contextlib
import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from playglass.compiled import Array
from playglass.errors import RunError
from playglass.runs.files import is_held, once_free, write_atomically, writing


class CsvLog:
    """While another program holds the file, as a spreadsheet does on Windows, new rows wait in a
    file beside it. That counts as the log's end, and joins it at the first chance."""

    def __init__(self, path: Path, columns: Sequence[str], keep_bytes: int = 0) -> None:
        """Start a log, or go on from the first keep_bytes of one."""
        self._path, self._waiting = path, _waiting_of(path)
        with writing(path):
            if _size(path) > keep_bytes:
                once_free(lambda: os.truncate(path, keep_bytes), path)
            if self.size > keep_bytes:
                os.truncate(self._waiting, keep_bytes - _size(path))
        if not self.size:
            self.append([columns])

    @property
    def size(self) -> int:
        return _size(self._path) + _size(self._waiting)

    def append(self, rows: Sequence[Sequence[object]]) -> None:
        if not rows:
            return
        with writing(self._path):
            try:
                file = self._path.open("ab")
            except PermissionError as error:
                if not is_held(error, self._path):
                    raise
                once_free(lambda: _add(self._waiting, _encoded(rows)), self._waiting)
                return
            with file:
                if self._waiting.exists():
                    file.write(self._waiting.read_bytes())
                    file.flush()
                    once_free(self._waiting.unlink, self._waiting)
                file.write(_encoded(rows))


def _waiting_of(log: Path) -> Path:
    return log.with_name(f"{log.name}.waiting")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _add(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)


def write_csv(path: Path, rows: Sequence[Sequence[object]]) -> None:
    write_atomically(path, _encoded(rows))


def read_numbers(path: Path, leaving_out: str | None = None) -> dict[str, Array]:
    """Return a log's numeric columns, less rows with one ending and a line that is not yet
    whole."""
    try:
        text, waiting = path.read_bytes(), _waiting_of(path)
        with contextlib.suppress(FileNotFoundError):
            text += waiting.read_bytes()
        header, _, rows = text[: text.rfind(b"\n") + 1].partition(b"\n")
        if leaving_out:
            mark = f",{leaving_out},".encode()
            rows = b"".join(each for each in rows.splitlines(True) if mark not in each)
        names = next(csv.reader([header.decode("utf-8-sig")]))
        numeric = {name: index for index, name in enumerate(names) if name != "ending"}
        table = np.zeros((0, len(numeric)))
        if rows:
            places = list(numeric.values())
            table = np.loadtxt(io.BytesIO(rows), delimiter=",", usecols=places, ndmin=2)
        return dict(zip(numeric, table.T, strict=True))
    except (OSError, ValueError, csv.Error) as error:
        raise RunError(f"{path} is not as playglass wrote it ({error}). Restore it.") from None


def _encoded(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    if isinstance(value, float):
        return f"{value:.7g}"
    return int(value) if isinstance(value, bool) else value
