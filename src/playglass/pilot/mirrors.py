"""What an observation and an action become when the game is seen in a mirror."""

from itertools import product
from typing import Any

import numpy as np

from playglass.errors import ProfileError
from playglass.learn.contract import Mirror
from playglass.pilot.blocks.contract import Glass, NoMirror
from playglass.pilot.blocks.registry import BLOCKS
from playglass.pilot.state import Tables
from playglass.profile.schema import Profile

Flip = tuple[int, int]
"""What x and y are multiplied by."""


def mirrors(profile: Profile, tables: Tables) -> tuple[Mirror, ...]:
    """Return one for each combination of the profile's symmetries, the plain view first."""
    ways = [(1, -1) if name in profile.symmetries else (1,) for name in ("left_right", "up_down")]
    flips = list(product(*ways)) if profile.symmetries else []
    return tuple(_mirror(profile, tables, (x, y)) for x, y in flips)


def _mirror(profile: Profile, tables: Tables, flip: Flip) -> Mirror:
    player = profile.objects.get(profile.tracking.player or "")
    left, top, right, bottom = profile.box(player.region if player else None)
    axis = profile.mirror_axis or ((left + right) / 2, (top + bottom) / 2)
    groups = range(len(profile.actions))
    actions = [_actions(profile, tables, group, flip, np.array(axis)) for group in groups]
    ways = [_nearest(tables.directions, way * flip) for way in tables.directions]
    glass = Glass(profile, *flip, axis, ways, actions)
    mirror = Mirror([], [], [], actions, [-1 - i for i in range(2) if flip[i] < 0], [])
    sizes = tables.blocks["size"].tolist()
    for (name, block), size in zip(profile.features.items(), sizes, strict=True):
        try:
            image = BLOCKS[block.kind].mirror(block, glass)
        except NoMirror as reason:
            raise ProfileError(f"{profile.name}: symmetries: features.{name} {reason}.") from None
        first = len(mirror.columns)
        mirror.columns.extend(first + i for i in image.order or range(size))
        mirror.signs.extend(np.resize(image.signs, size).tolist())
        mirror.offsets.extend(np.resize(image.offsets, size).astype(float).tolist())
        mirror.partners.extend(first + min(i ^ 1, size - 1) for i in range(size))
    return mirror


def _actions(profile: Profile, tables: Tables, group: int, flip: Flip, axis: Any) -> list[int]:
    """Return the mirror image of each action of a group: the same but for where it goes."""
    table = tables.actions[group, : tables.action_sizes[group]]
    turns = profile.controls.turns or ()
    unswapped = set(profile.keys).difference(profile.controls.moves, turns)
    other_keys = table["keys"] & np.uint64(profile.key_bits(tuple(unswapped)))
    turn = np.zeros(len(table))
    for way, key in zip((-1, 1), turns, strict=False):
        turn += way * (table["keys"] & np.uint64(profile.key_bits((key,))) > 0)
    pairs = [
        np.stack([table[f"{part}_x"], table[f"{part}_y"]], 1)
        for part in ("move", "aim", "shift", "point")
    ]
    pairs[-1] = np.nan_to_num(pairs[-1] - axis)
    pairs.append(np.array([a.drag_end for a in list(profile.actions.values())[group].values()]))
    kinds = (
        np.unique(other_keys, return_inverse=True)[1],
        table["onto"],
        table["rank"],
        np.isnan(table["point_x"]),
    )
    plain, flipped = (
        np.column_stack([*kinds, turn * by[0] * by[1], *(each * by for each in pairs)])
        for by in ((1, 1), flip)
    )
    found = []
    for index, (name, image) in enumerate(
        zip(list(profile.actions.values())[group], flipped, strict=True)
    ):
        found.append(index if np.allclose(image, plain[index]) else _nearest(plain, image))
        if not np.allclose(plain[found[-1]], image, atol=0.01):
            raise ProfileError(
                f"{profile.name}: symmetries: the action {name!r} has no mirror image. "
                "Add one to its group, or drop the symmetry."
            )
    if flip != (1, 1) and profile.keys and not (profile.can_move or turns or np.any(pairs)):
        raise ProfileError(
            f"{profile.name}: symmetries: set controls.moves or controls.turns, to say which keys "
            "swap."
        )
    return found


def _nearest(rows: Any, wanted: Any) -> int:
    return int(np.abs(rows - wanted).sum(axis=1).argmin())
