"""Teach a reader for each place where a number seems to stand, and follow it through the play."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers import labels
from playglass.discovery.numbers.boxes import Turn, grown, inside, nearest_label, overlap, room_for
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.series import Shown
from playglass.discovery.numbers.spots import Spot
from playglass.discovery.text import Box
from playglass.profile.readings import Digits
from playglass.vision.digits import DigitReader
from playglass.vision.frames import cut
from playglass.vision.lessons import first_sample, sample_in_place
from playglass.vision.lines import Span, columns_of, rows_of, tall_pieces
from playglass.vision.numbers import Notation, Unreadable

_MOST_PLACES, _MOST_FOLLOWED, _TRIES = 24, 12, 3
_ALWAYS, _WORK_S = 6, 5
T = TypeVar("T")
_TRIAL_FRAMES, _TRIAL_FAILURES, _LEAST_READABLE = 24, 5, 0.12


def numbers_on_screen(film: Film, spots: list[Spot], words: list[Spot]) -> list[Shown]:
    places = [(place, _label(place[0], words, spots, film)) for place in _places(spots, words)]
    places.sort(key=lambda each: -_promise(*each))
    exact = [
        spot
        for place, _ in _while_cheap(places[:_MOST_PLACES])
        for spot in _made_exact(film, place)
    ]
    exact = [s for s in exact if not any(inside(s.box, word.box, 2) for word in words)]
    neighbours = exact + [spot for spot in spots if spot.is_detected and len(spot.text) > 1]
    found: list[Shown] = []
    for spot in _while_cheap(exact):
        if len(found) < _MOST_FOLLOWED and not any(overlap(spot.box, each.box) for each in found):
            turn = Turn(spot.reads, film.size)
            region = room_for(turn.box(spot.box), *_level(turn, neighbours, words), turn.size)
            found += _follow(film, spot, turn.back(region), _label(spot, words, exact, film))
    return found


def _while_cheap(items: list[T]) -> Iterator[T]:
    """Yield the first few, and the less promising rest only until they have cost much work."""
    deadline_s = time.thread_time() + _WORK_S
    for index, item in enumerate(items):
        if index < _ALWAYS or time.thread_time() < deadline_s:
            yield item


def number_in_box(film: Film, box: Box) -> list[Shown]:
    """Return the number that the user has pointed at."""
    for reads in ("up", "down", "right") if box[3] > 1.5 * box[2] else ("right",):
        turn, place = Turn(reads, film.size), [Spot("", box, i, reads) for i in film.spread(6)]
        for spot in _made_exact(film, place, is_loose=True):
            # It may outgrow the box, but what stands beside the box may be another number.
            for region in turn.back(room_for(turn.box(spot.box), [], [], turn.size)), box:
                found = list(_follow(film, spot, region, ""))
                if found and found[0].box and inside(found[0].box, box, min(spot.box[2:])):
                    return found
    return []


def _places(spots: list[Spot], words: list[Spot]) -> list[list[Spot]]:
    """Gather the spots that lie on one another, the likeliest to be whole first."""
    places: list[list[Spot]] = []
    for spot in sorted(spots, key=lambda spot: (not spot.is_detected, -len(spot.text))):
        same = (p for p in places if p[0].reads == spot.reads and overlap(p[0].box, spot.box))
        if place := next(same, None):
            place.append(spot)
        elif spot.is_detected or not any(
            inside(spot.box, w.box) and len(w.text) > 3 for w in words
        ):
            places.append([spot])
    return places


def _promise(place: list[Spot], label: str) -> float:
    named = {labels.SCORE: 6, labels.LIVES: 5, labels.OTHER: -2}.get(labels.role_of(label), 0)
    changes = len({spot.text for spot in place}) > 1
    return named + 2 * changes + min(3, len(place[0].text)) + min(4, len(place)) / 2


def _level(turn: Turn, *groups: list[Spot]) -> tuple[list[Box], list[Box]]:
    """Return the boxes of two groups' spots that read this way, turned upright."""
    a, b = ([turn.box(s.box) for s in spots if s.reads == turn.reads] for spots in groups)
    return a, b


def _label(spot: Spot, words: list[Spot], numbers: list[Spot], film: Film) -> str:
    turn, own = Turn(spot.reads, film.size), [word for word in words if word.reads == spot.reads]
    index = nearest_label(turn.box(spot.box), *_level(turn, own, numbers))
    return "" if index is None else own[index].text


