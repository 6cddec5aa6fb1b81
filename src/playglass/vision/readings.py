"""Read a profile's numbers: from the title, a bar, digits, a count of icons or a hook."""

import math
import re

from playglass.compiled import Array
from playglass.profile.patterns import search
from playglass.profile.readings import Bar
from playglass.profile.schema import Profile
from playglass.vision.digits import DigitReader
from playglass.vision.regions import count_pixels, extent
from playglass.vision.view import Palette, View

_WHOLE = 0.97  # of a bar's length must have one of its two colours
_THOUSANDS = re.compile(r"[,'\s](?=\d{3}(?!\d))")


class Readings:
    def __init__(self, profile: Profile, palette: Palette) -> None:
        self._profile, self._bits = profile, palette.bits
        self._classes = list(profile.objects)
        self.digits = {
            name: DigitReader(each.digits, palette, profile.game.size)
            for name, each in profile.readings.items()
            if each.digits
        }

    def read(self, view: View, title: str, counts: Array, out: Array) -> None:
        for index, (name, reading) in enumerate(self._profile.readings.items()):
            if reading.title is not None:
                value = _in_title(reading.title, title)
            elif reading.bar:
                value = self._read_bar(view, reading.bar)
            elif reading.digits:
                value = self.digits[name].read(view.crop(reading.digits.region))
            elif reading.count:
                value = counts[self._classes.index(reading.count)]
            else:
                value = self._profile.hooks[name](view.rgb)
            out[index] = value if value is not None and math.isfinite(value) else math.nan

    def _read_bar(self, view: View, bar: Bar) -> float:
        left, top, right, bottom = view.box(bar.region)
        x, y, upright = (left + right) // 2, (top + bottom) // 2, bar.fills in ("up", "down")
        line = (x, top, x + 1, bottom) if upright else (left, y, right, y + 1)
        (start, stop), bit = line[upright::2], self._bits[bar.colour]
        if bar.empty:
            known = count_pixels(view.runs, bit | self._bits[bar.empty], line)
            if known < min(_WHOLE * (stop - start), stop - start - 2):
                return math.nan
        first, last = extent(view.runs, bit, line)[upright::2]
        filled = max(0, last - start if bar.fills in ("right", "down") else stop - first)
        return round(filled / (stop - start) * bar.full / bar.step) * bar.step


def _in_title(pattern: str, title: str) -> float:
    match = search(pattern, title)
    try:
        return float(_THOUSANDS.sub("", match[1])) if match and match[1] else math.nan
    except ValueError:
        return math.nan
