"""The Gymnasium spaces of one row."""

from typing import Any

import numpy as np
from gymnasium import spaces

from playglass.compiled import Array
from playglass.learn.contract import Spaces, parts
from playglass.pilot.pilot import Pilot


def observation_space(pilot: Pilot) -> spaces.Space[Any]:
    vector = spaces.Box(-1, 1, (pilot.observation_size,), np.float32)
    if pilot.spaces.picture is None:
        return vector
    picture = spaces.Box(0, 255, pilot.spaces.dtype["picture"].shape, np.uint8)
    return spaces.Dict(vector=vector, picture=picture) if pilot.observation_size else picture


def to_gymnasium(observations: Array) -> Any:
    """Return the pilot's observations in the form of `observation_space`."""
    vector, picture = parts(observations)
    if picture is None:
        return vector
    return (
        {"picture": picture.copy(), "vector": vector.copy()} if vector.shape[-1] else picture.copy()
    )


def one_row(observations: Any, row: int) -> Any:
    if isinstance(observations, dict):
        return {name: each[row] for name, each in observations.items()}
    return observations[row]


def from_gymnasium(given: Any, wanted: Spaces) -> tuple[Array, bool]:
    """Return a batch in the pilot's form, and whether it was one. A ValueError says what fits."""
    size = wanted.observation_size
    if wanted.picture is None:
        vectors = np.array(np.nan if isinstance(given, dict) else given, np.float32)
        if vectors.ndim not in (1, 2) or vectors.shape[-1] != size:
            raise ValueError(f"{size} values, not shape {vectors.shape}")
        return vectors.reshape(-1, size), vectors.ndim == 2
    given, shape = (
        given if isinstance(given, dict) else {"picture": given},
        wanted.dtype["picture"].shape,
    )
    pictures, vectors = np.asarray(given.get("picture")), np.asarray(given.get("vector", []))
    if pictures.shape[-3:] != shape or pictures.ndim > 4 or vectors.shape[-1:] != (size,):
        raise ValueError(f"a picture of shape {shape} and {size} values")
    batch = np.zeros(pictures.shape[:-3] or 1, wanted.dtype)
    batch["picture"], batch["vector"] = pictures, vectors
    return batch, pictures.ndim == 4


def action_space(pilot: Pilot) -> spaces.Space[Any]:
    sizes = pilot.tables.action_sizes.tolist()
    return spaces.Discrete(sizes[0]) if len(sizes) == 1 else spaces.MultiDiscrete(sizes)


def as_rgb(frame: Any, size: tuple[int, int]) -> Any:
    """Turn a source's BGRA frame, or its lack of one, into a render."""
    return np.zeros((size[1], size[0], 3), np.uint8) if frame is None else frame[..., 2::-1].copy()
