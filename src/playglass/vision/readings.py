"""Read a profile's numbers: from the title, a bar, digits, a count of icons or a hook."""

import contextlib
import math
import re

from playglass.compiled import Array
from playglass.profile.patterns import search
from playglass.profile.readings import Bar, Reading
from playglass.profile.schema import Profile
from playglass.vision.digits import DigitReader
from playglass.vision.numbers import Notation, Unreadable, whole_number_at
from playglass.vision.regions import count_pixels, extent
from playglass.vision.view import Palette, View

_WHOLE = 0.97  # of a bar's length must have one of its two colours
_LONGEST = 100
_BLANK = "its region is blank. If that stands for 0, add such a sample as 0.png"


class Readings:
    def __init__(self, profile: Profile, palette: Palette, real_time: bool) -> None:
        self._profile, self._bits = profile, palette.bits
        self._classes = list(profile.objects)
        self.digits = {
            name: DigitReader(each.digits, palette, profile.game.size, real_time)
            for name, each in profile.readings.items()
            if each.digits
        }
        self._notations = {n: Notation(r.field, r.decimals) for n, r in profile.readings.items()}
        for name, reader in self.digits.items():
            for text in reader.lessons.decoder.sample_texts:
                with contextlib.suppress(Unreadable):
                    self._notations[name].value(str(text))
        self.reasons: dict[str, str] = {}
        """Why each reading that the last frame lacks was unreadable."""

    def read(self, view: View, title: str, counts: Array, out: Array) -> int:
        """Fill `out`, and return a bit for each reading whose place is blank."""
        self.reasons, blank = {}, 0
        for index, (name, reading) in enumerate(self._profile.readings.items()):
            try:
                out[index] = self._value(name, reading, view, title, counts)
            except Unreadable as fault:
                out[index], self.reasons[name] = math.nan, str(fault)
                blank |= (str(fault) == _BLANK) << index
        return blank

    def _value(self, name: str, reading: Reading, view: View, title: str, counts: Array) -> float:
        if reading.bar:
            return self._read_bar(view, reading.bar)
        if reading.count:
            return counts[self._classes.index(reading.count)]
        if reading.digits:
            text = self.digits[name].read(view.crop(reading.digits.region))
            if not text and self.digits[name].blank_is_zero:
                return 0
        elif reading.title is not None:
            if (match := search(reading.title, title)) is None:
                raise Unreadable(f"the title {title!r:.80} does not match its pattern")
            if match[1] is None:
                raise Unreadable(f"the title {title!r:.80} leaves it out")
            if not (text := whole_number_at(match)).strip():
                if re.match(r" ?[-−–]?[0-9]", title[match.end(1) :]):
                    raise Unreadable(f"its pattern stops short of the number in {title!r:.80}")
                return 0  # the title has its label, and nothing after it
        elif (value := self._profile.hooks[name](view.rgb)) is not None and math.isfinite(value):
            return value
        else:
            raise Unreadable("its hook gave no number")
        if not text:
            raise Unreadable(_BLANK)
        return self._notations[name].value(text[:_LONGEST])

    def _read_bar(self, view: View, bar: Bar) -> float:
        left, top, right, bottom = view.box(bar.region)
        x, y, upright = (left + right) // 2, (top + bottom) // 2, bar.fills in ("up", "down")
        line = (x, top, x + 1, bottom) if upright else (left, y, right, y + 1)
        (start, stop), bit = line[upright::2], self._bits[bar.colour]
        if bar.empty:
            known = count_pixels(view.runs, bit | self._bits[bar.empty], line)
            if known < min(_WHOLE * (stop - start), stop - start - 2):
                raise Unreadable("its bar is covered, or has other colours")
        first, last = extent(view.runs, bit, line)[upright::2]
        filled = max(0, last - start if bar.fills in ("right", "down") else stop - first)
        return round(filled / (stop - start) * bar.full / bar.step) * bar.step
