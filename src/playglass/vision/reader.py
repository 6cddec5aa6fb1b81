"""Read frames and titles into the rows of a Scene."""

from collections import defaultdict

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, Layout, Scene
from playglass.vision.frames import cut, packed, same_picture
from playglass.vision.objects import Objects
from playglass.vision.readings import Readings
from playglass.vision.regions import count_pixels, extent, find_terrain, measure_cover
from playglass.vision.scan import RUN, is_blank, scan, scan_marked
from playglass.vision.scenery import Backdrop, Panning
from playglass.vision.screens import Screens
from playglass.vision.view import Palette, View


class Vision:
    """Sees what a profile describes, in frames of any size."""

    def __init__(self, profile: Profile, real_time: bool = False) -> None:
        """In `real_time`, new digits are learned on another thread, so that no frame waits."""
        self._profile = profile
        self.palette = palette = Palette(profile)
        self.readings = Readings(profile, palette, real_time)
        self._objects, self._screens = Objects(profile, palette), Screens(profile, palette)
        self._subtracts = any(each.foreground for each in profile.objects.values())
        self._backdrops = defaultdict[int, Backdrop](lambda: Backdrop(profile))
        self._cameras = defaultdict[int, Panning](lambda: Panning(profile))
        self._runs = np.empty((2, 0), RUN)

    def read(
        self,
        frame: Array,
        title: str,
        scene: Scene,
        row: int,
        popup: str | None = None,
        again: bool = False,
    ) -> None:
        """Fill a row from BGRA [H, W, 4], its window's title, and that of any new window.

        A frame that is read `again`, out of turn, teaches the background and the camera nothing.
        """
        profile, state, counts = self._profile, scene.rows[row], scene.counts[row]
        if self._runs.shape[1] < frame.size // 4:
            self._runs = np.empty((2, frame.size // 4), RUN)
        classes, (runs, others) = (self.palette.rules, self.palette.lookup), self._runs
        view = View(frame, profile.game.size, runs[: scan(packed(frame), *classes, runs)])
        if self._subtracts:
            marks = self._backdrops[row].subtract(
                frame, learn=state.screen == NO_SCREEN and not again
            )
            others = others[: scan_marked(packed(frame), marks, *classes, others)]
        self._objects.find(view, others, scene.objects[row], counts)
        self._read_terrain(view, scene.terrain[row])
        state.blank = self.readings.read(view, title, counts, scene.readings[row])
        state.screen = self._screens.showing(view, title, popup, counts)
        if profile.camera and not again:
            state.camera_x, state.camera_y = self._cameras[row].follow(frame)
        if shown := profile.picture:
            way = cv2.COLOR_BGRA2GRAY if shown.grey else cv2.COLOR_BGRA2RGB
            part = cv2.cvtColor(cut(frame, shown.region, view.size), way)
            small = cv2.resize(part, shown.size, interpolation=cv2.INTER_AREA)
            scene.pictures[row] = np.atleast_3d(small).transpose(2, 0, 1)

    def warm_up(self) -> None:
        """Compile everything now, rather than in the middle of a timed step."""
        self.palette.lookup.fill(0)  # claims its memory, which can take 10 ms for one new colour
        width, height = self._profile.game.size
        frame = np.zeros((height, width, 4), np.uint8)
        self.read(frame, "", Layout(*self._profile.scene_sizes).empty_scene(1), 0)
        for measure in (count_pixels, extent):
            measure(self._runs[0, :0], 0, (0, 0, 1, 1))
        is_blank(packed(frame))
        same_picture(frame, frame)
        self._backdrops.clear()

    def _read_terrain(self, view: View, grid: Array) -> None:
        grid.fill(0)
        cell_px = float(self._profile.terrain_cell_px)
        for index, layer in enumerate(self._profile.terrain.values()):
            bit, box = self.palette.bits[layer.colour], view.box(layer.region)
            if layer.cover is None:
                find_terrain(view.runs, bit, box, view.scale, grid, index, cell_px, layer.grow_px)
            else:
                cover, (across, down) = np.zeros(grid.shape), view.scale
                measure_cover(view.runs, bit, box, (cell_px * across, cell_px * down), cover)
                grid[cover >= layer.cover] |= 1 << index
