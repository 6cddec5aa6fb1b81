"""Checkpoints: one safetensors file whose header holds versioned JSON. Loading one runs nothing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.numpy

from playglass.compiled import Array
from playglass.errors import RunError
from playglass.runs.files import parse_versioned, write_atomically

FORMAT = 1
_HEADER_KEY = "playglass"


class Checkpoint(NamedTuple):
    arrays: dict[str, Array]
    facts: dict[str, Any]

    def group(self, name: str) -> dict[str, Array]:
        """Return the arrays that were saved under one name."""
        prefix = f"{name}/"
        return {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}


def save_checkpoint(path: Path, facts: dict[str, Any], **groups: Mapping[str, Array]) -> None:
    arrays = {f"{name}/{key}": a for name, group in groups.items() for key, a in group.items()}
    header = {_HEADER_KEY: json.dumps({"format": FORMAT, **facts})}
    write_atomically(path, safetensors.numpy.save(arrays, header))


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            facts = parse_versioned((file.metadata() or {}).get(_HEADER_KEY, ""), path, FORMAT)
            return Checkpoint({name: file.get_tensor(name) for name in file.keys()}, facts)  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise RunError(
            f"{path} is not a whole playglass checkpoint ({error}). Use a run folder, or a file "
            "from its snapshots folder."
        ) from None
