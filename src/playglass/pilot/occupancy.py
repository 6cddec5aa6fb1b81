"""The `grid` feature block: which cells of a coarse grid hold an object or a terrain."""

import math

from playglass.compiled import Array, Record, inline
from playglass.scene import Scene

_SAMPLES = 4  # along each side of a cell


@inline
def write_grid(
    block: Record, seat: Record, settings: Record, scene: Scene, n: int, out: Array
) -> None:
    columns, rows = block.columns, len(out) // block.columns
    left, top = block.left, block.top
    across, down = (block.right - left) / columns, (block.bottom - top) / rows
    if block.cell_x:
        across, down = block.cell_x, block.cell_y
        left, top = seat.x - across * columns / 2, seat.y - down * rows / 2
    if block.of_terrain:
        terrain, bit = scene.terrain[scene.rows[n].map], 1 << block.subject
        for j in range(rows * _SAMPLES):
            y = top + (j + 0.5) * down / _SAMPLES
            for i in range(columns * _SAMPLES if 0 <= y < settings.height else 0):
                x = left + (i + 0.5) * across / _SAMPLES
                cell = int(y / settings.cell_px), int(x / settings.cell_px)
                if 0 <= x < settings.width and terrain[cell] & bit:
                    out[j // _SAMPLES * columns + i // _SAMPLES] += 1 / _SAMPLES**2
        return
    for seen in scene.objects[n, block.subject, : scene.counts[n, block.subject]]:
        first_row, end_row = _touched(seen.y - top, seen.height, down, rows)
        first, end = _touched(seen.x - left, seen.width, across, columns)
        for j in range(first_row, end_row):
            for i in range(first, end):
                out[j * columns + i] = 1.0


@inline
def _touched(centre: float, side: float, cell: float, count: int) -> tuple[int, int]:
    first, end = math.floor((centre - side / 2) / cell), math.ceil((centre + side / 2) / cell)
    return max(0, first), min(count, end)
