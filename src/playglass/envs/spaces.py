"""The Gymnasium spaces of one row."""

from typing import Any

import numpy as np
from gymnasium import spaces

from playglass.pilot.pilot import Pilot


def observation_space(pilot: Pilot) -> spaces.Box:
    return spaces.Box(-1, 1, (pilot.observation_size,), np.float32)


def action_space(pilot: Pilot) -> spaces.Space[Any]:
    sizes = pilot.tables.action_sizes.tolist()
    return spaces.Discrete(sizes[0]) if len(sizes) == 1 else spaces.MultiDiscrete(sizes)


def as_rgb(frame: Any, size: tuple[int, int]) -> Any:
    """Turn a source's BGRA frame, or its lack of one, into a render."""
    return np.zeros((size[1], size[0], 3), np.uint8) if frame is None else frame[..., 2::-1].copy()
