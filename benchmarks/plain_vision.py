"""The reference controller's vision rules in plain numpy and OpenCV.

It shares nothing with playglass, so it serves the tests as an oracle and the benchmark as a
baseline. Centres are of pixels whose own centre is at (x + 0.5, y + 0.5).
"""

from typing import NamedTuple

import cv2
import numpy as np

DIRECTIONS = [(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]
DISC = (np.hypot(*np.mgrid[-14:15, -14:15]) <= 14).astype(np.uint8)


class Sight(NamedTuple):
    player: tuple[float, float] | None
    enemies: list[tuple[float, float]]
    walls: np.ndarray
    game_over: bool


def look(frame):
    """Read a BGRA frame."""
    b, g, r = (frame[..., channel].astype(np.int16) for channel in range(3))
    green = (g > 175) & (g > 1.55 * r) & (g > 1.35 * b) & (r < 150)
    white = (r > 210) & (g > 225) & (b > 215)
    red = (r > 155) & (r > 1.65 * g) & (r > 1.35 * b) & (g < 125)
    body = (r >= 28) & (r <= 105) & (g >= 38) & (g <= 125) & (b >= 55) & (b <= 160)
    body &= (g > r + 4) & (b > g + 8)
    walls = body | (r >= 45) & (r <= 135) & (g >= 120) & (b >= 165) & (b > g + 20)
    walls[:55] = False

    player = None
    for (x, y, w, h, _), centroid in components(green, 80, 2200)[:1]:
        discs = [
            (cx, cy)
            for _, (cx, cy) in components(white, 25, 450)
            if x - 14 <= cx <= x + w + 14 and y - 14 <= cy <= y + h + 14
        ]
        player = (discs or [centroid])[0]
    enemies = [centre for box, centre in components(red, 70, 2800) if max(box[2:4]) <= 80]
    game_over = player is None and looks_over(r, g, b)
    return Sight(player, sorted(enemies[:7]), cv2.dilate(walls.view(np.uint8), DISC), game_over)


def components(mask, least, most):
    """Return the (x, y, w, h, area) and centre of each blob below the HUD, the largest first."""
    mask[:60] = False
    _, _, boxes, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8)
    found = [
        (box.tolist(), tuple((centre + 0.5).tolist()))
        for box, centre in zip(boxes[1:], centres[1:], strict=True)
        if least <= box[4] <= most
    ]
    return sorted(found, key=lambda each: -each[0][4])


def looks_over(r, g, b):
    height, width = r.shape
    band = int(0.025 * min(height, width))
    outer = np.ones(r.shape, bool)
    outer[band:-band, band:-band] = False
    alarm = (r > 100) & (r > 1.7 * g) & (r > 1.3 * b)
    middle = (r + g + b)[height // 4 : -(height // 4), width // 4 : -(width // 4)] / 3
    return bool(alarm[outer].mean() > 0.12 and middle.mean() < 85)


def clearances(walls, player):
    height, width = walls.shape
    found = []
    for dx, dy in DIRECTIONS:
        free = 0
        for distance in range(4, 181, 4):
            x = player[0] + dx / np.hypot(dx, dy) * distance
            y = player[1] + dy / np.hypot(dx, dy) * distance
            if not (18 <= x < width - 18 and 68 <= y < height - 18) or walls[int(y), int(x)]:
                break
            free = distance
        found.append(free / 180)
    return found
