"""CSV logs that can be cut back to where a checkpoint was taken."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path

from playglass.runs.files import writing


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
            with writing(self._path), self._path.open("a", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.7g}"
    return int(value) if isinstance(value, bool) else value
