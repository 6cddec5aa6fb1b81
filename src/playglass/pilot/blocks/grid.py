"""The `grid` block: which cells of a coarse grid hold an object or a terrain."""

import math

import numpy as np

from playglass.compiled import Array, Record, inline
from playglass.pilot.blocks.contract import Block, Glass, Image
from playglass.pilot.state import Memory, Tables
from playglass.profile.observing import GridBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene

_SAMPLES = 4  # along each side of a cell


class Grid(Block):
    name, settings, needs = "grid", GridBlock, ()

    @staticmethod
    def size(settings: GridBlock, profile: Profile, directions: int) -> int:
        return math.prod(settings.cells)

    @staticmethod
    def mirror(settings: GridBlock, glass: Glass) -> Image:
        if settings.cell_px is None:
            sides = (settings.region or (0, 0, *glass.profile.game.size))[2:]
            glass.require_centred(settings.region, (np.divide(sides, settings.cells) / 2).tolist())
        cells = np.arange(math.prod(settings.cells)).reshape(settings.cells[::-1])
        return Image(order=cells[:: glass.y, :: glass.x].ravel().tolist())

    @staticmethod
    def fill(settings: GridBlock, rule: Record) -> None:
        rule.columns, rule.of_terrain = settings.cells[0], settings.terrain is not None
        rule.cell_x, rule.cell_y = settings.cell_px or (0, 0)

    @staticmethod
    @inline
    def write(
        rule: Record, tables: Tables, memory: Memory, scene: Scene, n: int, out: Array
    ) -> None:
        settings, seat = tables.settings[0], memory.seats[n]
        columns, rows = rule.columns, len(out) // rule.columns
        left, top = rule.left, rule.top
        across, down = (rule.right - left) / columns, (rule.bottom - top) / rows
        if rule.cell_x:
            across, down = rule.cell_x, rule.cell_y
            left, top = seat.x - across * columns / 2, seat.y - down * rows / 2
        if rule.of_terrain:
            terrain, bit = scene.terrain[scene.rows[n].map], 1 << rule.subject
            for j in range(rows * _SAMPLES):
                y = top + (j + 0.5) * down / _SAMPLES
                for i in range(columns * _SAMPLES if 0 <= y < settings.height else 0):
                    x = left + (i + 0.5) * across / _SAMPLES
                    cell = int(y / settings.cell_px), int(x / settings.cell_px)
                    if 0 <= x < settings.width and terrain[cell] & bit:
                        out[j // _SAMPLES * columns + i // _SAMPLES] += 1 / _SAMPLES**2
            return
        for seen in scene.objects[n, rule.subject, : scene.counts[n, rule.subject]]:
            first_row, end_row = _touched(seen.y - top, seen.height, down, rows)
            first, end = _touched(seen.x - left, seen.width, across, columns)
            for j in range(first_row, end_row):
                for i in range(first, end):
                    out[j * columns + i] = 1.0


@inline
def _touched(centre: float, side: float, cell: float, count: int) -> tuple[int, int]:
    first, end = math.floor((centre - side / 2) / cell), math.ceil((centre + side / 2) / cell)
    return max(0, first), min(count, end)
