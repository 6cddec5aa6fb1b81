"""Teach a reader for each place where a number seems to stand, and follow it through the play."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers import labels
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.series import Shown
from playglass.discovery.numbers.spots import Spot, labels_of, overlap, shared, turned_back, upright
from playglass.discovery.text import Box
from playglass.profile.readings import Digits
from playglass.vision.digits import TURNS, DigitReader
from playglass.vision.frames import cut
from playglass.vision.lines import columns_of, rows_of, tall_pieces
from playglass.vision.numbers import Notation, Unreadable

_MOST_PLACES, _MOST_FOLLOWED, _TRIAL_FRAMES, _TRIAL_FAILURES, _LEAST_READABLE = 30, 12, 24, 6, 0.3
_ROOM = 9  # heights to either side, for more digits and for a label that moves with them


def numbers_on_screen(film: Film, spots: list[Spot], words: list[Spot]) -> list[Shown]:
    spots = [
        s
        for s in spots
        if s.is_detected or not any(_inside(s.box, w.box, 0) and len(w.text) > 3 for w in words)
    ]
    places = [
        place
        for place in _places(spots)
        if len(place) > 1
        or len(place[0].text) > 1
        or not place[0].is_detected
        or _label(place[0], words, spots, film.size)
    ]
    names = {id(place): _label(place[0], words, spots, film.size) for place in places}
    places.sort(key=lambda place: -_promise(place, names[id(place)]))
    exact = [
        (spot, names[id(place)])
        for place in places[:_MOST_PLACES]
        for spot in _made_exact(film, place)
    ]
    neighbours, found = [spot for spot, _ in exact], list[Shown]()
    lengthy = [spot for spot in spots if spot.is_detected and len(spot.text) > 1]
    for spot, label in exact:
        if len(found) < _MOST_FOLLOWED and not any(overlap(spot.box, each.box) for each in found):
            label = _label(spot, words, neighbours, film.size) or label
            found += _follow(
                film, spot, _region(spot, neighbours + lengthy, words, film.size), label
            )
    return found


def number_in_box(film: Film, box: Box) -> list[Shown]:
    """Return the number that the user has pointed at."""
    width, height = box[2:]
    for reads in ("up", "down", "right") if height > 1.5 * width else ("right",):
        place = [Spot("", box, index, reads) for index in film.spread(6)]
        for spot in _made_exact(film, place, margin=False, tries=6):
            left, top, wide, high = _region(spot, [], [], film.size)
            # It may outgrow the box, but what stands beside the box now may be another number.
            for region in (left, top, wide, high), box:
                found = list(_follow(film, spot, region, ""))
                if found and found[0].box and _inside(found[0].box, box, spot.box[3] // 2):
                    return found
    return []


def _inside(box: Box, outer: Box, slack: int) -> bool:
    return all(
        outer[i] - slack <= box[i] and box[i] + box[i + 2] <= outer[i] + outer[i + 2] + slack
        for i in range(2)
    )


def _places(spots: list[Spot]) -> list[list[Spot]]:
    """Gather the spots that lie on one another, the likeliest to be whole first."""
    places: list[list[Spot]] = []
    for spot in sorted(spots, key=lambda spot: (not spot.is_detected, -len(spot.text))):
        for place in places:
            if place[0].reads == spot.reads and overlap(place[0].box, spot.box):
                place.append(spot)
                break
        else:
            places.append([spot])
    return places


def _promise(place: list[Spot], label: str) -> float:
    texts, role = {spot.text for spot in place}, labels.role_of(label)
    named = {labels.SCORE: 6, labels.LIVES: 5, labels.OTHER: -2}.get(role, 0)
    return named + 2 * (len(texts) > 1) + min(3, len(place[0].text)) + min(4, len(place)) / 2


def _label(spot: Spot, words: list[Spot], numbers: list[Spot], size: tuple[int, int]) -> str:
    """Return the nearest word by it."""
    words, numbers = ([s for s in some if s.reads == spot.reads] for some in (words, numbers))
    boxes = ([upright(s.box, s.reads, size) for s in some] for some in (words, numbers))
    near = labels_of(upright(spot.box, spot.reads, size), *boxes)
    return words[near[0]].text if near else ""


def _made_exact(film: Film, place: list[Spot], margin: bool = True, tries: int = 3) -> list[Spot]:
    """Return the number of a place with the box of its ink; or two, if a space parts them."""
    for spot in {spot.frame: spot for spot in place[::-1]}.values().__reversed__():
        if (tries := tries - 1) < 0:
            break
        x, y, width, height = upright(spot.box, spot.reads, film.size)
        around = _grown(
            (x, y, width, height),
            height * margin,
            max(2, height // 6) * margin,
            spot.reads,
            film.size,
        )
        region = turned_back(around, spot.reads, film.size) if spot.reads != "right" else around
        reader = _reader(region, spot.reads, film)
        crop = _crop(film, spot.frame, region)
        if reader.begin(crop, (x - around[0], x - around[0] + width)):
            name, _, number, _ = reader.lessons.samples[0]
            top, bottom = rows_of(number)
            boxes = [
                (around[0] + a, around[1] + top, b - a, bottom - top)
                for a, b in _parted(number[top:bottom])
            ]
            return [
                Spot(name, _back(box, spot.reads, film.size), spot.frame, spot.reads)
                for box in boxes
            ]
    return []


def _parted(band: Array) -> list[tuple[int, int]]:
    """Return the columns of a number, or of two with a space between that is not for thousands."""
    pieces = np.array(tall_pieces(band))
    if len(pieces) >= 4:
        pitches = np.diff(pieces.mean(axis=1))
        at = int(pitches.argmax()) + 1
        if pitches[at - 1] > 1.7 * np.median(pitches) and (at > 3 or (len(pieces) - at) % 3):
            return [
                (int(pieces[0, 0]), int(pieces[at - 1, 1])),
                (int(pieces[at, 0]), int(pieces[-1, 1])),
            ]
    return [columns_of(band)]


def _back(box: Box, reads: str, size: tuple[int, int]) -> Box:
    return box if reads == "right" else turned_back(box, reads, size)


def _grown(box: Box, across: int, down: int, reads: str, size: tuple[int, int]) -> Box:
    x, y, width, height = box
    right, bottom = size if reads == "right" else size[::-1]
    left, top = max(0, x - across), max(0, y - down)
    return left, top, min(right, x + width + across) - left, min(bottom, y + height + down) - top


def _region(spot: Spot, numbers: list[Spot], words: list[Spot], size: tuple[int, int]) -> Box:
    """Return room for the number to grow in, short of another with no word between them."""
    own = x, _, width, height = upright(spot.box, spot.reads, size)
    left, top, wide, high = _grown(own, _ROOM * height, max(2, height // 4), spot.reads, size)
    right = left + wide
    others, between = (
        [
            box
            for s in some
            if s.reads == spot.reads and shared(own, box := upright(s.box, s.reads, size), 1) > 0.5
        ]
        for some in (numbers, words)
    )
    for other in others:
        start, stop = min(x + width, other[0] + other[2]), max(x, other[0])
        if start < stop and not any(start < word[0] + word[2] / 2 < stop for word in between):
            berth = min((stop - start) // 2, 2 * height)
            if other[0] < x:
                left = max(left, start + berth)
            else:
                right = min(right, stop - berth)
    return _back((left, top, right - left, high), spot.reads, size)


def _reader(region: Box, reads: str, film: Film) -> DigitReader:
    return DigitReader(Digits.model_validate({"region": region, "reads": reads}), None, film.size)


def _crop(film: Film, index: int, region: Box) -> Array:
    return np.ascontiguousarray(cut(film.frames[index], region, film.size))


def _follow(film: Film, spot: Spot, region: Box, label: str) -> Iterator[Shown]:
    """Yield the number at a spot, if it can be read there through much of the play."""
    reader = _reader(region, spot.reads, film)
    start = upright(spot.box, spot.reads, film.size)[0] - upright(region, spot.reads, film.size)[0]
    columns = start, start + spot.box[2 if spot.reads == "right" else 3]
    if not reader.begin(_crop(film, spot.frame, region), columns):
        return
    reader.least_sightings, reader.credit = 2, _TRIAL_FAILURES
    trial = [_crop(film, index, region) for index in film.spread(_TRIAL_FRAMES)]
    if (
        np.mean([bool(text) for text in _texts(reader, trial)]) < _LEAST_READABLE / 2
        and len(reader.digits) < 3
    ):
        return
    reader.credit = _TRIAL_FAILURES + 2 * len(reader.digits)
    crops = [_crop(film, index, region) for index in range(len(film.frames))]
    _texts(reader, crops)
    reader.credit = 0
    texts = _texts(reader, crops)
    if (readable := float(np.mean([bool(text) for text in texts]))) < _LEAST_READABLE / 3:
        return
    fields = {"field": 1} if sum("/" in text for text in texts) > readable * len(texts) / 2 else {}
    notation, values = Notation(fields.get("field"), None), np.full(len(texts), math.nan)
    for index, text in enumerate(texts):
        with contextlib.suppress(Unreadable):
            values[index] = notation.value(text)
    digits = {"region": list(region)} | ({} if spot.reads == "right" else {"reads": spot.reads})
    ink = np.rot90(np.any([s.number for s in reader.lessons.samples], axis=0), -TURNS[spot.reads])
    (left, right), (top, bottom) = columns_of(ink), rows_of(ink)
    box = region[0] + left, region[1] + top, right - left, bottom - top
    clock = sum(":" in text for text in texts) > readable * len(texts) / 2
    yield Shown(
        "digits",
        "time" if clock else label,
        film.at_every_frame(values),
        {"digits": digits} | fields,
        readable,
        box,
        reader,
    )


def _texts(reader: DigitReader, crops: list[Array]) -> list[str]:
    """Return what each crop reads as, which is empty if it is unreadable."""
    known: dict[bytes, str] = {}
    for crop in crops:
        if not known.get(key := crop.tobytes()):
            try:
                known[key] = reader.read(crop)
            except Unreadable:
                known[key] = ""
    return [known[crop.tobytes()] for crop in crops]
