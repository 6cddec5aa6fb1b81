"""How far the player could go in each direction."""

import numpy as np

from playglass.compiled import Array, Record, inline


@inline
def clearance(settings: Record, grid: Array, x: float, y: float, dx: float, dy: float) -> float:
    """Walk from (x, y) along a unit vector. Returns the free length as a share of the ray's."""
    step_px, per_px = settings.ray_step_px, 1 / settings.cell_px
    steps = int(settings.ray_length_px / step_px)
    for i in range(1, steps + 1):
        at_x, at_y = x + dx * step_px * i, y + dy * step_px * i
        inside = settings.ray_left <= at_x < settings.ray_right
        inside &= settings.ray_top <= at_y < settings.ray_bottom
        if not inside or (
            settings.ray_layers
            and grid[np.uintp(at_y * per_px), np.uintp(at_x * per_px)] & settings.ray_layers
        ):
            return (i - 1) * step_px / settings.ray_length_px
    return 1.0
