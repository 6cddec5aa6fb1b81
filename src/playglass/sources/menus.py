"""Play a profile's menu steps, a little at each look."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from playglass.profile.menus import TYPED, MenuStep

PAUSE_S = 0.05  # between two presses, and between a move of the pointer and a click
_DRAG_MOVES = 4  # games tell a drag by the motion on its way

Place = tuple[float, float]


class Stroke(NamedTuple):
    """What is held, where the pointer is if that matters, and for how long."""

    keys: frozenset[str]
    place: Place | None
    lasts_s: float


class Script:
    def __init__(self, steps: Sequence[MenuStep], locate: Callable[[str], Place | None]) -> None:
        self._steps, self._locate = deque(steps), locate
        self._strokes: deque[Stroke] = deque()
        self._due_s = 0.0
        self.dragging = False
        """A drag is seen through even if the screen changes under it."""

    def is_done(self, now_s: float, for_s: float = 0) -> bool:
        return not (self._steps or self._strokes) and now_s >= self._due_s + for_s

    def advance(self, now_s: float) -> Stroke | None:
        """Return the next stroke, if it is time."""
        if now_s < self._due_s:
            return None
        while self._steps and not self._strokes:
            step = self._steps.popleft()
            self._strokes, self.dragging = deque(self._strokes_of(step)), step.drag is not None
        if not self._strokes:
            return None
        stroke = self._strokes.popleft()
        self._due_s, self.dragging = now_s + stroke.lasts_s, self.dragging and bool(self._strokes)
        return stroke

    def _strokes_of(self, step: MenuStep) -> Iterator[Stroke]:
        nothing, button = frozenset[str](), frozenset([step.button])
        if step.wait_s:
            yield Stroke(nothing, None, step.wait_s)
        for keys in [step.keys] if step.keys else (TYPED[each] for each in step.type or ""):
            yield Stroke(frozenset(keys), None, step.hold_s)
            yield Stroke(nothing, None, PAUSE_S)
        path = step.drag or [self._locate(step.onto) if step.onto else step.click]
        if path[0] is not None:
            yield Stroke(nothing, path[0], PAUSE_S)
            yield Stroke(button, None, step.hold_s)
            for start, end in pairwise(step.drag or ()):
                for x, y in np.linspace(start, end, _DRAG_MOVES + 1)[1:].tolist():
                    yield Stroke(button, (x, y), PAUSE_S)
            yield Stroke(nothing, None, PAUSE_S)
