"""When a life is over."""

from playglass.compiled import Array, Record, inline
from playglass.pilot.state import NOT_ENDED, TIME_LIMIT

KINDS = ("screen", "reading", "missing", "exit")
SCREEN, READING, MISSING, EXIT = range(len(KINDS))


@inline
def find_ending(
    endings: Array, row: Record, counts: Array, readings: Array, missing_s: Array, dt_s: float
) -> int:
    """Return the index of the first of endings (RULE [E]) that holds, as `Step.ending`."""
    for i in range(len(endings)):
        rule = endings[i]
        if rule.kind == SCREEN:
            ended = row.screen == rule.subject
        elif rule.kind == READING:
            ended = readings[rule.subject] <= rule.scale
        elif rule.kind == MISSING:
            gone = counts[rule.subject] == 0 and not row.exited
            missing_s[i] = missing_s[i] + dt_s if gone else 0.0
            ended = gone and missing_s[i] >= rule.scale
        else:
            ended = row.exited
        if ended:
            return TIME_LIMIT if rule.truncates else i
    return NOT_ENDED
