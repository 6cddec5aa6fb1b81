"""Write what the finder sees in the form that found.py describes."""

import math

import numpy as np

from playglass.compiled import Array, Record, clamp, inline, kernel
from playglass.finder.background import shade_of
from playglass.finder.edges import Periods, shortest
from playglass.finder.state import MOST_CLASSES, Scratch
from playglass.found import (
    ACTIONS_AT,
    CELLS_ACROSS,
    FULL,
    HEAD,
    PARTS,
    POSE_ACROSS,
    POSE_DOWN,
    TERRAIN_AT,
    THING,
    THINGS_AT,
)

CELL_UNITS = 7.0
_OUTSIDE = 1
_MARK_UNITS, _MARK_SHARE, _MOST_MARKS = 8.0, 0.3, 6
_STILL_UNITS, _COMMON_UNITS, _EACH_UNITS, _FEW = 70.0, 90.0, 3.0, 6
"""An object counts as further off if it is still or moves in step with more than a few others, as
scenery does; if its colours are common; and for each one of its class past a few."""


@kernel
def list_things(
    tracks: Array,
    row: Record,
    periods: Periods,
    unit: float,
    tally: Array,
    values: Array,
) -> None:
    """Where edges wrap, an object is listed at its nearest image, which may be off the picture."""
    things, head = values[THINGS_AT:].view(THING), values[:ACTIONS_AT].view(HEAD)[0]
    things[0].x, things[0].y = _parts(row.x, unit), _parts(row.y, unit)
    for kind in range(len(tally)):
        tally[kind] = 0
    for track in tracks:
        tally[track.kind] += 1
    for track in tracks:
        dx, dy = shortest(track.x - row.x, track.y - row.y, periods)
        track.cost = (abs(dx) + abs(dy)) / unit
        in_step = 0
        for other in tracks:
            in_step += other.dx == track.dx and other.dy == track.dy
        still = abs(track.vx) + abs(track.vy) < 0.05
        moves_with_many = in_step > _FEW and (track.dx != 0 or track.dy != 0)
        track.cost += _STILL_UNITS * (track.age > 0 and (still or moves_with_many))
        track.cost += _COMMON_UNITS * track.common + _EACH_UNITS * max(0, tally[track.kind] - _FEW)
        if track.is_player:
            _write(things[0], track, track.x, track.y, unit)
        if track.is_player or (track.missed and not track.flickers):
            track.cost = np.inf
    for slot in range(1, len(things)):
        best, least = -1, np.inf
        for index in range(len(tracks)):
            if tracks[index].cost < least:
                best, least = index, tracks[index].cost
        if best < 0:
            break
        dx, dy = shortest(tracks[best].x - row.x, tracks[best].y - row.y, periods)
        _write(things[slot], tracks[best], row.x + dx, row.y + dy, unit)
        tracks[best].cost, head.count = np.inf, slot


@kernel
def pose_of(track: Record, pieces: Array, filled: Array) -> int:
    """Return HEAD's `pose`: the cells of a track's box that hold about their share, or more."""
    left, top = track.x - track.width / 2, track.y - track.height / 2
    total = pose = 0
    for cell in range(POSE_ACROSS * POSE_DOWN):
        filled[cell] = 0
    for piece in pieces:
        row = math.floor(POSE_DOWN * (piece.y + 0.5 - top) / track.height)
        if 0 <= row < POSE_DOWN and piece.common == track.common:
            for x in range(piece.left, piece.right):
                column = math.floor(POSE_ACROSS * (x + 0.5 - left) / track.width)
                if 0 <= column < POSE_ACROSS:
                    filled[row * POSE_ACROSS + column] += 1
                    total += 1
    for cell in range(POSE_ACROSS * POSE_DOWN):
        pose |= (filled[cell] * POSE_ACROSS * POSE_DOWN > 0.65 * total) << cell
    return pose


