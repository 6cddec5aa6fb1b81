"""What `sim` and `pixels` share: a bundled game that moves only when it is stepped."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from playglass.compiled import Array, Record, inline, kernel, record, uniform
from playglass.desktop.pacing import Timing
from playglass.errors import ProfileError
from playglass.games import game_module
from playglass.games.contract import INPUT, Simulation
from playglass.profile.schema import Profile
from playglass.scene import PLAYING, RESETTING, Scene

CLOCK = record(seed="i8", random="u8", steps="i8", frames="i8", beginning="?")
_LAGGING, _TAPPING, _HOLDING = range(3)  # the three parts of a step


class LockstepSource(ABC):
    timing: Timing | None = None
    on_frame: Callable[[float], None] | None = None

    def __init__(self, profile: Profile, scene: Scene) -> None:
        rows = len(scene.rows)
        self.scene = scene
        self._game: Simulation = game_module(str(profile.game.simulator), "simulation").Simulation(
            rows
        )
        if profile.game.size != self._game.size:
            raise ProfileError(
                f"{profile.name}: game.size: the simulator's picture is {list(self._game.size)}. "
                "Set that size, or use --source window."
            )
        self._clocks = np.zeros(rows, CLOCK)
        self._beginning = self._clocks["beginning"]
        self._inputs = np.zeros((rows, 3), INPUT)
        self._buttons = np.array([self._game.buttons.get(k, 0) for k in profile.keys], np.uint32)
        self._tapped = np.uint64(profile.key_bits(profile.controls.tapped))
        controls = profile.controls
        self._times = (
            self._game.frame_s,
            controls.step_s,
            controls.tap_s,
            *profile.lockstep.latency_s,
        )
        self.state = self._game.state | {
            "clocks": self._clocks,
            "inputs": self._inputs,
            "rows": scene.rows,
        }

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        self._clocks[row] = (seed, seed ^ 0x5DEECE66D, 0, 0, True)
        self._stop(row)

    def park(self, row: int) -> None:
        self._beginning[row] = False
        self._stop(row)

    def _stop(self, row: int) -> None:
        self._inputs[row] = 0
        self.scene.rows["status"][row] = RESETTING

    def step(self, controls: Array) -> Scene:
        for row in self._beginning.nonzero()[0].tolist():
            self._game.begin(row, self._clocks["seed"][row])
        rows = self.scene.rows
        _plan(self._clocks, rows, controls, self._buttons, self._tapped, self._times, self._inputs)
        if self.on_frame is None:
            self._game.advance(self._inputs)
        else:
            self._advance_by_frames(self.on_frame)
        self._look()
        return self.scene

    def frame(self, row: int) -> Array:
        return self._game.draw(row)

    def title(self, row: int) -> str:
        return self._game.title(row)

    def close(self) -> None:  # noqa: B027 - nothing was started
        pass

    def _advance_by_frames(self, on_frame: Callable[[float], None]) -> None:
        ends = self._inputs["frames"].cumsum(axis=1)
        starts, one_frame = ends - self._inputs["frames"], self._inputs.copy()
        for frame in range(ends.max()):
            one_frame["frames"] = (starts <= frame) & (frame < ends)
            self._game.advance(one_frame)
            on_frame(self._game.frame_s)

    @abstractmethod
    def _look(self) -> None:
        """Fill the Scene's objects, readings, terrain and screens."""


@kernel
def _plan(
    clocks: Array,
    rows: Array,
    controls: Array,
    buttons: Array,
    tapped: np.uint64,
    times: tuple[float, float, float, float, float],
    inputs: Array,
) -> None:
    """Spread one step's controls over the game's frames, as INPUT [N, 3].

    A step is seldom a whole number of frames. As with a real window, the time stamp is that of
    the look, and the picture is the last one drawn before it.
    """
    frame_s, step_s, tap_s, least_lag_s, most_lag_s = times
    for n in range(len(clocks)):
        clock, parts, held = clocks[n], inputs[n], controls[n]
        if clock.beginning:
            clock.beginning, rows[n].status, rows[n].time_s = False, PLAYING, 0.0
            continue
        if rows[n].status != PLAYING:
            continue
        start_s = clock.steps * step_s
        clock.steps += 1
        end_s = rows[n].time_s = clock.steps * step_s
        pressed_s = start_s + least_lag_s + uniform(clock) * (most_lag_s - least_lag_s)
        parts[_LAGGING] = parts[_HOLDING]
        _set_input(parts[_TAPPING], held, held.keys, buttons)
        _set_input(parts[_HOLDING], held, held.keys & ~tapped, buttons)
        for part, until_s in enumerate((pressed_s, pressed_s + tap_s, end_s)):
            frames = math.floor(min(until_s, end_s) / frame_s + 1e-6)
            parts[part].frames, clock.frames = frames - clock.frames, frames


@inline
def _set_input(part: Record, held: Record, keys: np.uint64, buttons: Array) -> None:
    part.buttons = 0
    for bit in range(len(buttons)):
        if keys >> np.uint64(bit) & np.uint64(1):
            part.buttons |= buttons[bit]
    if held.pointing:
        part.x, part.y, part.pointing = held.x, held.y, True
