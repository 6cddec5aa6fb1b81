"""Decide which readings to believe, so that misreads are not paid and real points are.

A change within the reading's `change` counts at once. A greater jump is doubted until it has held
for some steps. It is then taken for a bonus, a roll-over or a restart. If the reading soon goes
back to where it was, the jump was a misread after all, and what it counted is taken back.
"""

import math

from playglass.compiled import Array, Record, inline
from playglass.pilot.state import GAIN, LOSS, Memory, Tables
from playglass.scene import NO_SCREEN, Scene

PATIENCE_STEPS, RETURN_STEPS = 5, 50
_BLINK_S = 1.0  # a place that is blank for longer, as a life begins, is not merely blinking


@inline
def begin(memory: Memory, n: int) -> None:
    for i in range(memory.readings.shape[1]):
        gauge, last = memory.gauges[n, i], memory.readings[n, i]
        gauge.last_life = last if last != gauge.first else math.nan
        gauge.doubts = gauge.shown_steps = gauge.doubted_steps = gauge.blind_steps = 0
        gauge.may_return, gauge.blank_s, gauge.peak = False, 0.0, 0.0
        memory.readings[n, i], memory.gains[n, i], memory.losses[n, i] = math.nan, 0.0, 0.0


@inline
def take_readings(
    tables: Tables, memory: Memory, scene: Scene, n: int, dt_s: float, changes: Array
) -> None:
    """Fill changes ([readings, 2]) with each one's gain and loss since it was last believed."""
    row, step_s = scene.rows[n], tables.settings[0].step_s
    for i in range(len(changes)):
        value, last = scene.readings[n, i], memory.readings[n, i]
        gauge, limit, moved = memory.gauges[n, i], tables.limits[i], changes[i]
        implied = math.nan if row.screen == NO_SCREEN else tables.implied[row.screen, i]
        moved[GAIN] = moved[LOSS] = 0.0
        gauge.shown, gauge.shown_steps = value, gauge.shown_steps + 1 if value == gauge.shown else 1
        if not math.isnan(implied):
            value = implied
            _count(gauge, moved, 0.0 if math.isnan(last) else implied - last)
        elif math.isnan(value) or gauge.shown_steps < limit.steady_steps:
            gauge.blind_steps += 1
            gauge.blank_s += dt_s * ((int(row.blank >> i) & 1) and math.isnan(last))
            continue
        elif math.isnan(last):
            _take_first(gauge, limit, value, moved)
        elif last == gauge.last_life and abs(value - gauge.first) < abs(value - last):
            # The life began on the last one's number, and only now shows its own.
            _count(gauge, moved, (value - gauge.first) * _is_usual(limit, value - gauge.first, 1))
        else:
            value = _weigh(gauge, limit, last, value, row.time_s, step_s, moved)
        if value != last and not math.isnan(last):
            gauge.last_life = math.nan
        gauge.believed_s, gauge.blind_steps = row.time_s, 0
        _believe(memory, n, i, value, moved)


@inline
def settle(tables: Tables, memory: Memory, n: int, changes: Array) -> None:
    """At an ending there is no more time to wait, so a bonus that has shown twice counts."""
    for i in range(len(changes)):
        gauge, last = memory.gauges[n, i], memory.readings[n, i]
        if gauge.doubted_steps >= 2 and gauge.doubted > last and tables.limits[i].most > 0:
            gauge.doubts -= gauge.doubted_steps
            _count(gauge, changes[i], gauge.doubted - last)
            _believe(memory, n, i, gauge.doubted, changes[i])


@inline
def _believe(memory: Memory, n: int, i: int, value: float, moved: Array) -> None:
    memory.readings[n, i] = value
    memory.gains[n, i] += moved[GAIN]
    memory.losses[n, i] += moved[LOSS]
    memory.gauges[n, i].peak = max(memory.gauges[n, i].peak, abs(value))


@inline
def _count(gauge: Record, moved: Array, change: float) -> None:
    moved[GAIN] += max(0.0, change)
    moved[LOSS] += max(0.0, -change)
    gauge.gain_since += max(0.0, change)
    gauge.loss_since += max(0.0, -change)


@inline
def _is_usual(limit: Record, change: float, steps: float) -> bool:
    return bool(limit.least * steps <= change <= limit.most * steps)


@inline
def _take_first(gauge: Record, limit: Record, value: float, moved: Array) -> None:
    if gauge.blank_s > _BLINK_S and limit.least == 0 and _is_usual(limit, value, 1):
        _count(gauge, moved, value)  # the game shows no score until there is one
        gauge.first = 0.0
    elif value != gauge.last_life:
        gauge.first = value


@inline
def _weigh(
    gauge: Record,
    limit: Record,
    last: float,
    value: float,
    now_s: float,
    step_s: float,
    moved: Array,
) -> float:
    """Return the value to believe, and count its change."""
    if limit.wraps_at:
        value = last + (value - last) % limit.wraps_at
    # A slow agent, or a dialog, leaves the game more time than a step.
    steps = max(1.0 + gauge.blind_steps, round((now_s - gauge.believed_s) / step_s) * 1.0)
    since_jump = 1 + (now_s - gauge.jump_s) / step_s
    back = value - gauge.before_jump
    gauge.may_return &= since_jump < RETURN_STEPS
    if gauge.may_return and abs(back) < abs(value - last) and _is_usual(limit, back, since_jump):
        if gauge.shown_steps < 2:  # one such frame may be the misread
            return last
        moved[GAIN], moved[LOSS] = -gauge.gain_since, -gauge.loss_since
        gauge.may_return, gauge.doubted_steps = False, 0
        gauge.doubts += PATIENCE_STEPS
        _count(gauge, moved, back)
        return value
    if _is_usual(limit, value - last, steps) and not (
        gauge.doubted_steps and abs(value - gauge.doubted) < abs(value - last)
    ):
        gauge.doubted_steps = 0
        _count(gauge, moved, value - last)
        return value
    onward = (value - gauge.doubted) / (gauge.doubted - last) if gauge.doubted_steps else -1.0
    counts_up = 0 <= onward <= 2 and gauge.doubted > last  # as a bonus does, faster than `most`
    if not (gauge.doubted_steps and (counts_up or _is_usual(limit, value - gauge.doubted, steps))):
        gauge.doubted_steps, gauge.first_doubted = 0, value
    gauge.doubted, gauge.doubted_steps = value, gauge.doubted_steps + 1
    gauge.doubts += 1
    if gauge.doubted_steps < PATIENCE_STEPS:
        return last
    gauge.doubts, gauge.doubted_steps = gauge.doubts - PATIENCE_STEPS, 0
    gauge.may_return, gauge.before_jump, gauge.jump_s = True, last, now_s
    gauge.gain_since = gauge.loss_since = 0.0
    _count(
        gauge, moved, _jump(limit, last, gauge.first_doubted, steps) + value - gauge.first_doubted
    )
    return value


@inline
def _jump(limit: Record, last: float, value: float, steps: float) -> float:
    """Return the change that a lasting jump stands for."""
    if value > last:
        return value - last if limit.most > 0 else 0.0  # else it was filled up again
    if limit.least < 0:
        return value - last
    roll_over = 10.0 ** math.ceil(math.log10(max(1.0, last) + 0.5))
    # A small score that ends near 100 has more likely restarted, unless it moves in small steps.
    if (roll_over >= 1000 or limit.most <= 5) and _is_usual(limit, value + roll_over - last, steps):
        return value + roll_over - last
    return value if _is_usual(limit, value, steps) else 0.0  # it began again from 0