def _made_exact(film: Film, place: list[Spot], is_loose: bool = False) -> list[Spot]:
    """Return the number of a place with its ink; or two numbers, if a space parts them."""
    spots = [s for i, s in enumerate(place) if all(s.frame != other.frame for other in place[:i])]
    # The detector's box may cut a digit off, but a wider one may take in the end of a label.
    tries = [(spot, False) for spot in spots[: None if is_loose else _TRIES]]
    for spot, is_tight in tries + [(spot, True) for spot in spots[:2] if spot.is_detected]:
        turn = Turn(spot.reads, film.size)
        box = x, _, width, height = turn.box(spot.box)
        across = height // 5 if is_tight else height
        around = box if is_loose else grown(box, across, max(2, height // 6), turn.size)
        crop = turn.picture(cut(film.frames[spot.frame], turn.back(around), film.size))
        sample = first_sample(crop, (x - around[0], x - around[0] + width))
        if sample and not (is_tight and len(sample.name) != len(spot.text)):
            top, bottom = rows_of(sample.number)
            parts, done = [], 0
            for (start, stop), count in _parted(sample.number[top:bottom], len(sample.name)):
                own = turn.back((around[0] + start, around[1] + top, stop - start, bottom - top))
                name, ink = sample.name[done : done + count], sample.number[top:bottom, start:stop]
                parts.append(Spot(name, own, spot.frame, spot.reads, ink=ink))
                done += count
            return parts
    return []


def _parted(band: Array, digits: int) -> list[tuple[Span, int]]:
    """Return the columns and the length of each number that a space, not for thousands, parts."""
    pieces = np.array(tall_pieces(band))
    if len(pieces) != digits or digits < 4:
        return [(columns_of(band), digits)]
    pitches = np.diff(pieces.mean(axis=1))
    groups = np.split(pieces, np.flatnonzero(pitches > 1.7 * np.median(pitches)) + 1)
    if (len(groups[0]) <= 3 and all(len(group) == 3 for group in groups[1:])) or len(groups) == 1:
        return [(columns_of(band), digits)]
    return [((int(group[0, 0]), int(group[-1, 1])), len(group)) for group in groups]


def _follow(film: Film, spot: Spot, region: Box, label: str) -> Iterator[Shown]:
    """Yield the number at a spot, if it can be read there through some of the play."""
    assert spot.ink is not None
    turn = Turn(spot.reads, film.size)
    settings = {"region": list(region)} | ({"reads": spot.reads} if turn.turns else {})
    reader = DigitReader(Digits.model_validate(settings), None, film.size)
    crops = [np.ascontiguousarray(cut(frame, region, film.size)) for frame in film.frames]
    (x, y, *_), (left, top, *_) = turn.box(spot.box), turn.box(region)
    sample = sample_in_place(
        spot.text, turn.picture(crops[spot.frame]), spot.ink, x - left, y - top
    )
    if not reader.begin(sample):
        return
    reader.least_sightings, reader.credit = 2, _TRIAL_FAILURES
    trial = _texts(reader, [crops[index] for index in film.spread(_TRIAL_FRAMES)])
    if _share(trial) < _LEAST_READABLE and len(reader.digits) < 3:
        return
    reader.credit = _TRIAL_FAILURES + 4 * len(reader.digits)
    _texts(reader, crops)
    reader.credit = -math.inf
    texts = _texts(reader, crops)
    if _share(texts) < _LEAST_READABLE or (reader.digits == {1} and len(set(texts) - {""}) > 1):
        return
    fields = {"field": 1} if 2 * _share(texts, "/") > _share(texts) else {}
    ink = np.any([sample.number for sample in reader.lessons.samples], axis=0)
    (start, stop), (high, low) = columns_of(ink), rows_of(ink)
    yield Shown(
        "digits",
        "time" if 2 * _share(texts, ":") > _share(texts) else label,
        film.at_every_frame(_values(texts, Notation(fields.get("field"), None))),
        {"digits": settings} | fields,
        turn.back((left + start, top + high, stop - start, low - high)),
        reader,
    )


def _texts(reader: DigitReader, crops: list[Array]) -> list[str]:
    """Return what each crop reads as, which is empty if it is unreadable."""
    known: dict[bytes, str] = {}
    for crop in crops:
        if not known.get(key := crop.tobytes()) and (key not in known or reader.credit >= 1):
            try:
                known[key] = reader.read(crop)
            except Unreadable:
                known[key] = ""
    return [known[crop.tobytes()] for crop in crops]


def _share(texts: list[str], having: str = "") -> float:
    return sum(bool(text) and having in text for text in texts) / len(texts)


def _values(texts: list[str], notation: Notation) -> Array:
    values = np.full(len(texts), math.nan)
    for index, text in enumerate(texts):
        with contextlib.suppress(Unreadable):
            values[index] = notation.value(text)
    return values
