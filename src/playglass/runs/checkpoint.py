"""Checkpoints: one safetensors file whose header holds versioned JSON. Loading one runs nothing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from playglass.errors import RunError
from playglass.runs.files import parse_versioned, write_atomically
from playglass.runs.shapes import Shape

FORMAT = 1
_HEADER_KEY = "playglass"
Array = NDArray[Any]  # that of `compiled` would make `playglass list` wait for numba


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


def load_checkpoint(path: Path, shape: type[Shape] = Shape) -> Checkpoint:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = (file.metadata() or {}).get(_HEADER_KEY, "")
            facts = parse_versioned(header, path, FORMAT, shape)
            return Checkpoint({name: file.get_tensor(name) for name in file.keys()}, facts)  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, TypeError, AttributeError) as error:
        raise RunError(
            f"{path} is not a whole playglass checkpoint ({error}). Use a run folder, or a file "
            "from its snapshots folder."
        ) from None
