"""What `sim` and `pixels` share: a bundled game that moves only when it is stepped."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from playglass.compiled import Array, Record, kernel, record, uniform
from playglass.desktop.pacing import Timing
from playglass.errors import ProfileError
from playglass.games import new_game
from playglass.games.contract import INPUT
from playglass.profile.schema import MAX_KEYS, Profile
from playglass.scene import PLAYING, RESETTING, Layout, Scene

CLOCK = record(seed="i8", random="u8", steps="i8", frames="i8", beginning="?")
_LAGGING, _TAPPING, _HOLDING = range(3)  # the three parts of a step


class LockstepSource(ABC):
    """With two seats there are twice the rows, and restarting either seat restarts the copy."""

    timing: Timing | None = None
    on_frame: Callable[[float], None] | None = None
    shares_terrain = False

    def __init__(self, profile: Profile, copies: int, seats: int) -> None:
        self.game = game = new_game(str(profile.game.simulator), copies, seats)
        if profile.game.size != game.size:
            raise ProfileError(
                f"{profile.name}: game.size: the simulator's picture is {list(game.size)}. "
                "Set that size, or use --source window."
            )
        rows, shared = copies * seats, self.shares_terrain and game.fixed_terrain
        self.scene = Layout(*profile.scene_sizes).empty_scene(rows, shared)
        self._clocks = np.zeros(rows, CLOCK)
        self._beginning = self._clocks["beginning"]
        self._inputs = np.zeros((rows, 3), INPUT)
        self._buttons = np.zeros((rows, MAX_KEYS), np.uint32)
        self._tapped = np.zeros(rows, np.uint64)
        for seat in range(seats):
            self.seat_keys(seat, profile)
        controls, lag_s = profile.controls, profile.lockstep.latency_s
        jitter_s = min(profile.lockstep.jitter_s, controls.step_s / 2)
        self._times = game.frame_s, controls.step_s, controls.tap_s, jitter_s, *lag_s
        self.state = game.state | {"clocks": self._clocks, "inputs": self._inputs}
        self.state["rows"] = self.scene.rows

    def seat_keys(self, seat: int, profile: Profile) -> None:
        """Say whose keys the bits of a seat's Controls stand for."""
        rows = slice(seat * self.game.copies, (seat + 1) * self.game.copies)
        self._buttons[rows, : len(profile.keys)] = [
            self.game.buttons.get(k, 0) for k in profile.keys
        ]
        self._tapped[rows] = profile.key_bits(profile.controls.tapped)

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        for each in self._stop(row):  # the seats draw alike, so their steps are as long
            self._clocks[each] = (seed, seed ^ 0x5DEECE66D, 0, 0, True)

    def park(self, row: int) -> None:
        self._beginning[self._stop(row)] = False

    def step(self, controls: Array) -> Scene:
        for row in self._beginning.nonzero()[0].tolist():
            self._begin(row)
        rows = self.scene.rows
        _plan(self._clocks, rows, controls, self._buttons, self._tapped, self._times, self._inputs)
        if self.on_frame is None:
            self.game.advance(self._inputs)
        else:
            self._advance_by_frames(self.on_frame)
        self.look()
        return self.scene

    def press(self, row: int, controls: Record, held: Record) -> None:
        """Turn a row's CONTROLS into the game's INPUT, for a caller that runs the game itself."""
        _set_input(held, controls, controls.keys, self._buttons[row])

    def frame(self, row: int) -> Array:
        return self.game.draw(row)

    def title(self, row: int) -> str:
        return self.game.title(row)

    def before_saving(self) -> None:  # noqa: B027 - `state` is always up to date
        pass

    def after_loading(self) -> list[int]:
        return []

    def close(self) -> None:  # noqa: B027 - nothing was started
        pass

    @abstractmethod
    def look(self) -> None:
        """Fill the Scene's objects, readings, terrain and screens."""

    def _begin(self, row: int) -> None:
        if row < self.game.copies:
            self.game.begin(row, self._clocks["seed"][row])

    def _stop(self, row: int) -> list[int]:
        """Stop the copy that a row belongs to, and return all its rows."""
        rows = list(range(row % self.game.copies, len(self._clocks), self.game.copies))
        for each in rows:
            self._inputs[each] = 0
            self.scene.rows["status"][each] = RESETTING
        return rows

    def _advance_by_frames(self, on_frame: Callable[[float], None]) -> None:
        ends = self._inputs["frames"].cumsum(axis=1)
        starts, one_frame = ends - self._inputs["frames"], self._inputs.copy()
        for frame in range(ends.max()):
            one_frame["frames"] = (starts <= frame) & (frame < ends)
            self.game.advance(one_frame)
            on_frame(self.game.frame_s)


@kernel
def _plan(
    clocks: Array,
    rows: Array,
    controls: Array,
    buttons: Array,
    tapped: Array,
    times: tuple[float, ...],
    inputs: Array,
) -> None:
    """Spread one step's controls over the game's frames, as INPUT [N, 3].

    A step is seldom a whole number of frames. As with a real window, the time stamp is that of
    the look, and the picture is the last one drawn before it.
    """
    frame_s, step_s, tap_s, jitter_s, least_lag_s, most_lag_s = times
    for n in range(len(clocks)):
        clock, parts, held = clocks[n], inputs[n], controls[n]
        if clock.beginning:
            clock.beginning, rows[n].status, rows[n].time_s = False, PLAYING, 0.0
            continue
        if rows[n].status != PLAYING:
            continue
        start_s = rows[n].time_s
        clock.steps += 1
        end_s = rows[n].time_s = clock.steps * step_s + jitter_s * uniform(clock)
        pressed_s = start_s + least_lag_s + uniform(clock) * (most_lag_s - least_lag_s)
        parts[_LAGGING] = parts[_HOLDING]
        _set_input(parts[_TAPPING], held, held.keys, buttons[n])
        _set_input(parts[_HOLDING], held, held.keys & ~tapped[n], buttons[n])
        for part, until_s in enumerate((pressed_s, pressed_s + tap_s, end_s)):
            frames = math.floor(min(until_s, end_s) / frame_s + 1e-6)
            parts[part].frames, clock.frames = frames - clock.frames, frames


@kernel
def _set_input(part: Record, held: Record, keys: np.uint64, buttons: Array) -> None:
    part.buttons = 0
    for button in buttons:
        if not keys:
            break
        if keys & np.uint64(1):
            part.buttons |= button
        keys >>= np.uint64(1)
    if held.pointing:
        part.x, part.y, part.pointing = held.x, held.y, True
