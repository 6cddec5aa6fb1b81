"""Checkpoints: one safetensors file whose header holds versioned JSON. Loading one runs nothing."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from playglass.compiled import Array
from playglass.errors import RunError
from playglass.runs import migrations
from playglass.runs.files import check_shape, parse_versioned, write_atomically
from playglass.runs.shapes import Shape

FORMAT = 2
_HEADER_KEY, _CHECKSUM_KEY = "playglass", "sha256"


class Checkpoint(NamedTuple):
    arrays: dict[str, Array]
    facts: dict[str, Any]

    def group(self, name: str) -> dict[str, Array]:
        """Return the arrays that were saved under one name."""
        prefix = f"{name}/"
        return {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}


def save_checkpoint(path: Path, facts: dict[str, Any], **groups: Mapping[str, Array]) -> None:
    arrays = {
        f"{name}/{key}": np.ascontiguousarray(array)
        for name, group in groups.items()
        for key, array in group.items()
    }
    text = json.dumps({**facts, "format": FORMAT})
    header = {_HEADER_KEY: text, _CHECKSUM_KEY: _checksum(text, arrays)}
    write_atomically(path, safetensors.numpy.save(arrays, header))


def load_checkpoint(path: Path, shape: type[Shape] = Shape) -> Checkpoint:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = file.metadata() or {}
            text = header.get(_HEADER_KEY, "")
            facts = parse_versioned(text, path, FORMAT)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, TypeError, AttributeError) as error:
        raise RunError(
            f"{path} is not a whole playglass checkpoint ({error}). Use a run folder, or a file "
            "from its snapshots folder."
        ) from None
    if facts["format"] == 1 and header.keys() == {_HEADER_KEY}:  # that format has no checksum
        migrations.checkpoint_from_1(facts, arrays)
    elif header.get(_CHECKSUM_KEY) != _checksum(text, arrays):
        raise RunError(
            f"{path} is damaged: its contents do not match its checksum. Restore it from a copy, "
            "or use another file from the run's snapshots folder."
        )
    check_shape(facts, path, shape)
    return Checkpoint(arrays, facts)


def _checksum(text: str, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()
