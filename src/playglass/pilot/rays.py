"""How far the player could go in each direction."""

import numpy as np

from playglass.compiled import Array, Record, inline


@inline
def clearance(settings: Record, grid: Array, x: float, y: float, dx: float, dy: float) -> float:
    """Walk from (x, y) along a unit vector. Returns the free length as a share of the ray's."""
    step_px, length_px = settings.ray_step_px, settings.ray_length_px
    steps = int(length_px / step_px)
    if _is_inside(settings, x, y) & _is_inside(settings, x + dx * length_px, y + dy * length_px):
        inside = steps
    else:
        inside = 0
        while inside < steps:
            reach = step_px * (inside + 1)
            if not _is_inside(settings, x + dx * reach, y + dy * reach):
                break
            inside += 1
    free, layers, per_px = inside, settings.ray_layers, 1 / settings.cell_px
    for i in range(inside if layers else 0, 0, -1):  # with no early exit, there is no guessing
        at_x, at_y = x + dx * step_px * i, y + dy * step_px * i
        free = i - 1 if grid[np.uint32(at_y * per_px), np.uint32(at_x * per_px)] & layers else free
    return 1.0 if free == steps else free * step_px / length_px


@inline
def _is_inside(settings: Record, x: float, y: float) -> bool:
    across = (settings.ray_left <= x) & (x < settings.ray_right)
    return bool(across & (settings.ray_top <= y) & (y < settings.ray_bottom))
