"""Edges that wrap: what leaves the picture at one comes back at the other."""

import numpy as np

from playglass.compiled import Array, Record, inline, kernel

Periods = tuple[float, float]
"""The picture's width and height if it wraps that way, or else 0."""

_NEAR_UNITS, _LEAST_SPEED = 12.0, 0.15
_LEAST_RETURNS, _RETURN_SHARE = 4, 0.5
_SPREAD = 0.15  # of the edge's length. Returns at one place alone are a tunnel


@kernel
def learn_edges(edges: Array, tracks: Array, size: tuple[int, int], unit: float) -> None:
    """If the player has just left the picture, look for its like at the other edge. Other things
    are no guide: scenery and enemies come round again in many games whose edges are walls."""
    near = _NEAR_UNITS * unit
    for track in tracks:
        for axis in range(2 if track.is_player and track.missed == 1 else 0):
            edge, (place, along, speed) = edges[axis], _on_axis(track, axis)
            gap = size[axis] - place if speed > 0 else place
            if gap > near or abs(speed) < _LEAST_SPEED * unit:
                continue
            edge.exits += 1
            for other in tracks:
                there, other_along, _ = _on_axis(other, axis)
                across = abs(there - place) > size[axis] - 3 * near
                if across and abs(other_along - along) < near and other.age < track.age:
                    _note_return(edge, along / size[1 - axis])
                    break


@inline
def periods(edges: Array, size: tuple[int, int]) -> Periods:
    return edges[0].wraps * float(size[0]), edges[1].wraps * float(size[1])


@inline
def shortest(dx: float, dy: float, periods: Periods) -> tuple[float, float]:
    """Where edges wrap, take the shorter way round."""
    across, down = periods
    dx = dx - across * np.rint(dx / across) if across else dx
    return dx, dy - down * np.rint(dy / down) if down else dy


@inline
def _on_axis(track: Record, axis: int) -> tuple[float, float, float]:
    return (track.y, track.x, track.vy) if axis else (track.x, track.y, track.vx)


@inline
def _note_return(edge: Record, along: float) -> None:
    edge.returns += 1
    edge.place, edge.square = edge.place + along, edge.square + along * along
    variance = edge.square / edge.returns - (edge.place / edge.returns) ** 2
    often = edge.returns >= max(_LEAST_RETURNS, _RETURN_SHARE * edge.exits)
    edge.wraps |= often and variance > _SPREAD**2
