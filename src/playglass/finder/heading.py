"""Which way each object points. The angle need only turn with the object, whatever its shape."""

import math

from playglass.compiled import Array, Record, inline, kernel

_LONG = 0.2  # how unequal its two axes must be, for the longer one to be trusted
_LEAST_TURN, _MOST_TURN = math.radians(4), math.radians(65)  # in one step
_MOST_DOUBTS = 2


@kernel
def measure_headings(pieces: Array, blobs: Array) -> None:
    """A blob points toward its furthest pixels, and along its longer axis if it has one."""
    for piece in pieces:
        if piece.area < 0 or piece.common:
            continue
        blob = blobs[piece.area]
        down, middle = piece.y + 0.5 - blob.y / blob.area, blob.x / blob.area - 0.5
        for x in range(piece.left, piece.right):
            across = x - middle
            square = across * across + down * down
            blob.tip_x += square * square * across
            blob.tip_y += square * square * down
            blob.spread += across * across - down * down
            blob.skew += 2 * across * down
            blob.reach += square
    for blob in blobs:
        blob.heading = tip = math.atan2(blob.tip_y, blob.tip_x)
        if blob.spread**2 + blob.skew**2 > (_LONG * blob.reach) ** 2:
            axis = math.atan2(blob.skew, blob.spread) / 2
            blob.heading = axis if math.cos(axis - tip) >= 0 else axis + math.pi


@inline
def turn_track(track: Record, heading: float) -> None:
    """A shot or a flame can mislead for a frame or two, so a sudden jump has to last."""
    turn = _shortest(heading - track.heading)
    if abs(turn) > _MOST_TURN and track.age > 1 and track.doubts < _MOST_DOUBTS:
        track.doubts, turn = track.doubts + 1, _shortest(turn + math.pi)
        turn = turn if abs(turn) <= _MOST_TURN else track.turn
    else:
        track.doubts = 0
    track.heading = _shortest(track.heading + turn)
    track.turn = turn if track.age and _LEAST_TURN < abs(turn) <= _MOST_TURN else 0.0


@inline
def _shortest(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi
