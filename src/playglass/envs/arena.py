"""N copies of a game with their pilot. Training, evaluation and the Gymnasium classes use this."""

import hashlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from playglass.compiled import Array
from playglass.envs.versus import Opponents, VersusSource
from playglass.machine import require_memory
from playglass.pilot.episode import LOST_COPY, Episode
from playglass.pilot.pilot import Pilot
from playglass.pilot.state import Step
from playglass.profile.schema import Profile
from playglass.scene import LIFE_LOST
from playglass.sources.contract import NORMAL, Kind, Source, Speed

TRAINING, EVALUATION, VALIDATION = range(3)
"""Streams of seeds, kept apart so that no result comes from an episode that shaped the policy."""


def seed_stream(seed: int, stream: int, count: int) -> list[int]:
    """Return seeds for `count` lives. A longer list starts with the shorter one."""
    return (np.random.SeedSequence([seed, stream]).generate_state(count) >> 1).tolist()


def _next_seed(seed: int) -> int:
    return int.from_bytes(hashlib.blake2s(seed.to_bytes(8), digest_size=4).digest()) >> 1


class Arena:
    """Steps never wait for a row. After an ending, that row's next live step begins a new life."""

    def __init__(
        self,
        profile: Profile,
        source: Kind,
        rows: int,
        opponents: Opponents | None = None,
        speed: Speed = NORMAL,
    ) -> None:
        self.profile, self.kind, self.rows = profile, source, rows
        source.check_copies(profile, rows)
        row_bytes = sum(each.nbytes for each in Pilot(profile, 1).state.values())
        row_bytes += source.scene_bytes(profile)
        require_memory(rows * row_bytes, f"{rows:,} copies", "Use fewer")
        self.pilot = Pilot(profile, rows)
        self.source: Source = (
            VersusSource(profile, source, rows, opponents)
            if opponents
            else source.open(profile, rows, speed)
        )
        self.ended: list[Episode] = []
        """The events of the last step: each episode that ended, or whose copy was lost."""
        self._by_lives = [each.kind for each in profile.endings.values()] == ["environment"]
        self.seeds = np.zeros(rows, np.int64)
        self._no_actions = np.zeros((rows, len(profile.actions)), np.int64)
        # Compile now, with no game running, rather than in the first timed step.
        self.pilot.observe(self.source.scene)
        self.pilot.act(self._no_actions)
        if finder := self.pilot.finder:
            finder.warm_up(
                self.source.scene, self.pilot.memory, self.pilot.controls, self.pilot.step
            )

    @property
    def real_time(self) -> bool:
        return self.kind.real_time

    @property
    def state(self) -> dict[str, Array]:
        """The arrays that, saved and written back, make a lockstep arena go on exactly."""
        source = {f"source.{name}": array for name, array in self.source.state.items()}
        return source | self.pilot.state | {"seeds": self.seeds}

    def restart(self, row: int, seed: int) -> None:
        """Drop whatever a row is doing, and begin the life with this seed."""
        self.seeds[row] = seed
        self.pilot.abandon(row)
        self.source.restart(row, seed, fresh=True)

    def park(self, row: int) -> None:
        """Stop a row until it is restarted."""
        self.pilot.abandon(row)
        self.source.park(row)

    def reset(self, seeds: Sequence[int]) -> Step:
        """Restart every row, and step until one is live."""
        for row, seed in zip(range(self.rows), seeds, strict=True):
            self.restart(row, seed)
        while not self.step(self._no_actions).live.any():
            pass
        return self.pilot.step

    def step(self, actions: Array) -> Step:
        """Play actions ([N] or [N, groups]) in the live rows, and restart rows that end."""
        scene = self.source.step(self.pilot.act(actions))
        self.ended = self.pilot.observe(scene, frames=self.source.frame)
        for index, episode in enumerate(self.ended):
            row = episode.row
            if episode.ending == LOST_COPY:  # noted now, since the restart clears it
                still = self.source.scene.rows["still"].item(row)
                self.ended[index] = episode._replace(frozen_steps=still)
            self.seeds[row] = seed = _next_seed(self.seeds.item(row))
            self.source.restart(row, seed, fresh=False)
        return self.pilot.step

    def catch_up(self, actions: Array, resting: Array | None = None) -> Step:
        """Step all but the `resting` rows, by default the live. In real time those go on too."""
        if self.real_time:
            return self.step(actions)
        step, live = self.pilot.step, self.pilot.step.live.copy() if resting is None else resting
        before = [(array, array.copy()) for array in self.state.values()]
        self.pilot.controls["waits"] = live
        self.step(actions)
        self.pilot.controls["waits"] = False
        for array, old in before:
            old[~live] = array[~live]
            array[...] = old
        self.ended, step.reward[live] = [], 0
        return step

    def after_loading(self) -> None:
        for row in self.source.after_loading():
            self.pilot.abandon(row)

    @property
    def return_ends(self) -> Array:
        """Where the last step ended a return: at a termination, or at an emulated game's lost
        life."""
        if not self._by_lives:
            return self.pilot.step.terminated
        return self.pilot.step.terminated | (self.source.scene.rows["outcome"] == LIFE_LOST)

    def close(self) -> None:
        self.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
