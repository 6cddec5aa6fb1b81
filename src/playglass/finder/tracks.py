"""Follow blobs from frame to frame, and sort them into classes by colour and size."""

import numpy as np

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder.edges import Periods, shortest
from playglass.finder.heading import turn_track
from playglass.finder.state import WRITTEN_CLASSES, Known

_REACH_UNITS, _PLAYER_REACH_UNITS = 26.0, 40.0  # from where a track is expected
_TURN_SHARE = 0.15  # of that is what it costs to have stopped or turned instead
_LONGEST_MISS, _ROUNDS = 3, 2
_COLOUR_GAP, _AREA_RATIO = 45.0, 2.2  # within a class: summed over red, green and blue; a factor
_MIXTURE_GAP = 30.0
_COMMON_WIDTH = 2.0  # scraps of scenery come in all sizes, and must not use up the classes
_LOYALTY = 1.6  # how much further a track may stray before it leaves its class


@kernel
def follow(
    known: Known,
    tracks: Array,
    count: int,
    blobs: Array,
    periods: Periods,
    unit: float,
    learns: bool,
) -> int:
    """Bring so many tracks up to date with a frame's blobs, and return their new number."""
    for track in tracks[:count]:
        track.blob = -1
    for index in range(len(blobs)):
        if blobs[index].area and blobs[index].track >= 0:
            tracks[blobs[index].track].blob = index
    for index in range(count):
        if tracks[index].is_player and tracks[index].blob < 0:
            _match_player(tracks[:count], index, blobs, periods, _PLAYER_REACH_UNITS * unit)
    for _ in range(_ROUNDS):
        _match(tracks[:count], blobs, periods, _REACH_UNITS * unit)
    kept = 0
    for index in range(count):
        track = tracks[index]
        if track.blob >= 0:
            _move(track, blobs[track.blob], periods, unit)
            _take_look(known, track, blobs[track.blob], learns)
        else:
            track.missed += 1
            if track.flickers and not track.is_player:
                track.x, track.y = track.x + track.vx, track.y + track.vy
        if track.missed <= _LONGEST_MISS:
            tracks[kept] = tracks[index]
            kept += 1
    for blob in blobs:
        if blob.area and blob.track < 0 and kept < len(tracks):
            track = tracks[kept]
            track.vx = track.vy = track.dx = track.dy = track.heading = 0.0
            track.kind = track.age = track.missed = track.joined = track.idle = track.moves = 0
            track.changed = track.stirred = track.flickers = track.is_player = False
            _take_look(known, track, blob, learns)
            kept += 1
    return kept


@inline
def _match_player(tracks: Array, index: int, blobs: Array, periods: Periods, reach: float) -> None:
    """It has the first choice among the blobs that look much like it, and that were not there."""
    track, least = tracks[index], reach
    for other in range(len(blobs)):
        blob = blobs[other]
        if blob.area and blob.track < 0:
            cost = _distance(track, blob, periods, reach / 2) + 2 * _unlikeness(track, blob)
            if cost < least and not _stood_there(tracks, blob):
                track.blob, least = other, cost
    if track.blob >= 0:
        blobs[track.blob].track = index


@inline
def _stood_there(tracks: Array, blob: Record) -> bool:
    stood = False
    for track in tracks:
        same = track.area == blob.area and _offset(track, blob, (0.0, 0.0)) == (0.0, 0.0)
        stood |= same and track.age > 1 and not (track.is_player or track.missed or track.changed)
    return stood


@inline
def _offset(track: Record, blob: Record, periods: Periods) -> tuple[float, float]:
    x, y = (blob.left + blob.right) / 2, (blob.top + blob.bottom) / 2
    return shortest(x - track.x, y - track.y, periods)


@inline
def _distance(track: Record, blob: Record, periods: Periods, reach: float) -> float:
    x, y = _offset(track, blob, periods)
    return min(abs(x - track.vx) + abs(y - track.vy), abs(x) + abs(y) + _TURN_SHARE * reach)


@inline
def _match(tracks: Array, blobs: Array, periods: Periods, reach: float) -> None:
    """Each free blob asks for its likeliest free track, which takes the best that asked."""
    for track in tracks:
        track.cost = -1.0 if track.blob >= 0 else reach
    for index in range(len(blobs)):
        blob, best, least = blobs[index], -1, reach
        if blob.track >= 0 or not blob.area:
            continue
        for other in range(len(tracks)):
            track = tracks[other]
            cost = _distance(track, blob, periods, reach)
            if cost < least and track.cost >= 0:
                cost += _unlikeness(track, blob)
                best, least = (other, cost) if cost < least else (best, least)
        if best >= 0 and least < tracks[best].cost:
            tracks[best].blob, tracks[best].cost = index, least
    for index in range(len(tracks)):
        if tracks[index].blob >= 0:
            blobs[tracks[index].blob].track = index


