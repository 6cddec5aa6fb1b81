"""CSV logs that can be cut back to where a checkpoint was taken."""

import csv
import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from playglass.compiled import Array
from playglass.errors import RunError
from playglass.runs.files import write_atomically, writing


class CsvLog:
    def __init__(self, path: Path, columns: Sequence[str], keep_bytes: int = 0) -> None:
        """Start a log, or go on from the first keep_bytes of one."""
        self._path = path
        with writing(path):
            path.touch()
            os.truncate(path, min(keep_bytes, self.size))
        if not self.size:
            self.append([columns])

    @property
    def size(self) -> int:
        return self._path.stat().st_size

    def append(self, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with writing(self._path), self._path.open("ab") as file:
                file.write(_encoded(rows))


def write_csv(path: Path, rows: Sequence[Sequence[object]]) -> None:
    write_atomically(path, _encoded(rows))


def read_numbers(path: Path, leaving_out: str | None = None) -> dict[str, Array]:
    """Return a log's numeric columns, less rows with one ending and a line that is not yet
    whole."""
    try:
        text = path.read_bytes()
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
