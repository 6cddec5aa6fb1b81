"""What the learner knows of the actions: shared keys, where they point, and mirror images."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.found import SCREEN_UNITS
from playglass.learn.setq.pointing import DIRECTION, NOWHERE, PLACE
from playglass.profile.acting import Action, Controls

FLIPS = ((1, 1), (-1, 1))
"""What x and y are multiplied by in the plain view and in the mirrored one."""
FORECASTS = 2
"""Outputs beside the values: the reward of the next few steps, and how near an ending is."""

Groups = Sequence[Sequence[Action]]


def shared_keys(groups: Groups) -> list[list[int]]:
    """Return, for each key that several actions of a group hold, their places among all actions."""
    sharers: dict[tuple[int, str], list[int]] = {}
    flat = [(index, action) for index, group in enumerate(groups) for action in group]
    for place, (index, action) in enumerate(flat):
        for key in action.keys:
            sharers.setdefault((index, key), []).append(place)
    return [places for places in sharers.values() if len(places) > 1]


def mixing(sizes: Sequence[int], keys: Sequence[Sequence[int]]) -> Array:
    """Return the matrix from a network's outputs to V, each action's advantage, and the forecasts.

    An action's advantage is an output of its own plus one for each of its keys, less the mean of
    its group. So what is learned about "left" holds for "left and fire" too.
    """
    total = 1 + sum(sizes) + FORECASTS
    matrix = np.eye(total + len(keys), total, dtype=np.float32)
    for row, places in enumerate(keys, total):
        matrix[row, np.add(places, 1)] = 1
    ends = np.cumsum([1, *sizes])
    for start, stop in pairwise(ends):
        matrix[:, start:stop] -= matrix[:, start:stop].mean(axis=1, keepdims=True)
    return matrix


def targets(groups: Groups, box: tuple[float, float, float, float]) -> list[list[float]]:
    """Return each action's pointing.TARGET, for a found block that covers this box."""
    left, top, right, bottom = box
    scale, chords = math.sqrt(SCREEN_UNITS / (right - left) / (bottom - top)), dict[Any, int]()
    rows: list[list[float]] = []
    for action in (action for group in groups for action in group):
        keys, angle = chords.setdefault(frozenset(action.keys), len(chords)), action.aim_deg
        if action.point:
            rows.append(
                [(action.point[0] - left) * scale, (action.point[1] - top) * scale, PLACE, keys]
            )
        elif angle is not None:
            rows.append(
                [math.cos(math.radians(angle)), math.sin(math.radians(angle)), DIRECTION, keys]
            )
        else:
            rows.append([0, 0, NOWHERE, keys])
    return rows


def mirror_images(groups: Groups, controls: Controls) -> list[list[list[int]]]:
    """Return, for each view and group, what each action becomes; itself if it has no image."""
    return [[_images(group, controls, flip) for group in groups] for flip in FLIPS]


def _images(group: Sequence[Action], controls: Controls, flip: tuple[int, int]) -> list[int]:
    points = [action.point for action in group if action.point]
    middle = (np.min(points, axis=0) + np.max(points, axis=0)) / 2 if points else np.zeros(2)
    places = {_effect(each, controls, middle, (1, 1)): i for i, each in enumerate(group)}
    return [
        i if flip == (1, 1) else places.get(_effect(each, controls, middle, flip), i)
        for i, each in enumerate(group)
    ]


def _effect(action: Action, controls: Controls, middle: Array, flip: tuple[int, int]) -> Any:
    ways: Mapping[str, Any] = controls.moves
    turns = dict(zip(controls.turns or (), (-1, 1), strict=False))
    angle = np.radians(action.aim_deg or 0)
    pairs: Any = [
        sum((np.array(ways[key]) for key in action.keys if key in ways), np.zeros(2)),
        action.shift or (0, 0),
        action.drag_end,
        action.point - middle if action.point else (np.inf, np.inf),
        (0, 0) if action.aim_deg is None else (np.cos(angle), np.sin(angle)),
    ]
    flipped = np.nan_to_num(np.multiply(pairs, flip), posinf=1e9, neginf=1e9).round(2)
    turn = flip[0] * flip[1] * sum(turns.get(key, 0) for key in action.keys)
    others = frozenset(action.keys).difference(ways, turns)
    return others, turn, action.onto, action.rank, tuple(flipped.ravel().tolist())
