"""A run folder. docs/runs.md describes each file."""

import contextlib
import os
import platform
import shutil
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import psutil
import tomlkit

from playglass.errors import RunError
from playglass.profile.files import gather_pictures
from playglass.profile.loader import load_profile, read_toml
from playglass.profile.schema import Profile
from playglass.runs.files import (
    PARTIAL,
    put_in_place,
    read_json,
    remove_if_free,
    write_atomically,
    write_json,
    writing,
)
from playglass.runs.shapes import RunFacts, Summary
from playglass.runs.snapshots import Snapshots

FORMAT = 1
RUN, PROFILE, SUMMARY, RESUME = "run.json", "profile.toml", "summary.json", "resume.safetensors"
EPISODES, EPOCHS, CYCLES = "episodes.csv", "epochs.csv", "cycles.csv"
REPORT, PLAY, CLIP, BACKDROP = "report.html", "play.json", "clip.mp4", "backdrop.jpg"
_LOCK, _UNBORN = ".lock", ".starting"
_LIBRARIES = ("playglass", "numpy", "numba", "gymnasium", "pygame-ce")


class Run:
    """A run folder, for reading."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if not os.path.isfile(self.path / RUN):  # noqa: PTH113 - Path.is_file raises on long names
            raise RunError(
                f"{path} is not a run folder: it has no {RUN}. Check the path. If a training was "
                "stopped before its first step, give its command again."
            )
        self.facts = read_json(self.path / RUN, FORMAT, RunFacts)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    @cached_property
    def profile(self) -> Profile:
        return load_profile(self.path / PROFILE)

    @property
    def summary(self) -> dict[str, Any]:
        return read_json(self.path / SUMMARY, FORMAT, Summary)

    @property
    def promotion(self) -> dict[str, Any] | None:
        """Which snapshot was chosen and why, or None if they have not been validated."""
        return self.summary.get("promotion") if (self.path / SUMMARY).exists() else None

    @property
    def passed_gates(self) -> bool | None:
        """None if no gate was tried."""
        promotion = self.promotion
        tried = promotion and any(each["gates"] for each in promotion["candidates"])
        return promotion["passed"] if promotion and tried else None

    @property
    def checkpoint(self) -> Path:
        """The snapshot that plays when the run is named as a policy."""
        promotion = self.promotion
        file = promotion["checkpoint"] if promotion else Snapshots(self.path).last
        if file is None:
            raise RunError(
                f"{self.path} has no policy yet: it stopped before its first update. Go on with: "
                f"playglass train --resume {self.path}"
            )
        return self.path / file

    def write_summary(self, summary: dict[str, Any]) -> None:
        write_summary(self.path, summary)


def write_summary(path: Path, summary: dict[str, Any]) -> None:
    write_json(path / SUMMARY, {"format": FORMAT, **summary})


def slug(name: str) -> str:
    """Return a name that is safe as a file name on any system."""
    return "".join(c if c.isalnum() or c in "+-_" else "-" for c in name)[:80]


def default_path(name: str) -> Path:
    path = first = Path("runs") / f"{slug(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    number = 1
    while path.exists():
        number += 1
        path = first.with_name(f"{first.name}-{number}")
    return path


def require_unused(path: Path) -> None:
    """What a training left that was killed as it opened does not count as use."""
    with writing(path):
        if (path / RUN).exists():
            raise RunError(
                f"{path} already holds a run. Choose another --out, or go on with it: "
                f"playglass train --resume {path}"
            )
        if not path.exists() or (path / _UNBORN).exists():
            return
        if not path.is_dir() or any(each.name != _LOCK for each in path.iterdir()):
            raise RunError(
                f"{path} already exists and is not an empty folder. Choose another --out."
            )


def lock(path: Path) -> filelock.BaseFileLock:
    """Claim a folder for one writer. The system lets go of the claim if the writer dies."""
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        claim = filelock.FileLock(path / _LOCK, thread_local=False)
        try:
            claim.acquire(timeout=2)  # the learner of a killed trainer takes a moment to notice
        except filelock.Timeout:
            raise RunError(f"Another playglass is training in {path}. Stop it first.") from None
        for draft in path.rglob(f".*{PARTIAL}"):
            remove_if_free(draft)
    return claim


@contextlib.contextmanager
def creating(path: Path, profile: Profile, facts: dict[str, Any]) -> Iterator[None]:
    """Fill a folder that has been locked. It becomes a run in one rename, once the block ends."""
    require_unused(path)
    created = datetime.now().astimezone().isoformat(timespec="seconds")
    head = {"format": FORMAT, "profile": profile.name, "created": created}
    table = {"saved_in": str(path.resolve())} | profile.as_table()
    with writing(path):
        (path / _UNBORN).touch()
        write_json(path / _UNBORN, head | facts | _surroundings())
        _copy_pictures(path, table)
        write_atomically(path / PROFILE, tomlkit.dumps(table).encode())
        yield
        put_in_place(path / _UNBORN, path / RUN)


def add_to_profile(path: Path, sections: dict[str, dict[str, Any]]) -> None:
    """Give a run's profile the entries that it lacks, such as a screen that training has met."""
    table = read_toml(path / PROFILE)
    new = {
        name: {key: value for key, value in entries.items() if key not in table[name]}
        for name, entries in sections.items()
    }
    with writing(path):
        _copy_pictures(path, new)
    table |= {name: table[name] | entries for name, entries in new.items()}
    write_atomically(path / PROFILE, tomlkit.dumps(table).encode())


def _copy_pictures(path: Path, table: dict[str, Any]) -> None:
    """The run must outlive edits to them."""
    for name, original in gather_pictures(table).items():
        (path / (name.parent if original else name)).mkdir(parents=True, exist_ok=True)
        if original:
            shutil.copyfile(original, path / name)


def discard(path: Path) -> None:
    """Remove a run that never got going, so that its command can simply be run again."""
    shutil.rmtree(path, ignore_errors=True)


def _surroundings() -> dict[str, Any]:
    return {
        "versions": {"python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        "hardware": {
            "system": platform.platform(),
            "processor": platform.processor() or platform.machine(),
            "cores": psutil.cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
        },
    }
