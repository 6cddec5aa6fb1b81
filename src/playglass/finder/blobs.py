"""Gather the foreground into whole objects, whatever their colours, and part those that touch."""

import numpy as np

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder.background import join
from playglass.finder.state import MOST_BLOBS

_GAP = 1  # pixels that may lie between two parts of one object
_LONGEST_JOIN = 15  # frames after which two of the same colours that touch are taken for one
_LEAST_APART = 8  # frames in which a thing must have been on its own, to stay so for longer
_OTHER_COLOUR = 8.0  # the cost, as a distance, of giving a piece to a track without its colour


@kernel
def gather(pieces: Array, blobs: Array) -> tuple[int, int]:
    """Return how many blobs were kept, and how many there were. A piece's `area` becomes the
    index of its blob, or -1."""
    for rise in range(2 + _GAP):
        other = 0
        for index in range(len(pieces)):
            own = pieces[index]
            y = own.y - rise
            while other < index and (
                pieces[other].y < y
                or (pieces[other].y == y and pieces[other].right + _GAP < own.left)
            ):
                other += 1
            near = other
            while near < index and pieces[near].y == y and pieces[near].left - _GAP <= own.right:
                if pieces[near].common == own.common:  # so a sprite stays clear of scenery
                    join(pieces, near, index)
                near += 1
    for piece in pieces:
        piece.parent = pieces[piece.parent].parent
        pieces[piece.parent].area += piece.right - piece.left
    total = _count_from(pieces, 1)
    least = 1
    while _count_from(pieces, least) > MOST_BLOBS:  # specks go first
        least *= 2
    count = 0
    for index in range(len(pieces)):
        piece = pieces[index]
        if piece.parent != index:
            piece.area = pieces[piece.parent].area
        elif piece.area >= least:
            piece.area = count
            _clear(blobs[count])
            count += 1
        else:
            piece.area = -1
        if piece.area >= 0:
            _add(blobs[piece.area], piece)
    return count, total


@kernel
def part(pieces: Array, blobs: Array, count: int, tracks: Array) -> int:
    """Share out each blob in which several tracks are expected. Returns the new count."""
    for track in tracks:
        track.blob = -1
        if track.age >= 2 and not track.missed:
            track.blob = _blob_at(blobs[:count], track)
    _let_go(blobs, tracks)
    for track in tracks:
        if track.blob >= 0:
            blob = blobs[track.blob]
            blob.claims, blob.largest = blob.claims + 1, max(blob.largest, track.area)
    first = count
    for index in range(len(tracks)):
        track = tracks[index]
        whole = blobs[max(0, track.blob)]
        if track.blob >= 0 and whole.claims > 1 and whole.area > whole.largest + 1:
            _clear(blobs[count])
            blobs[count].track, blobs[count].claims = index, track.blob
            track.joined, whole.cost, count = track.joined + 1, 1.0, count + 1
        else:
            track.joined = 0
    for piece in pieces[: len(pieces) * (count > first)]:
        if piece.area >= 0 and blobs[piece.area].cost:
            piece.area = first + _owner(blobs[first:count], tracks, piece)
            _add(blobs[piece.area], piece)
    for blob in blobs[:first]:
        blob.area = 0.0 if blob.cost else blob.area
    return count


@inline
def _let_go(blobs: Array, tracks: Array) -> None:
    """Two that have long touched become one, unless each still shows a colour of its own."""
    for index in range(len(tracks)):
        track = tracks[index]
        if track.blob < 0 or track.joined < _LONGEST_JOIN or track.is_player:
            continue
        own = track.colours & blobs[track.blob].colours
        for other in range(len(tracks)):
            if other != index and tracks[other].blob == track.blob:
                own &= ~tracks[other].colours
        if not own or track.age - track.joined < _LEAST_APART:
            track.blob = -1


@inline
def add_written(
    blobs: Array, count: int, kind: int, box: tuple[float, float, float, float], heading: float
) -> int:
    """Put one of the profile's own objects in the place of the blobs within its box."""
    left, top, right, bottom = box
    for blob in blobs[:count]:
        x, y = (blob.left + blob.right) / 2, (blob.top + blob.bottom) / 2
        if not blob.kind and left - 1 <= x <= right + 1 and top - 1 <= y <= bottom + 1:
            blob.area = 0.0
    if count == len(blobs):
        return count
    blob = blobs[count]
    _clear(blob)
    blob.left, blob.top, blob.right, blob.bottom = box
    blob.heading = heading
    blob.kind, blob.area = kind, max(1.0, (right - left) * (bottom - top))
    blob.x, blob.y = blob.area * (left + right) / 2, blob.area * (top + bottom) / 2
    return count + 1


@inline
def _count_from(pieces: Array, least: int) -> int:
    count = 0
    for piece in pieces:
        count += piece.area >= least
    return count


@inline
def _clear(blob: Record) -> None:
    blob.left = blob.top = np.inf
    blob.right = blob.bottom = blob.area = blob.x = blob.y = 0.0
    blob.red = blob.green = blob.blue = blob.chroma = blob.contrast = blob.largest = blob.cost = 0.0
    blob.tip_x = blob.tip_y = blob.spread = blob.skew = blob.reach = blob.heading = 0.0
    blob.colours, blob.kind, blob.track, blob.claims, blob.common = 0, 0, -1, 0, False


@inline
def _bit(colour: int) -> np.uint64:
    return np.uint64(1) << np.uint64(colour * 40503 >> 10 & 63)


@inline
def _add(blob: Record, piece: Record) -> None:
    size, colour = piece.right - piece.left, piece.colour
    blob.left, blob.right = min(blob.left, piece.left), max(blob.right, piece.right)
    blob.top, blob.bottom = min(blob.top, piece.y), max(blob.bottom, piece.y + 1)
    blob.area += size
    blob.x += size * (piece.left + piece.right) / 2
    blob.y += size * (piece.y + 0.5)
    red, green, blue = 8 * (colour >> 10), 8 * (colour >> 5 & 31), 8 * (colour & 31)
    blob.red += size * red
    blob.green += size * green
    blob.blue += size * blue
    blob.chroma += size * (max(red, green, blue) - min(red, green, blue))
    blob.contrast += size * ((red + green + blue) / 3) ** 2
    blob.colours |= _bit(colour)
    blob.common = piece.common


@inline
def _blob_at(blobs: Array, track: Record) -> int:
    """Return the nearest blob that lies where a track is expected and shares a colour, or -1."""
    x, y, best, least = track.x + track.vx, track.y + track.vy, -1, np.inf
    for index in range(len(blobs)):
        blob = blobs[index]
        outside = max(blob.left - x, x - blob.right, blob.top - y, y - blob.bottom, 0.0)
        if outside <= 3 and blob.colours & track.colours:
            cost = outside + 0.001 * abs(blob.area - track.area)
            best, least = (index, cost) if cost < least else (best, least)
    return best


@inline
def _owner(shares: Array, tracks: Array, piece: Record) -> int:
    x, y, best, least = (piece.left + piece.right) / 2, piece.y + 0.5, 0, np.inf
    for index in range(len(shares)):
        if shares[index].claims == piece.area:
            track = tracks[shares[index].track]
            across, down = abs(x - track.x - track.vx), abs(y - track.y - track.vy)
            cost = max(0.0, across - track.width / 2) + max(0.0, down - track.height / 2)
            cost += 0.1 * (across + down)
            cost += 0.0 if track.colours & _bit(piece.colour) else _OTHER_COLOUR
            best, least = (index, cost) if cost < least else (best, least)
    return best
