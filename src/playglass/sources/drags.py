"""Play an action's drag within its step."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from playglass.desktop.pacing import Clock
from playglass.profile.acting import Offsets
from playglass.sources.copy import Copy

_MOVES = 4  # games tell a drag by the motion on its way
_SHARE, _LONGEST_S = 0.3, 0.1
"""Of the step, for each of three parts: a rest at the start, the motion, and a rest at the end."""


class Drag(NamedTuple):
    copy: Copy
    start: tuple[float, float] | None
    """None for wherever the pointer is."""
    offsets: Offsets


def play_drags(drags: Sequence[Drag], clock: Clock, start_s: float, step_s: float) -> None:
    """Move the pointers of copies whose buttons went down at start_s. The caller lets them go."""
    part_s = min(_LONGEST_S, _SHARE * step_s)
    moves = sorted((timed for drag in drags for timed in _moves(drag)), key=lambda timed: timed[0])
    for share, move in moves:
        clock.sleep_until(start_s + (1 + share) * part_s)
        move()
    clock.sleep_until(clock.now() + part_s)


def _moves(drag: Drag) -> list[tuple[float, Callable[[], None]]]:
    """Return each move, with how far through the motion it comes."""
    legs = [np.linspace(a, b, _MOVES + 1)[1:] for a, b in pairwise([(0, 0), *drag.offsets])]
    places = np.concatenate(legs).round()
    places = places + drag.start if drag.start else np.diff(places, axis=0, prepend=0)
    return [
        (index / len(places), partial(drag.copy.point, x, y, relative=not drag.start))
        for index, (x, y) in enumerate(places.tolist())
    ]