@inline
def _unlikeness(track: Record, blob: Record) -> float:
    if blob.kind or track.kind <= WRITTEN_CLASSES:
        return 0.0 if blob.kind == track.kind else np.inf
    colour = abs(blob.red / blob.area - track.red) + abs(blob.green / blob.area - track.green)
    colour += abs(blob.blue / blob.area - track.blue)
    size = abs(blob.right - blob.left - track.width) + abs(blob.bottom - blob.top - track.height)
    return colour / 10 + size / 2 + track.missed


@inline
def _move(track: Record, blob: Record, periods: Periods, unit: float) -> None:
    frames, coasted = 1 + track.missed, track.missed * (track.flickers and not track.is_player)
    dx, dy = _offset(track, blob, periods)
    track.dx, track.dy = (dx + coasted * track.vx) / frames, (dy + coasted * track.vy) / frames
    track.vx = _smoothed(track.vx, track.dx, 1.1 * unit * (track.age > 0))
    track.vy = _smoothed(track.vy, track.dy, 1.1 * unit * (track.age > 0))
    track.changed = bool(track.dx or track.dy or blob.area != track.area)
    track.stirred |= track.changed
    track.moves += abs(track.dx) + abs(track.dy) >= 1
    track.flickers |= track.missed > 0
    track.age, track.missed = track.age + 1, 0


@inline
def _smoothed(speed: float, step: float, noise: float) -> float:
    """A slow thing moves a pixel now and then. A larger change is taken at once."""
    return step if abs(step - speed) > noise else (speed + step) / 2


@inline
def _take_look(known: Known, track: Record, blob: Record, learns: bool) -> None:
    track.x, track.y = (blob.left + blob.right) / 2, (blob.top + blob.bottom) / 2
    turn_track(track, blob.heading)
    if track.joined and track.kind:  # part of it may be hidden, so it keeps its looks
        return
    track.width, track.height, track.area = (
        blob.right - blob.left,
        blob.bottom - blob.top,
        blob.area,
    )
    track.red, track.green = blob.red / blob.area, blob.green / blob.area
    track.blue, track.colours, track.common = blob.blue / blob.area, blob.colours, blob.common
    # The mean of many colours is a dull grey, which these two tell from a thing that is grey.
    channels = track.red, track.green, track.blue
    track.chroma = blob.chroma / blob.area - (max(channels) - min(channels))
    brightness = (track.red + track.green + track.blue) / 3
    track.contrast = np.sqrt(max(0.0, blob.contrast / blob.area - brightness**2))
    across = _side((blob.x / blob.area - track.x) / track.width)
    track.lean = 3 * across + _side((blob.y / blob.area - track.y) / track.height)
    if blob.kind:
        track.kind = blob.kind
    elif not track.kind or _gap(known.classes[track.kind], track) > _LOYALTY:
        track.kind = _classify(known, track, learns)


@inline
def _side(share: float) -> int:
    return 1 + (share > 0.025) - (share < -0.025)


@inline
def _gap(kind: Record, track: Record) -> float:
    """Return how far a track is from a class, where 1 is the class's edge."""
    colour = abs(kind.red - track.red) + abs(kind.green - track.green) + abs(kind.blue - track.blue)
    mixture = abs(kind.chroma - track.chroma) + abs(kind.contrast - track.contrast)
    ratio = (max(kind.area, track.area) + 2) / (min(kind.area, track.area) + 2)
    gap = max(colour / _COLOUR_GAP, mixture / _MIXTURE_GAP, (ratio - 1) / (_AREA_RATIO - 1))
    return (gap / _COMMON_WIDTH if kind.common else gap) + 2 * (kind.common != track.common)


@inline
def _classify(known: Known, track: Record, learns: bool) -> int:
    """Take the first class that fits, not the nearest, so a later one robs no earlier one."""
    totals, nearest, least = known.totals[0], 1 + WRITTEN_CLASSES, np.inf
    for index in range(1 + WRITTEN_CLASSES, totals.classes):
        gap = _gap(known.classes[index], track)
        if gap <= 1:
            return index
        if gap < least:
            nearest, least = index, gap
    if not learns or totals.classes == len(known.classes):
        return nearest
    new = known.classes[totals.classes]
    new.red, new.green, new.blue, new.area = track.red, track.green, track.blue, track.area
    new.chroma, new.contrast, new.common = track.chroma, track.contrast, track.common
    totals.classes += 1
    return totals.classes - 1
