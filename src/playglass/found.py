"""The values of a `found` feature block, which pass from the finder to a learner.

They are whole numbers, laid end to end: a HEAD, the terrain's cells, the player, and the other
objects from the most to the least pressing. An observation holds each divided by FULL. Lengths are
in units that make every picture as large as an Atari screen, so one learner suits all games.
"""

import numpy as np

from playglass.compiled import Array, record

FULL = 4096
SCREEN_UNITS = 160 * 210
"""The area of a picture."""
PARTS = 4
"""Places and speeds are counted in this many parts of a unit."""

HEAD = record(tick="i2", settled="i2", width="i2", height="i2", count="i2", pose="i2", heading="i2")
"""`tick` counts an episode's steps, modulo FULL. `settled` is 1 if the classes are those of a
trained policy. `count` is that of the objects beside the player. `pose` has a bit for each
cell of the player's box that it fills, row by row. `heading` is the way that the player points, in
degrees clockwise from the right, from 1 to 360; 0 if the controls do not turn it."""
POSE_ACROSS, POSE_DOWN = 3, 4
THING = record(kind="i2", x="i2", y="i2", vx="i2", vy="i2", width="i2", height="i2", lean="i2")
"""`kind` is the class, from 1; a player that is not in view has 0, and its last place. `lean` is
3·across + down, each from 0 to 2: to which side of its box the object's weight lies."""

GROUPS, RECALLED, READINGS, CELLS_ACROSS = 4, 2, 4, 7
ACTIONS_AT = HEAD.itemsize // 2
"""The latest RECALLED actions of the first GROUPS groups."""
READINGS_AT = ACTIONS_AT + RECALLED * GROUPS
"""The first READINGS readings but the score, on a log scale from 1; 0 if there is none."""
TERRAIN_AT = READINGS_AT + READINGS
"""The cells round the player, row by row; 0 where there is only the commonest colour."""
THINGS_AT = TERRAIN_AT + CELLS_ACROSS**2
THING_SIZE = THING.itemsize // 2


def size_of(slots: int) -> int:
    return THINGS_AT + (1 + slots) * THING_SIZE


def whole_numbers(observations: Array) -> Array:
    return np.rint(observations * np.float32(FULL)).astype(np.int16)


def is_settled(observations: Array, start: int) -> bool:
    """Whether each block that shows anything came from a trained policy's finder."""
    heads = whole_numbers(observations[:, start : start + ACTIONS_AT]).view(HEAD)
    return bool(np.all((heads["settled"] == 1) | (heads["width"] == 0)))
