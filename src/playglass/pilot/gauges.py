"""Decide which readings to believe, so that a misread is never paid."""

import math

from playglass.compiled import Array, Record, inline
from playglass.pilot.state import Memory, Tables
from playglass.scene import NO_SCREEN, Scene

PATIENCE_STEPS = 5
"""A value that cannot follow from the last is taken up, unpaid, once it has held this long."""


@inline
def take_readings(tables: Tables, memory: Memory, scene: Scene, n: int, changes: Array) -> None:
    """Note how far each reading has moved since it was last believed."""
    screen = scene.rows[n].screen
    for i in range(len(changes)):
        value, last, gauge = scene.readings[n, i], memory.readings[n, i], memory.gauges[n, i]
        implied = math.nan if screen == NO_SCREEN else tables.implied[screen, i]
        changes[i] = 0.0
        gauge.shown, gauge.shown_steps = value, gauge.shown_steps + 1 if value == gauge.shown else 1
        if not math.isnan(implied):
            memory.readings[n, i], changes[i] = implied, 0.0 if math.isnan(last) else implied - last
        elif math.isnan(value) or gauge.shown_steps < tables.limits[i].steady_steps:
            gauge.blind_steps += 1
        elif math.isnan(last):
            memory.readings[n, i] = value
            gauge.earned, gauge.doubted_steps, gauge.blind_steps = False, 0, 0
        else:
            memory.readings[n, i], changes[i] = _weigh(gauge, tables.limits[i], last, value)
        memory.gains[n, i] += max(0.0, changes[i])
        memory.losses[n, i] += max(0.0, -changes[i])


@inline
def _weigh(gauge: Record, limit: Record, last: float, value: float) -> tuple[float, float]:
    """Return the value to believe, and the change that counts."""
    if limit.wraps_at:
        value = last + (value - last) % limit.wraps_at
    change, steps = value - last, 1 + gauge.blind_steps
    if limit.least * steps <= change <= limit.most * steps:
        gauge.earned |= change != 0
        gauge.doubted_steps = gauge.blind_steps = 0
        return value, change
    follows = gauge.doubted_steps > 0 and limit.least <= value - gauge.doubted <= limit.most
    gauge.doubted, gauge.doubted_steps = value, gauge.doubted_steps + 1 if follows else 1
    gauge.doubts += 1
    # Were a score that cannot fall taken up lower, its way back would be paid a second time.
    one_way = limit.least == 0 if change < 0 else limit.most == 0
    if gauge.doubted_steps < PATIENCE_STEPS or (one_way and gauge.earned):
        return last, 0.0
    gauge.earned, gauge.doubted_steps, gauge.blind_steps = False, 0, 0
    return value, 0.0