@kernel
def list_terrain(
    scratch: Scratch, pieces: int, scenery: Array, row: Record, unit: float, values: Array
) -> None:
    """Describe each cell round the player by its rarest colour, and how much of it there is."""
    colours, areas, side = scratch.colours, scratch.areas, CELL_UNITS * unit
    for piece in scratch.pieces[:pieces]:
        for x in range(piece.left, piece.left if piece.common else piece.right):
            colours[piece.y, x] = scenery[piece.y, x]
    commonest = 0
    for shade in range(len(areas)):
        commonest = max(commonest, areas[shade])
    for cell in range(CELLS_ACROSS**2):
        left = row.x + (cell % CELLS_ACROSS - CELLS_ACROSS / 2) * side
        top = row.y + (cell // CELLS_ACROSS - CELLS_ACROSS / 2) * side
        patch = colours[
            max(0, round(top)) : max(0, round(top + side)),
            max(0, round(left)) : max(0, round(left + side)),
        ]
        values[TERRAIN_AT + cell] = _cell(patch, areas, commonest) if patch.size else _OUTSIDE


@kernel
def list_marks(colours: Array, usual: Array, row: Record, unit: float, values: Array) -> None:
    """Fill spare slots with the nearest squares in which the background is not as usual, such as
    a hole or a gap in a wall. A mark's class stands for its colour."""
    things, head = values[THINGS_AT:].view(THING), values[:ACTIONS_AT].view(HEAD)[0]
    side, first = max(2, round(_MARK_UNITS * unit)), 1 + head.count
    marks, count = things[first : first + _MOST_MARKS], 0
    for top in range(0, colours.shape[0] - side + 1, side):
        for left in range(0, colours.shape[1] - side + 1, side):
            changed = colour = 0
            for y in range(top, top + side, 2):
                for x in range(left, left + side):
                    if colours[y, x] != usual[y, x]:
                        changed, colour = changed + 1, colours[y, x]
            if changed < _MARK_SHARE * side * side / 2:
                continue
            x, y, at = _parts(left + side / 2, unit), _parts(top + side / 2, unit), count
            while at and _gap(things[0], marks[at - 1].x, marks[at - 1].y) > _gap(things[0], x, y):
                at -= 1
            count = min(count + 1, len(marks))
            for i in range(count - 1, at, -1):
                marks[i] = marks[i - 1]
            if at < count:
                mark = marks[at]
                mark.kind, mark.x, mark.y = MOST_CLASSES + _coarse(shade_of(colour)), x, y
                mark.width = mark.height = _parts(side, unit)
                mark.lean = 4
    head.count += count


@inline
def _gap(thing: Record, x: int, y: int) -> int:
    return abs(thing.x - x) + abs(thing.y - y)


@inline
def _coarse(shade: int) -> int:
    """Return a colour at 3 bits a channel."""
    return (shade >> 3 & 0x1C0) | (shade >> 2 & 0x38) | (shade >> 1 & 7)


@inline
def _cell(patch: Array, areas: Array, commonest: int) -> int:
    rarest, least, count = 0, commonest, 0
    for y in range(patch.shape[0]):
        for x in range(patch.shape[1]):
            shade = shade_of(patch[y, x])
            if areas[shade] < least:
                rarest, least, count = shade, areas[shade], 0
            count += shade == rarest
    if least == commonest:
        return 0
    return 2 + 3 * _coarse(rarest) + (count > 0.22 * patch.size) + (count > 0.7 * patch.size)


@inline
def _parts(pixels: float, unit: float) -> int:
    return round(clamp(PARTS * pixels / unit, -1.0 * FULL, 1.0 * FULL))


@inline
def _write(thing: Record, track: Record, x: float, y: float, unit: float) -> None:
    thing.kind, thing.lean = track.kind, track.lean
    thing.x, thing.y = _parts(x, unit), _parts(y, unit)
    thing.vx, thing.vy = _parts(track.vx, unit), _parts(track.vy, unit)
    thing.width, thing.height = _parts(track.width, unit), _parts(track.height, unit)
