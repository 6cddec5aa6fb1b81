"""Read a number in a game's own font, and learn the digits that no sample shows as they come."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from playglass.compiled import Array
from playglass.errors import ProfileError
from playglass.profile.readings import Digits, sample_files
from playglass.vision.frames import read_image, sample_of
from playglass.vision.inks import likely_inks
from playglass.vision.lessons import AnyInk, Lessons
from playglass.vision.lines import within
from playglass.vision.lossy import is_lossy, restored
from playglass.vision.numbers import Unreadable
from playglass.vision.placing import after_label
from playglass.vision.samples import TURNS, Sample, taught_sample
from playglass.vision.view import Palette

MAX_SAMPLE_PIXELS = 1000 * 200
_MOST_INKS, _TRIES = 4, 5
_FAILURES, _READS_PER_FAILURE = 60, 25  # what fruitless questions to the recogniser may cost
_LOST_READS = 150


class DigitReader:
    """In `real_time` it never waits for the recogniser, and a new digit is unreadable meanwhile."""

    def __init__(
        self,
        settings: Digits,
        palette: Palette | None,
        size: tuple[int, int],
        real_time: bool = False,
    ) -> None:
        self._settings, self._palette, self._turns = settings, palette, TURNS[settings.reads]
        self._label = (
            self._inked(self._upright(read_image(settings.after)), settings.after)
            if settings.after
            else None
        )
        self._colour = self._own_ink if settings.colour else None
        self.blank_is_zero = False
        self.lessons = self._load(size)
        self._inks = self.lessons.inks
        """The one that served last comes first."""
        self._given = len(self.lessons.samples)
        self._is_told = bool(self._given)
        self.least_sightings = 2 if real_time else 1
        """A sprite in the digits' colour can make a shape, but seldom the same one twice."""
        self._worker = ThreadPoolExecutor(1) if real_time else None
        self._study: Future[None] | None = None
        self._sightings, self._tries = Counter[bytes](), Counter[int]()
        self.credit, self._read, self._missed = float(_FAILURES), 0, 0

    @property
    def digits(self) -> set[int]:
        return self.lessons.decoder.digits

    def read(self, crop: Array) -> str:
        """Return the digits and marks as text, which is empty if the region is blank."""
        crop = self._upright(crop)
        self.credit = min(_FAILURES, self.credit + 1 / _READS_PER_FAILURE)
        lessons, found = self.lessons, self._decode(crop)
        if self._settings.learns and not (found and isinstance(found, str)):
            self._ask(crop)
            found = found if lessons is self.lessons else self._decode(crop)
        if isinstance(found, Unreadable):
            raise found
        if found:
            self._read, self._missed = self._read + 1, 0
        # Its place has told the number from its neighbours, so a space is only wide lettering.
        return found if self.lessons.alone else found.replace(" ", "")

    def begin(self, sample: Sample) -> bool:
        """Start from a sample, which says which number is meant. Return whether it is readable."""
        if first := self.lessons.with_sample(sample):
            self._inks, self.lessons, self._is_told = first.inks, first, True
        return first is not None

    def save(self, folder: Path) -> None:
        """Write what it has been taught since it was made into a folder of samples."""
        for index, sample in list(enumerate(self.lessons.samples))[self._given :]:
            name, data = sample.as_file(index, self._turns)
            if not (folder / name).exists():
                (folder / f".{name}.part").write_bytes(data)
                (folder / f".{name}.part").replace(folder / name)

    def _decode(self, crop: Array) -> str | Unreadable:
        lessons, found = self.lessons, list[str | Unreadable]()
        if not lessons.samples:
            blank = not (self._own_ink(crop).any() if self._settings.colour else likely_inks(crop))
            return "" if blank else Unreadable("no number has been made out in its region yet")
        for ink in self._inks_to_try(crop, lessons):
            try:
                found.append(lessons.read(crop, ink))
            except Unreadable as fault:
                found.append(fault.with_traceback(None))
            if found[-1] and isinstance(found[-1], str):
                if len(found) > 1:
                    self._inks = list(dict.fromkeys([ink, *self._inks]))[:_MOST_INKS]
                return found[-1]
        return found[0]

    def _inks_to_try(self, crop: Array, lessons: Lessons) -> Iterator[AnyInk]:
        """Other colours are tried only if the number is not there in those that it has had."""
        yield from self._inks
        if not (self._colour or self._seen_inks(crop, lessons)):
            yield from lessons.other_inks(crop)

    def _seen_inks(self, crop: Array, lessons: Lessons) -> dict[AnyInk, Array]:
        """Return those of its inks in which something stands where the number should."""
        return {ink: ink(crop) for ink in self._inks if lessons.shows(ink(crop))}

    def _ask(self, crop: Array) -> None:
        self._missed += 1
        if self._study is not None and self._study.done():
            self._study.result()
            self._study = None
        key = hash((self._inks[0](crop) if self._seen_inks(crop, self.lessons) else crop).tobytes())
        if self._study is None and self.credit >= 1 and self._tries[key] < _TRIES:
            if len(self._tries) + len(self._sightings) > 10_000:
                self._tries.clear()
                self._sightings.clear()
            self._tries[key] += 1
            is_stuck = self._tries[key] == _TRIES
            if self._worker:
                self._study = self._worker.submit(self._learn, crop.copy(), is_stuck)
            else:
                self._learn(crop.copy(), is_stuck)

    def _learn(self, crop: Array, is_stuck: bool) -> None:
        lessons = self.lessons
        if not self._is_told and self._missed > max(_LOST_READS, 3 * self._read):
            # What it learned first was no part of play, but of a title screen, say.
            lessons = lessons.forgotten()
        inks = self._seen_inks(crop, lessons) if lessons.inks else {}
        inks = inks if inks and not is_stuck else lessons.other_inks(crop) | inks
        seen = len(self._sightings)
        if better := lessons.after_study(crop, inks, self._sightings, self.least_sightings):
            self._inks, self.lessons, self._missed, self._tries = better.inks, better, 0, Counter()
        else:
            self.credit -= 0.2 if len(self._sightings) > seen else bool(inks)  # it may come again

    def _load(self, size: tuple[int, int]) -> Lessons:
        settings = self._settings
        files = sample_files(settings.samples) if settings.samples else []
        loaded: dict[Path, Sample] = {}
        for name, path in sorted(files, key=lambda file: _order(file[1])):
            picture = self._upright(sample_of(read_image(path, True), settings.region, size))
            if self._palette and settings.colour and is_lossy(path):
                picture = restored(picture, self._palette.colours[settings.colour])
            blank = not (self._own_ink(picture).any() if settings.colour else likely_inks(picture))
            if name == "0" and blank and len(files) > 1:
                self.blank_is_zero = True
            else:
                loaded[path] = taught_sample(name, picture) or self._sample(name, picture, path)
        samples = list(loaded.values())
        lessons = Lessons(samples, self._colour, self._label)
        for index in lessons.decoder.misread:
            raise ProfileError(
                f"{list(loaded)[index]} does not read as {samples[index].name} with the digits "
                "that the samples teach. Check each file's name, and that the number alone has "
                "the colour in it."
            )
        return lessons

    def _sample(self, name: str, picture: Array, path: Path) -> Sample:
        """Find the number in a picture that the user took."""
        if self._settings.colour:
            mask = self._inked(picture, path)
            span = None if self._label is None else after_label(self._label, mask)
            return Sample(name, picture, within(mask, span) if span else mask)
        width, height = self._settings.region[2:]
        whole = picture.shape[:2] == ((width, height) if self._turns else (height, width))
        blank = Lessons([], None)
        for _, number, beside in blank.locate(picture, blank.other_inks(picture)):
            return Sample(name, picture, number, beside if whole else None)
        raise ProfileError(f"No number was made out in {path}. Give the digits' `colour`.")

    def _upright(self, picture: Array) -> Array:
        return np.ascontiguousarray(np.rot90(picture, self._turns)) if self._turns else picture

    def _own_ink(self, picture: Array) -> Array:
        assert self._palette is not None
        return self._palette.mask(picture, str(self._settings.colour))

    def _inked(self, picture: Array, path: object) -> Array:
        mask = self._own_ink(picture)
        if not mask.any() or mask.size > MAX_SAMPLE_PIXELS:
            raise ProfileError(
                f"{path} has no pixel of the colour {self._settings.colour!r}, or is neither a "
                "crop nor a screenshot of game.size. Check the colour and the region."
            )
        return mask


def _order(path: Path) -> tuple[int, str]:
    """Taught samples come last, as they were taught."""
    _, taught, index = path.stem.rpartition(" taught ")
    return int(index) if taught and index.isdecimal() else -1, path.name
