"""The reference controller's observation, reward and gunner, written out in plain Python."""

import math

import numpy as np

W, H = 960, 640
D = math.hypot(W, H)


def nearness(x, y, fade_x, fade_y):
    gaps = (x - 0.025 * W) / fade_x, (0.975 * W - x) / fade_x
    gaps += (y - 0.105 * H) / fade_y, (0.965 * H - y) / fade_y
    return [min(1, max(0, 1 - gap)) for gap in gaps]


def span(points):
    return math.hypot(*np.ptp(points, axis=0)) if points else 0


class ReferenceController:
    def __init__(self):
        self.trail, self.enemies, self.action, self.clear = [], [], 0, None

    def see(self, player, enemies, clear):
        """Return the 76 values and the 9 shaping terms of a step that the player survived."""
        x, y = player
        dx, dy = np.subtract(player, self.trail[-1]) if self.trail else (0, 0)
        free, self.enemies = [e[:2] for e in sorted(self.enemies)], []
        for enemy in enemies:
            old = min(free, key=lambda each: math.dist(each, enemy), default=None)
            if old is not None and math.dist(old, enemy) <= 70:
                free.remove(old)
                self.enemies.append((*enemy, enemy[0] - old[0], enemy[1] - old[1]))
            else:
                self.enemies.append((*enemy, 0, 0))
        self.enemies.sort(key=lambda e: math.dist(e[:2], player))
        slots = np.zeros((7, 6))
        for slot, (ex, ey, mx, my) in zip(slots, self.enemies, strict=False):
            slot[:3] = (ex - x) / (W / 2), (ey - y) / (H / 2), math.hypot(ex - x, ey - y) / D
            slot[3:] = mx / (0.05 * W), my / (0.05 * H), 1
        values = [
            *(2 * x / W - 1, 2 * y / H - 1, 1, dx / (0.05 * W), dy / (0.05 * H)),
            *nearness(x, y, 0.1 * W, 0.1 * H),
            *(len(enemies) / 7, *slots[0], *slots.ravel(), *clear),
            *(span(self.trail[-12:]) / 180, *np.eye(9)[self.action]),
        ]
        self.trail.append(player)
        terms = self._shaping(x, y, math.hypot(dx, dy), slots[0, 2] if enemies else math.inf)
        self.clear = clear
        return np.clip(values, -1, 1), terms

    def _shaping(self, x, y, moved, nearest):
        moving = self.action != 0
        left, right, top, bottom = nearness(x, y, 0.07 * W, 0.08 * H)
        sx, sy = max(left, right), max(top, bottom)
        room = self.clear[self.action - 1] if moving else 1
        return {
            "living": 0.002,
            "movement": 0.025 * min(1, moved / 18) * moving,
            "idle": -0.015 * (not moving),
            "stagnation": -0.08 * (len(self.trail) >= 12 and span(self.trail[-12:]) < 35),
            "blocked": -0.12 * (moving and moved < 3),
            "low_clearance": -0.06 * max(0, (0.3 - room) / 0.3),
            "edge": -0.025 * max(sx, sy),
            "corner": -0.08 * (sx > 0.35 and sy > 0.35),
            "danger": -0.02 * max(0, 1 - nearest / 0.22),
        }

    def aim(self):
        if not self.enemies:
            return None
        target, velocity = np.array(self.enemies[0][:2]), np.array(self.enemies[0][2:]) / 0.08
        offset = target - self.trail[-1]
        roots = np.roots([velocity @ velocity - 560**2, 2 * offset @ velocity, offset @ offset])
        times = [root.real for root in roots if root.imag == 0 and root.real > 0]
        return np.clip(target + velocity * min(1, min(times, default=0)), 0, (W - 1, H - 1))
