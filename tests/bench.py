"""A pilot that is shown Scenes written by hand."""

import numpy as np
from helpers import TOY_PROFILE

from playglass.pilot.pilot import Pilot
from playglass.profile.loader import load_profile
from playglass.scene import PLAYING, Layout

BASE = {
    "objects.rock.colour": "green",
    "terrain.wall.colour": "green",
    "readings.score.title": "(.)",
    "reward": {
        "living": False,
        "death": False,
        "score": {"kind": "gain", "reading": "score", "weight": 1},
    },
}


class Bench:
    """One row of the 200×120 toy, with rocks, walls and a score."""

    def __init__(self, overrides, hooks=None):
        self.profile = load_profile(load_profile(TOY_PROFILE, BASE), overrides, hooks=hooks)
        self.scene, self.pilot = (
            Layout(*self.profile.scene_sizes).empty_scene(1),
            Pilot(self.profile, 1),
        )
        self.step, self.row = self.pilot.step, self.scene.rows[0]

    def show(self, player=(100, 60, 0), rocks=(), score=0, after_s=0.05):
        self.row.status, self.row.time_s = PLAYING, self.row.time_s + after_s
        self.scene.counts[0], self.scene.readings[0] = (1, len(rocks)), score
        for index, things in enumerate([[player], rocks]):
            for slot, (x, y, heading) in enumerate(things):
                self.scene.objects[0, index, slot] = x, y, 10, 10, 100, heading
        self.pilot.observe(self.scene)
        return self.step.observation[0].copy()

    def block(self, name):
        return self.step.observation[0, self.pilot.block_columns[name]].tolist()

    def paid(self, scores):
        return [self.show(score=score) is None or float(self.step.reward[0]) for score in scores]

    def act(self, *actions):
        """Return (keys, x, y, pointing, shift_x, shift_y)."""
        *controls, waits = self.pilot.act(np.array(actions))[0].tolist()
        assert not waits  # only the arena makes a row wait
        return tuple(controls)
