"""Join the finder to the pilot, which knows the controls, the last actions and the readings."""

import math
from collections.abc import Callable

import numpy as np

from playglass import found
from playglass.compiled import Array, Record, kernel
from playglass.finder.finder import Finder
from playglass.finder.state import FIRST_KEY, INPUTS, Recall
from playglass.found import ACTIONS_AT, FULL, GROUPS, HEAD, READINGS_AT
from playglass.pilot.state import Memory, Step
from playglass.profile.schema import Profile
from playglass.scene import PLAYING, Scene

Frames = Callable[[int], Array | None]
"""Gives a row's latest picture."""


class Finding(Finder):
    def __init__(self, profile: Profile, rows: int, columns: range) -> None:
        super().__init__(profile, rows)
        self._columns = slice(columns.start, columns.stop)
        turns = dict(zip(profile.controls.turns or (), [(-1.0, 0.0), (1.0, 0.0)], strict=False))
        ways = [(turns | profile.controls.moves).get(key, (0, 0)) for key in profile.keys]
        self._ways = np.array(ways, np.float32).reshape(-1, 2)
        shown = [i for i, name in enumerate(profile.readings) if name != "score"]
        self._readings = np.array(shown[: found.READINGS], np.int64)
        self.state = {f"finder.{name}": array for name, array in self.recall._asdict().items()}
        self.state["finder.values"] = self.values

    def fill(
        self, frames: Frames, scene: Scene, memory: Memory, controls: Array, step: Step
    ) -> None:
        """Write the block of each row that is in play, after the pilot's own step."""
        for row in (scene.rows["status"] == PLAYING).nonzero()[0].tolist():
            if not controls["waits"][row] and (frame := frames(row)) is not None:
                _note_inputs(self.settings, self.recall, row, self._ways, controls)
                self.look(row, frame, scene, begins=not memory.seats["steps"].item(row))
            self._write(memory, row, step.observation)

    def warm_up(self, scene: Scene, memory: Memory, controls: Array, step: Step) -> None:
        """Compile now, rather than in the middle of a timed step. This teaches it nothing."""
        learns, self.settings.learns = self.settings.learns, False
        _note_inputs(self.settings, self.recall, 0, self._ways, controls)
        self.look(0, np.zeros((1, 1, 4), np.uint8), scene, begins=True)
        self._write(memory, 0, step.observation[:1].copy())
        self.settings.learns = learns

    def _write(self, memory: Memory, row: int, observations: Array) -> None:
        _place_seat(self.settings, self.recall.rows, memory.seats, row)
        _finish(memory, row, self._readings, self.values[row], observations[row, self._columns])


@kernel
def _place_seat(settings: Record, rows: Array, seats: Array, n: int) -> None:
    """Actions that aim in a direction start from the player that was found."""
    if not settings.player:
        seats[n].x = settings.left + rows[n].x / settings.across
        seats[n].y = settings.top + rows[n].y / settings.down


@kernel
def _note_inputs(settings: Record, recall: Recall, n: int, ways: Array, controls: Array) -> None:
    row, held, inputs = recall.rows[n], controls[n], recall.inputs[n]
    for i in range(INPUTS):
        inputs[1, i], inputs[0, i] = inputs[0, i], 0.0
    for key in range(len(ways)):
        if held.keys >> np.uint64(key) & np.uint64(1):
            inputs[0, 0] += ways[key, 0]
            inputs[0, 1] += ways[key, 1]
            inputs[0, FIRST_KEY + key % (INPUTS - FIRST_KEY)] = 1.0
    for i in range(FIRST_KEY, INPUTS):
        inputs[0, 2] = max(inputs[0, 2], abs(inputs[0, i] - inputs[1, i]))
    if held.pointing:
        x, y = (held.x - settings.left) * settings.across, (held.y - settings.top) * settings.down
        if row.pointer_x >= 0 and not (inputs[0, 0] or inputs[0, 1]):
            inputs[0, 0], inputs[0, 1] = np.sign(x - row.pointer_x), np.sign(y - row.pointer_y)
        row.pointer_x, row.pointer_y = max(0.0, x), y


@kernel
def _finish(memory: Memory, n: int, readings: Array, values: Array, out: Array) -> None:
    values[:ACTIONS_AT].view(HEAD)[0].tick = memory.seats[n].steps % FULL
    for group in range(min(GROUPS, memory.actions.shape[1])):
        values[ACTIONS_AT + group] = memory.actions[n, group]
        values[ACTIONS_AT + GROUPS + group] = memory.earlier_actions[n, 0, group]
    for i in range(len(readings)):
        value = memory.readings[n, readings[i]]
        values[READINGS_AT + i] = 0 if math.isnan(value) else 1 + int(3 * math.log1p(abs(value)))
    for i in range(len(values)):
        out[i] = values[i] / FULL
