"""Find a profile's objects: as blobs, as sprites, or by a hook."""

import math

import numpy as np

from playglass.compiled import Array, kernel
from playglass.errors import PlayglassError
from playglass.profile.schema import Profile
from playglass.profile.seeing import ObjectClass
from playglass.scene import add_object, clear_objects
from playglass.vision.blobs import BLOB, HEADINGS, Finder, find_objects
from playglass.vision.frames import frame_box
from playglass.vision.scan import ANY_COLOUR
from playglass.vision.sprites import SpriteFinder
from playglass.vision.view import Palette, View


class Objects:
    def __init__(self, profile: Profile, palette: Palette) -> None:
        self._profile, self._bits = profile, palette.bits
        self._sprites = {n: SpriteFinder(c.sprite) for n, c in profile.objects.items() if c.sprite}
        self._scale = 0.0, 0.0

    def find(self, view: View, foreground: Array, slots: Array, counts: Array) -> None:
        """Fill one row of a Scene. foreground holds the runs that differ from the background."""
        if view.scale != self._scale:
            self._scale = view.scale
            # Room for a run at every pixel; memory that is never touched costs nothing.
            self._blobs = np.empty((2, view.frame.size // 4), BLOB)
            self._finders = [self._finder(each, view) for each in self._profile.objects.values()]
        for index, (name, wanted) in enumerate(self._profile.objects.items()):
            found = None
            if wanted.sprite:
                box = frame_box(wanted.region, view.size, view.native)
                found = self._sprites[name].find(view.native, box)
            elif wanted.python:
                found = _as_rows(name, self._profile.hooks[name](view.rgb))
            else:
                runs = foreground if wanted.foreground else view.runs
                counts[index] = find_objects(runs, self._finders[index], self._blobs, slots[index])
            if found is not None:
                counts[index] = _fill(found, wanted.max_count, slots[index])
            for other in map(list(self._profile.objects).index, wanted.apart_from):
                others = slots[other, : counts[other]]
                counts[index] = _keep_apart(slots[index], counts[index], others)

    def _finder(self, wanted: ObjectClass, view: View) -> Finder:
        core, (across, down) = wanted.core, view.scale
        return Finder(
            bit=self._bits[wanted.colour] if wanted.colour else ANY_COLOUR,
            box=view.box(wanted.region),
            gap=(round(wanted.merge_px * across), round(wanted.merge_px * down)),
            scale=view.scale,
            area=wanted.area,
            width=wanted.width,
            height=wanted.height,
            max_count=wanted.max_count,
            core_bit=self._bits[core.colour] if core else 0,
            core_area=core.area if core else (0.0, 0.0),
            core_within_px=core.within_px if core else 0.0,
            heading=HEADINGS.index(wanted.heading),
        )


def _as_rows(name: str, given: object) -> Array:
    rows = []
    try:
        for each in given:  # type: ignore[attr-defined]
            x, y, width, height, degrees = (*map(float, each), *(1.0, 1.0, 0.0)[len(each) - 2 :])
            rows.append((x, y, width, height, width * height, math.radians(degrees)))
        if np.isfinite(rows).all():
            return np.array(rows).reshape(-1, 6)
    except (TypeError, ValueError):
        pass
    raise PlayglassError(
        f"The hook {name!r} returned {given!r:.80}. Return a list of (x, y), (x, y, width, height) "
        "or (x, y, width, height, degrees)."
    )


@kernel
def _fill(found: Array, max_count: int, slots: Array) -> int:
    clear_objects(slots, len(slots))
    count = 0
    for each in found:
        x, y, width, height, area, heading = each[0], each[1], each[2], each[3], each[4], each[5]
        count = add_object(slots, count, max_count, x, y, width, height, area, heading)
    return count


@kernel
def _keep_apart(slots: Array, count: int, others: Array) -> int:
    kept = 0
    for i in range(count):
        inside = False
        for other in others:
            across, down = abs(slots[i].x - other.x), abs(slots[i].y - other.y)
            inside |= across <= other.width / 2 and down <= other.height / 2
        slots[kept] = slots[i]
        kept += not inside
    clear_objects(slots[kept:], count - kept)
    return kept
