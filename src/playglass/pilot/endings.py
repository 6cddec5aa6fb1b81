"""When a life is over."""

from playglass.compiled import Array, Record, inline
from playglass.pilot.state import GAIN, LOSS, NOT_ENDED, Memory
from playglass.scene import TERMINATED

KINDS = ("screen", "reading", "missing", "still", "time", "exit", "environment", "reset", "stalled")
SCREEN, READING, MISSING, STILL, TIME, EXIT, ENVIRONMENT, RESET, STALLED = range(len(KINDS))


@inline
def find_ending(
    endings: Array, row: Record, counts: Array, memory: Memory, n: int, changes: Array, dt_s: float
) -> int:
    """Return the index of the first of endings (RULE [E]) that holds, as `Step.ending`."""
    readings, holding_s = memory.readings[n], memory.holding_s[n]
    for i in range(len(endings)):
        rule = endings[i]
        if rule.kind == SCREEN:
            ended = row.screen == rule.subject
        elif rule.kind == READING:
            value = readings[rule.subject]
            ended = value >= rule.scale if rule.rises else value <= rule.scale
        elif rule.kind == EXIT:
            ended = row.exited
        elif rule.kind == ENVIRONMENT:
            ended = row.outcome == TERMINATED
        elif rule.kind == RESET:
            ended = 0 <= 2 * readings[rule.subject] < memory.gauges[n, rule.subject].peak
        else:
            if rule.kind == STALLED:
                holds = changes[rule.subject, GAIN] == changes[rule.subject, LOSS]
            else:
                holds = rule.kind == TIME or (
                    row.still > 0 if rule.kind == STILL else counts[rule.subject] == 0
                )
            holding_s[i] = holding_s[i] + dt_s if holds else 0.0
            ended = holds and not row.exited and holding_s[i] >= rule.scale - 1e-9
        if ended:
            return i
    return NOT_ENDED
