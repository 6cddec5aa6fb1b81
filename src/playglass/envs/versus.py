"""Two-player games, in which the other seat is played by policies that are passed in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.desktop.pacing import Timing
from playglass.errors import PlayglassError
from playglass.pilot.pilot import Pilot
from playglass.profile.schema import Profile
from playglass.scene import PLAYING, Scene
from playglass.sources.contract import Kind
from playglass.sources.sim import SimSource

Act = Callable[[Array, Array | None], Array]
"""From observations [B], and any `Pilot.step_keys`, to actions [B, groups]."""


class Opponents(NamedTuple):
    profile: Profile
    """Has the pilot settings that the policies play with."""
    policies: Sequence[Act]
    bot_share: float = 0.0
    """The game's bot takes this share of the copies, and the policies split the rest."""


class VersusSource:
    """A Source of the first seat's rows, with the second seat's pilot and policies inside."""

    timing: Timing | None = None

    def __init__(self, profile: Profile, kind: Kind, rows: int, opponents: Opponents) -> None:
        if opponents.profile.controls.step_s != profile.controls.step_s:
            raise PlayglassError(
                f"The opponent decides every {opponents.profile.controls.step_s:.3g} s and the "
                f"player every {profile.controls.step_s:.3g} s. Pair policies with the same step."
            )
        if opponents.profile.found_block:
            raise PlayglassError(
                "A policy that finds its own objects cannot play the second seat. Leave --vs and "
                "--self-play out, or train with written [features]."
            )
        self._both = both = kind.open_seats(profile, rows)
        both.seat_keys(1, opponents.profile)
        self.scene, self._their_scene = (
            both.scene.part(slice(rows)),
            both.scene.part(slice(rows, None)),
        )
        self._pilot = Pilot(opponents.profile, rows)
        self._actions = np.zeros(self._pilot.memory.actions.shape, np.int64)
        self._controls = np.zeros(2 * rows, self._pilot.controls.dtype)
        self._seeds = np.zeros(rows, np.int64)
        bots = round(opponents.bot_share * rows)
        both.game.bots[:bots] = True
        shares = np.array_split(np.arange(bots, rows), len(opponents.policies))
        self._teams = [
            (act, own) for act, own in zip(opponents.policies, shares, strict=True) if len(own)
        ]
        self.state = both.state | {f"opponent.{k}": a for k, a in self._pilot.state.items()}
        self.on_frame: Callable[[float], None] | None = None

    def frame(self, row: int) -> Array:
        return self._both.frame(row)

    def title(self, row: int) -> str:
        return self._both.title(row)

    def before_saving(self) -> None:
        self._both.before_saving()

    def after_loading(self) -> list[int]:
        return self._both.after_loading()

    def close(self) -> None:
        self._both.close()

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        self._pilot.abandon(row)
        self._seeds[row] = seed
        self._both.restart(row, seed, fresh)

    def park(self, row: int) -> None:
        self._pilot.abandon(row)
        self._both.park(row)

    def step(self, controls: Array) -> Scene:
        for act, rows in self._teams:
            self._actions[rows] = act(
                self._pilot.step.observation[rows], self._pilot.step_keys(self._seeds, rows)
            )
        self._controls[: len(controls)] = controls
        self._controls[len(controls) :] = self._pilot.act(self._actions)
        self._both.on_frame = self.on_frame
        self._both.step(self._controls)
        self._pilot.observe(self._their_scene, report=False)
        return self.scene


class Rival:
    """A policy in the second seat of a game that a person plays. See `games.app.Rival`."""

    def __init__(self, profile: Profile, act: Act) -> None:
        self._source, self._pilot, self._act = (
            SimSource(profile, 1, seats=2),
            Pilot(profile, 1),
            act,
        )
        self.game, self._scene = self._source.game, self._source.scene.part(slice(1, 2))
        self._step_s, self._frames, self._steps = profile.controls.step_s, 0, 0

    def __call__(self, inputs: Array, first_frame: bool) -> None:
        if first_frame:
            self._frames = self._steps = 0
            self._pilot.abandon(0)
            if not self.game.fixed_terrain:
                self._source.survey(1)
        time_s = self._frames * self.game.frame_s
        self._frames += 1
        if time_s >= self._steps * self._step_s - 1e-9:
            self._steps += 1
            self._scene.rows["status"], self._scene.rows["time_s"] = PLAYING, time_s
            self._source.look()
            self._pilot.observe(self._scene, report=False)
            controls = self._pilot.act(self._act(self._pilot.step.observation, None))
            self._source.press(1, controls[0], inputs[1, 0])
