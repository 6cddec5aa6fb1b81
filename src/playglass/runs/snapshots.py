"""A run's snapshots of its policy, bounded in number and spread over the run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playglass.compiled import Array
from playglass.runs.checkpoint import save_checkpoint
from playglass.runs.files import read_json, write_json, writing

FORMAT = 1
MANIFEST, FOLDER = "snapshots.json", "snapshots"


class Snapshots:
    """The manifest is the truth: a file counts only once it is listed there."""

    def __init__(self, run: Path) -> None:
        self._run = run
        listed = (run / MANIFEST).exists()
        self.entries: list[dict[str, Any]] = (
            read_json(run / MANIFEST, FORMAT)["snapshots"] if listed else []
        )

    @property
    def last(self) -> str | None:
        """The newest snapshot's path within the run folder."""
        return self.entries[-1]["file"] if self.entries else None

    def add(
        self, entry: dict[str, Any], facts: dict[str, Any], weights: Mapping[str, Array], keep: int
    ) -> None:
        file = f"{FOLDER}/cycle-{entry['cycle']:06d}.safetensors"
        with writing(self._run / FOLDER):
            (self._run / FOLDER).mkdir(exist_ok=True)
        save_checkpoint(self._run / file, facts | entry, network=weights)
        self.entries.append({"file": file, **entry})
        while len(self.entries) > keep:
            # Drop the one whose loss leaves the smallest gap; the newest always stays.
            cycles = [0, *(each["cycle"] for each in self.entries)]
            del self.entries[min(range(len(cycles) - 2), key=lambda i: cycles[i + 2] - cycles[i])]
        self._commit()

    def drop_after(self, cycle: int) -> None:
        self.entries = [entry for entry in self.entries if entry["cycle"] <= cycle]
        self._commit()

    def _commit(self) -> None:
        write_json(self._run / MANIFEST, {"format": FORMAT, "snapshots": self.entries})
        listed = {self._run / entry["file"] for entry in self.entries}
        for path in set(self._run.glob(f"{FOLDER}/cycle-*.safetensors")) - listed:
            path.unlink()
