"""Draw on a frame what vision found in it, and where the gunner aims."""

import math

import cv2
import numpy as np

from playglass.compiled import Array, Record
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, Scene

_COLOURS = ((255, 255, 0), (0, 255, 255), (255, 120, 255), (120, 255, 120), (80, 170, 255))  # BGR
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_LABELLED_WIDTH = 400  # in a narrower picture, the classes' numbers would hide the game


def draw_scene(
    frame: Array,
    profile: Profile,
    scene: Scene,
    row: int,
    seat: Record | None = None,
    notes: bool = True,
) -> Array:
    """Return BGRA [H, W, 4] as BGR, marked up with one row of a Scene and of the pilot's seats."""
    picture = cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
    scale = np.divide(picture.shape[1::-1], profile.game.size)

    def at(x: float, y: float) -> tuple[int, int]:
        return round(x * scale[0]), round(y * scale[1])

    grid = scene.terrain[scene.rows["map"][row]]
    for layer in range(len(profile.terrain)):
        size = np.multiply(grid.shape[::-1], profile.terrain_cell_px * scale).round().astype(int)
        mask = cv2.resize(grid >> layer & 1, size.tolist(), interpolation=cv2.INTER_NEAREST)
        outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.polylines(picture, outlines, True, _COLOURS[-1 - layer % len(_COLOURS)])
    for index, name in enumerate(profile.objects):
        colour = _COLOURS[index % len(_COLOURS)]
        found, wanted = scene.objects[row, index, : scene.counts[row, index]], profile.objects[name]
        for x, y, width, height, _, heading in found.tolist():
            if wanted.has_heading and (heading or not wanted.python):
                reach = max(width, height)
                tip = at(x + reach * math.cos(heading), y + reach * math.sin(heading))
                cv2.arrowedLine(picture, at(x, y), tip, colour, 1, cv2.LINE_AA)
            left, top = at(x - width / 2 - 3, y - height / 2 - 3)
            cv2.rectangle(picture, (left, top), at(x + width / 2 + 3, y + height / 2 + 3), colour)
            _write(picture, name, (left, top - 4), colour)
    if seat is not None and max(seat.target, seat.ambush) >= 0:
        aim = at(seat.aim_x, seat.aim_y)
        cv2.line(picture, at(seat.x, seat.y), aim, (130, 130, 130), lineType=cv2.LINE_AA)
        cv2.drawMarker(picture, aim, _WHITE, cv2.MARKER_CROSS, 14)
    lines = [
        f"{name} {'?' if math.isnan(value) else f'{value:.10g}'}"
        for name, value in zip(profile.readings, scene.readings[row].tolist(), strict=True)
    ]
    if (screen := scene.rows["screen"][row]) != NO_SCREEN:
        lines.append(f"screen {list(profile.screens)[screen]}")
    for line, note in enumerate(lines * notes):  # HUDs keep to the top and the bottom
        _write(picture, note, (22, picture.shape[0] // 7 + 16 * line), _WHITE)
    return picture


def draw_found(picture: Array, things: list[dict[str, float]], size: tuple[int, int]) -> None:
    """Mark on BGR [H, W, 3] each object that the finder lists: its class, and where it is going."""
    scale = np.divide(picture.shape[1::-1], size)
    for thing in things:
        centre, half, speed = (
            scale * (thing[x], thing[y]) for x, y in (("x", "y"), ("width", "height"), ("vx", "vy"))
        )
        points = [centre - half / 2 - 2, centre + half / 2 + 1, centre, centre + 3 * speed]
        corner, other, start, tip = np.round(points).astype(int).tolist()
        colour = _WHITE if thing["is_player"] else _COLOURS[int(thing["class"]) % len(_COLOURS)]
        cv2.rectangle(picture, corner, other, colour)
        cv2.line(picture, start, tip, colour)
        if "heading_deg" in thing:
            way = np.exp(1j * np.radians(thing["heading_deg"])) * (half.max() + 8)
            nose = np.round(centre + np.array([way.real, way.imag])).astype(int).tolist()
            cv2.arrowedLine(picture, start, nose, colour, tipLength=0.3)
        label = "player" if thing["is_player"] else str(thing["class"])
        if thing["is_player"] or picture.shape[1] >= _LABELLED_WIDTH:
            _write(picture, label, (corner[0], corner[1] - 4), colour)


def draw_values(picture: Array, values: Array, moves: Array) -> None:
    """Tint BGR [H, W, 3] from red at the lowest value to green at the highest, with arrows."""
    if not (known := np.isfinite(values)).any():
        return
    low, high = values[known].min(), values[known].max()
    level = np.nan_to_num((values - low) / max(high - low, 1e-9))
    tiles = np.dstack([0 * level, np.minimum(1, 2 * level), np.minimum(1, 2 - 2 * level)])
    tint = (230 * tiles * known[..., None]).astype(np.uint8)
    tint = cv2.resize(tint, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    cv2.addWeighted(picture, 0.55, tint, 0.45, 0, dst=picture)
    size = np.divide(picture.shape[1::-1], values.shape[::-1])
    centres = (np.argwhere(known)[:, ::-1] + 0.5) * size
    reach = 0.25 * size * moves[known] / np.maximum(1, np.hypot(*moves[known].T))[:, None]
    side = reach[:, ::-1] * (0.5, -0.5)
    tip = centres + reach
    arrows = np.stack([centres - reach, tip, centres + side, tip, centres - side], axis=1)
    cv2.polylines(picture, list(arrows.round().astype(np.int32)), False, _BLACK, 1, cv2.LINE_AA)
    _write(
        picture, f"value {low:.3g} (red) to {high:.3g} (green)", (22, picture.shape[0] // 9), _WHITE
    )


def _write(picture: Array, text: str, place: tuple[int, int], colour: tuple[int, ...]) -> None:
    for ink, (x, y) in ((_BLACK, (place[0] + 1, place[1] + 1)), (colour, place)):
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA)
