"""A run's snapshots of its policy, bounded in number and spread over the run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playglass.compiled import Array
from playglass.runs.checkpoint import save_checkpoint
from playglass.runs.files import read_json, remove_if_free, write_json, writing
from playglass.runs.shapes import Manifest

FORMAT = 1
MANIFEST, FOLDER = "snapshots.json", "snapshots"


def is_due(cycle: int, keep: int) -> bool:
    """Whether a cycle gets a snapshot. Going by cycles, not by time, keeps runs repeatable."""
    return cycle % _stride(cycle, keep) == 0


def _stride(cycle: int, keep: int) -> int:
    """Return the least power of two whose multiples, and the newest cycle, number at most keep."""
    return 1 << ((cycle - 1) // keep).bit_length()


class Snapshots:
    """The manifest is the truth: a file counts only once it is listed there."""

    def __init__(self, run: Path, promoted: str | None = None) -> None:
        """The file that was promoted is never thinned out."""
        self._run, self._promoted = run, promoted
        listed = (run / MANIFEST).exists()
        self.entries: list[dict[str, Any]] = (
            read_json(run / MANIFEST, FORMAT, Manifest)["snapshots"] if listed else []
        )

    @property
    def last(self) -> str | None:
        """The newest snapshot's path within the run folder."""
        return self.entries[-1]["file"] if self.entries else None

    def spread(self, count: int, first: int = 0) -> list[dict[str, Any]]:
        """Return at most `count` entries, evenly spaced from the first given to the newest."""
        last = len(self.entries) - 1
        places = {round(last - (last - first) * i / (count - 1)) for i in range(count)}
        return [self.entries[place] for place in sorted(places)]

    def add(
        self, entry: dict[str, Any], facts: dict[str, Any], keep: int, **groups: Mapping[str, Array]
    ) -> None:
        file = f"{FOLDER}/cycle-{entry['cycle']:06d}.safetensors"
        with writing(self._run / FOLDER):
            (self._run / FOLDER).mkdir(exist_ok=True)
        save_checkpoint(self._run / file, facts | entry, **groups)
        stride = _stride(entry["cycle"], keep)
        self.entries = [
            each
            for each in self.entries
            if each["cycle"] % stride == 0 or each["file"] == self._promoted
        ]
        self.entries.append({"file": file, **entry})
        self._commit()

    def drop_after(self, cycle: int) -> None:
        self.entries = [entry for entry in self.entries if entry["cycle"] <= cycle]
        self._commit()

    def _commit(self) -> None:
        write_json(self._run / MANIFEST, {"format": FORMAT, "snapshots": self.entries})
        listed = {self._run / entry["file"] for entry in self.entries}
        for path in set(self._run.glob(f"{FOLDER}/cycle-*.safetensors")) - listed:
            remove_if_free(path)
