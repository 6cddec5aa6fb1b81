"""Read frames and titles into the rows of a Scene."""

import math
import re

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.fields import Region
from playglass.profile.schema import Profile
from playglass.profile.seeing import Bar, ObjectClass, PictureTest, Screen
from playglass.scene import NO_SCREEN, Layout, Scene
from playglass.vision.blobs import BLOB, Finder, find_objects
from playglass.vision.regions import count_pixels, find_terrain, measure_cover, rightmost
from playglass.vision.scan import RUN, Box, is_blank, new_lookup, rule_table, scan


def packed(frame: Array) -> Array:
    """View BGRA [H, W, 4] as uint32 [H, W]."""
    return frame.view(np.uint32).reshape(frame.shape[:2])


class Vision:
    """Sees what a profile describes, in frames of any size."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._bits = {name: 1 << index for index, name in enumerate(profile.colours)}
        self._rules = rule_table(list(profile.colours.values()))
        self._lookup = new_lookup()
        self._classes = {name: index for index, name in enumerate(profile.objects)}
        self._fit(*profile.game.size)

    def read(self, frame: Array, title: str, scene: Scene, row: int) -> None:
        """Fill a row's objects, terrain, readings and screen from BGRA [H, W, 4] and a title."""
        height, width = frame.shape[:2]
        if (width, height) != self._size:
            self._fit(width, height)
        runs = self._runs[: scan(packed(frame), self._rules, self._lookup, self._runs)]
        slots, counts = scene.objects[row], scene.counts[row]
        for index, finder in enumerate(self._finders):
            counts[index] = find_objects(runs, finder, self._blobs, slots[index])
        self._read_terrain(runs, scene.terrain[row])
        for index, reading in enumerate(self._profile.readings.values()):
            scene.readings[row, index] = (
                self._read_bar(runs, reading.bar) if reading.bar else _number(reading.title, title)
            )
        scene.rows["screen"][row] = NO_SCREEN
        for index, screen in enumerate(self._profile.screens.values()):
            if self._shows(screen, frame, title, runs, counts):
                scene.rows["screen"][row] = index
                break

    def warm_up(self) -> None:
        """Compile everything now, rather than in the middle of a timed step."""
        width, height = self._size
        frame = np.zeros((height, width, 4), np.uint8)
        self.read(frame, "", Layout(*self._profile.scene_sizes).empty_scene(1), 0)
        count_pixels(self._runs[:0], 0, self._box(None))
        is_blank(packed(frame))

    def _fit(self, width: int, height: int) -> None:
        self._size = width, height
        self._scale = width / self._profile.game.size[0], height / self._profile.game.size[1]
        # Room for a run at every pixel; memory that is never touched costs nothing.
        self._runs = np.empty(width * height, RUN)
        self._blobs = np.empty((2, width * height), BLOB)
        self._finders = [self._finder(each) for each in self._profile.objects.values()]

    def _box(self, region: Region | None) -> Box:
        left, top, right, bottom = self._profile.box(region)
        x, y = self._scale
        first_x, first_y = round(left * x), round(top * y)
        return (
            first_x,
            first_y,
            max(first_x + 1, round(right * x)),
            max(first_y + 1, round(bottom * y)),
        )

    def _finder(self, wanted: ObjectClass) -> Finder:
        core = wanted.core
        return Finder(
            bit=self._bits[wanted.colour],
            box=self._box(wanted.region),
            gap=(round(wanted.merge_px * self._scale[0]), round(wanted.merge_px * self._scale[1])),
            scale=self._scale,
            area=wanted.area,
            width=wanted.width,
            height=wanted.height,
            max_count=wanted.max_count,
            core_bit=self._bits[core.colour] if core else 0,
            core_area=core.area if core else (0.0, 0.0),
            core_within_px=core.within_px if core else 0.0,
        )

    def _read_terrain(self, runs: Array, grid: Array) -> None:
        grid.fill(0)
        cell_px = float(self._profile.terrain_cell_px)
        for index, layer in enumerate(self._profile.terrain.values()):
            bit, box = self._bits[layer.colour], self._box(layer.region)
            if layer.cover is None:
                find_terrain(runs, bit, box, self._scale, grid, index, cell_px, layer.grow_px)
            else:
                cover, (across, down) = np.zeros(grid.shape), self._scale
                measure_cover(runs, bit, box, (cell_px * across, cell_px * down), cover)
                grid[cover >= layer.cover] |= 1 << index

    def _read_bar(self, runs: Array, bar: Bar) -> float:
        left, top, right, bottom = self._box(bar.region)
        middle = (top + bottom) // 2
        reach = rightmost(runs, self._bits[bar.colour], (left, middle, right, middle + 1))
        return round((reach - left) / (right - left) * bar.full / bar.step) * bar.step

    def _shows(self, screen: Screen, frame: Array, title: str, runs: Array, counts: Array) -> bool:
        if screen.title is not None and re.search(screen.title, title):
            return True
        return bool(screen.picture) and all(
            self._passes(test, frame, runs, counts) for test in screen.picture
        )

    def _passes(self, test: PictureTest, frame: Array, runs: Array, counts: Array) -> bool:
        if test.absent is not None:
            return bool(counts[self._classes[test.absent]] == 0)
        left, top, right, bottom = box = self._box(test.region)
        if test.brightness is not None:
            brightness = sum(cv2.mean(frame[top:bottom, left:right])[:3]) / 3
            return test.brightness[0] <= brightness <= test.brightness[1]
        bit = self._bits[str(test.colour)]
        found, area = count_pixels(runs, bit, box), _area(box)
        if test.border is not None:
            band = max(1, int(test.border * min(right - left, bottom - top)))
            inner = left + band, top + band, right - band, bottom - band
            found, area = found - count_pixels(runs, bit, inner), area - _area(inner)
        return test.share[0] <= found / area <= test.share[1]


def _area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def _number(pattern: str | None, title: str) -> float:
    match = re.search(str(pattern), title)
    try:
        number = float(match[1]) if match and match[1] else math.nan
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan
