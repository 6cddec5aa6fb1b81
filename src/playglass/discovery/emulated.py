"""An emulated game brings its actions and its endings, so only its numbers are left to find."""

from collections.abc import Callable

import numpy as np

from playglass.compiled import Array
from playglass.discovery.draft import Draft
from playglass.discovery.hints import Hints
from playglass.discovery.lives import Film, some_frames
from playglass.discovery.scoring import Tally, write_reward
from playglass.envs.arena import Arena
from playglass.envs.calibration import random_step
from playglass.errors import Stopped
from playglass.sources.registry import Pixels

_STEPS = 6000


def study_emulated(draft: Draft, hints: Hints, stop: Callable[[], bool]) -> tuple[list[Array], int]:
    """Fill the draft, and return some frames of play and the number of steps."""
    profile, rng = draft.profile(), np.random.default_rng(0)
    films = [Film((*profile.game.size[::-1], 4))]
    with Arena(profile, Pixels, 1) as arena:
        arena.reset([0])
        for step in range(_STEPS):
            if stop():
                raise Stopped
            if arena.pilot.step.live[0] and (frame := arena.source.frame(0)) is not None:
                films[-1].add(frame, "", step * profile.controls.step_s)
            random_step(arena, rng)
            films += [Film(films[0].shape)] * len(arena.ended)
    tally = Tally(draft, hints.score)
    tally.count(films)
    write_reward(draft, tally.numbers)
    return some_frames(films), _STEPS
