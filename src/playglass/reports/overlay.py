"""Draw on a frame what vision found in it, and where the gunner aims."""

import math

import cv2
import numpy as np

from playglass.compiled import Array, Record
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, Scene

_COLOURS = ((255, 255, 0), (0, 255, 255), (255, 120, 255), (120, 255, 120), (80, 170, 255))  # BGR
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


def draw_scene(
    frame: Array, profile: Profile, scene: Scene, row: int, seat: Record | None = None
) -> Array:
    """Return BGRA [H, W, 4] as BGR, marked up with one row of a Scene and of the pilot's seats."""
    picture = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
    scale = np.divide(picture.shape[1::-1], profile.game.size)

    def at(x: float, y: float) -> tuple[int, int]:
        return round(x * scale[0]), round(y * scale[1])

    grid = scene.terrain[scene.rows["map"][row]]
    for layer in range(len(profile.terrain)):
        outlines = cv2.findContours(grid >> layer & 1, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        points = [
            ((each + 0.5) * profile.terrain_cell_px * scale).astype(np.int32) for each in outlines
        ]
        cv2.polylines(picture, points, True, _COLOURS[-1 - layer % len(_COLOURS)])
    for index, name in enumerate(profile.objects):
        colour = _COLOURS[index % len(_COLOURS)]
        for x, y, width, height, _ in scene.objects[
            row, index, : scene.counts[row, index]
        ].tolist():
            left, top = at(x - width / 2 - 3, y - height / 2 - 3)
            cv2.rectangle(picture, (left, top), at(x + width / 2 + 3, y + height / 2 + 3), colour)
            _write(picture, name, (left, top - 4), colour)
    if seat is not None and seat.target >= 0:
        aim = at(seat.aim_x, seat.aim_y)
        cv2.line(picture, at(seat.x, seat.y), aim, (130, 130, 130), lineType=cv2.LINE_AA)
        cv2.drawMarker(picture, aim, _WHITE, cv2.MARKER_CROSS, 14)
    notes = [
        f"{name} {'?' if math.isnan(value) else f'{value:.10g}'}"
        for name, value in zip(profile.readings, scene.readings[row].tolist(), strict=True)
    ]
    if (screen := scene.rows["screen"][row]) != NO_SCREEN:
        notes.append(f"screen {list(profile.screens)[screen]}")
    _write(picture, "   ".join(notes), (24, picture.shape[0] - 24), _WHITE)
    return picture


def _write(picture: Array, text: str, place: tuple[int, int], colour: tuple[int, ...]) -> None:
    for ink, (x, y) in ((_BLACK, (place[0] + 1, place[1] + 1)), (colour, place)):
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
