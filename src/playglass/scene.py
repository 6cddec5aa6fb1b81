"""What a player can see and do: the arrays that pass between a source and the pilot.

Every position and size is in the profile's own pixels (`game.size`), whatever the window's size.
"""

import math
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record

PLAYING, RESETTING, SUSPENDED, LOST = range(4)
"""A row's status. Only a playing row shows the game in play and takes controls."""

NO_SCREEN = -1

ROW = record(
    time_s="f8",
    status="i4",
    screen="i4",
    map="i4",
    exited="?",
    still="i4",
    camera_x="f4",
    camera_y="f4",
    bridged="?",
    blank="u8",
    reward="f8",
    outcome="i4",
)
"""`still` counts the latest steps in which a real window's picture did not change. The camera's
motion is that since the last frame. A suspension is `bridged` if the game itself caused it, by a
dialog or a fade: what shows after it is then the outcome of the last action before it.
`blank` has a bit for each reading whose place shows nothing. `reward` and `outcome` are an
emulated game's own account of the last step; the agent is never shown them."""

GOES_ON, LIFE_LOST, TERMINATED, TRUNCATED = range(4)
"""A row's outcome."""
OBJECT = record(x="f4", y="f4", width="f4", height="f4", area="f4", heading="f4")
"""The heading is in radians, clockwise from the right; 0 unless the profile asks for it."""
CONTROLS = record(keys="u8", x="f4", y="f4", pointing="?", shift_x="f4", shift_y="f4", waits="?")
"""Bit i of `keys` holds the profile's key i. The pointer stays where it is unless `pointing`. If
there is a shift, a real pointer is moved by that, and (x, y) is where it should then be. In
lockstep, a row that `waits` need not be stepped."""


class Scene(NamedTuple):
    """One frame of each of N rows. A source overwrites it at every step."""

    rows: Array
    """ROW [N]."""
    objects: Array
    """OBJECT [N, classes, slots], from left to right; unused slots are zero."""
    counts: Array
    """int32 [N, classes]: how many slots are in use."""
    readings: Array
    """float64 [N, readings]; NaN where unreadable."""
    pictures: Array
    """uint8 [N, channels, height, width]: the frame, shrunk; empty unless the profile asks."""
    terrain: Array
    """uint8 [maps, grid height, grid width], a bit for each layer; a row's is `rows.map`."""

    def part(self, rows: slice) -> "Scene":
        """Return a view of some of the rows."""
        return Scene._make([*(each[rows] for each in self[:-1]), self.terrain])


class Layout(NamedTuple):
    """The sizes of a Scene's arrays."""

    max_counts: tuple[int, ...]
    readings: int
    grid: tuple[int, int]
    picture: tuple[int, int, int]

    def empty_scene(self, rows: int, shared_terrain: bool = False) -> Scene:
        classes = len(self.max_counts)
        scene = Scene(
            rows=np.zeros(rows, ROW),
            objects=np.zeros((rows, classes, max(self.max_counts, default=1)), OBJECT),
            counts=np.zeros((rows, classes), np.int32),
            readings=np.full((rows, self.readings), np.nan),
            pictures=np.zeros((rows, *self.picture), np.uint8),
            terrain=np.zeros((1 if shared_terrain else rows, *self.grid), np.uint8),
        )
        scene.rows["status"] = RESETTING
        scene.rows["screen"] = NO_SCREEN
        scene.rows["map"] = 0 if shared_terrain else np.arange(rows)
        return scene


@inline
def _set_object(
    slot: Record, x: float, y: float, width: float, height: float, area: float, heading: float
) -> None:
    slot.x, slot.y, slot.width, slot.height = x, y, width, height
    slot.area, slot.heading = area, heading


@inline
def clear_objects(slots: Array, count: int) -> None:
    for i in range(count):
        _set_object(slots[i], 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inline
def add_object(
    slots: Array,
    count: int,
    max_count: int,
    x: float,
    y: float,
    width: float,
    height: float,
    area: float,
    heading: float,
) -> int:
    """Insert into slots (OBJECT [K]) from left to right, keeping the largest. Returns the count.

    The order depends on position alone, so that it cannot betray which object is which.
    """
    if count == max_count:
        smallest = 0
        for i in range(1, count):
            if slots[i].area < slots[smallest].area:
                smallest = i
        if area <= slots[smallest].area:
            return count
        count -= 1
        for i in range(smallest, count):
            slots[i] = slots[i + 1]
    at, x, y = count, np.float32(x).item(), np.float32(y).item()  # compared as they are stored
    while at > 0 and (slots[at - 1].x > x or (slots[at - 1].x == x and slots[at - 1].y > y)):
        slots[at] = slots[at - 1]
        at -= 1
    _set_object(slots[at], x, y, width, height, area, heading)
    return count + 1


@kernel
def mark_terrain(
    grid: Array,
    layer: int,
    cell_px: float,
    grow_px: float,
    box: tuple[float, float, float, float],
) -> None:
    """Set a layer's bit in each cell whose centre is within grow_px of a box's inside."""
    left, top, right, bottom = box
    bit = np.uint8(1 << layer)
    first = max(0, math.ceil((top - grow_px) / cell_px - 0.5))
    for j in range(first, min(grid.shape[0], math.ceil((bottom + grow_px) / cell_px - 0.5))):
        y = (j + 0.5) * cell_px
        reach = math.sqrt(max(0.0, grow_px**2 - max(0.0, top - y, y - bottom) ** 2))
        start = max(0, math.ceil((left - reach) / cell_px - 0.5))
        cells = grid[j, start : max(start, math.ceil((right + reach) / cell_px - 0.5))]
        for i in range(len(cells)):
            cells[i] |= bit
