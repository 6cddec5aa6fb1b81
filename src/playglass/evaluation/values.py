"""The value map: what a policy would think, and do, if the player stood on each tile instead."""

import math

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.errors import PlayglassError
from playglass.learn.choice import choose
from playglass.pilot.pilot import Pilot
from playglass.policy.loading import Policy
from playglass.profile.schema import Profile
from playglass.scene import Layout

COLUMNS = 30
_MEAN_STEPS = 300


def has_value_map(policy: Policy, profile: Profile) -> bool:
    from_frames = profile.picture or profile.found_block
    return policy.model is not None and profile.tracking.player is not None and not from_frames


class ValueMap:
    """A pilot with a row for each tile sees the real Scene, with the player standing there."""

    def __init__(self, policy: Policy, profile: Profile) -> None:
        if (
            policy.model is None
            or profile.tracking.player is None
            or not has_value_map(policy, profile)
        ):
            raise PlayglassError(
                "A value map needs a policy that learned from written features alone, and a "
                "tracking.player."
            )
        self._model, self._player = (
            policy.model,
            list(profile.objects).index(profile.tracking.player),
        )
        tile_px = profile.game.size[0] / COLUMNS
        self._shape = math.floor(profile.game.size[1] / tile_px + 0.5) or 1, COLUMNS
        self._y, self._x = (np.indices(self._shape).reshape(2, -1) + 0.5) * tile_px
        self._pilot = Pilot(profile, len(self._x))
        self._scene = Layout(*profile.scene_sizes).empty_scene(len(self._x), shared_terrain=True)
        left, top, right, bottom = profile.box(profile.objects[profile.tracking.player].region)
        self._outside = (self._x < left) | (self._x > right) | (self._y < top) | (self._y > bottom)
        self.values = np.full(self._shape, np.nan)
        """V or mean Q of each tile; NaN where the player cannot be."""
        self.moves = np.zeros((*self._shape, 2))
        """The way in which the greedy action moves."""
        self._sums, self._steps, self._row = np.zeros((*self._shape, 3)), 0, -1

    def update(self, arena: Arena, row: int) -> None:
        real, scene, pilot = arena.source.scene, self._scene, self._pilot
        for ours, theirs in zip(scene[:-1], real[:-1], strict=True):
            ours[:] = theirs[row]
        scene.objects["x"][:, self._player, 0], scene.objects["y"][:, self._player, 0] = (
            self._x,
            self._y,
        )
        scene.counts[:, self._player] = 1
        if arena.pilot.memory.seats[row].steps == 0:
            pilot.abandon(slice(None))
        pilot.memory.actions[:] = arena.pilot.memory.actions[row]
        pilot.observe(scene._replace(terrain=real.terrain), report=False)
        log_probs, values = self._model.assess(pilot.step.observation)
        taken = pilot.tables.actions[np.arange(len(log_probs)), choose(log_probs, None)[0]]
        self.values = np.where(self._outside, np.nan, values).reshape(self._shape)
        moves = np.stack([taken["move_x"], taken["move_y"]], axis=-1).sum(axis=1)
        self.moves = moves.reshape(*self._shape, 2)

    def observe(self, arena: Arena, rows: Array, log_probs: list[Array], actions: Array) -> None:
        """As an Observer, average over the first steps of one row."""
        self._row = int(rows[0]) if self._row < 0 else self._row
        if self._steps < _MEAN_STEPS and self._row in rows and arena.pilot.step.live[self._row]:
            self.update(arena, self._row)
            self._sums += np.dstack([self.values, self.moves])
            self._steps += 1

    def mean(self) -> dict[str, object]:
        """Return the average as JSON: for each tile the value, or None, and the mean move."""
        means = (self._sums / max(1, self._steps)).round(4)
        values = [[None if math.isnan(v) else v for v in line] for line in means[..., 0].tolist()]
        return {"steps": self._steps, "values": values, "moves": means[..., 1:].tolist()}
