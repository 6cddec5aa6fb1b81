"""What an observation and an action become when the game is seen in a mirror."""

from itertools import product
from typing import Any

import numpy as np

from playglass.errors import ProfileError
from playglass.learn.contract import Mirror
from playglass.pilot.state import Tables
from playglass.profile.observing import Block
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
    axis = np.array([left + right, top + bottom]) / 2  # the middle of where the player can be
    actions = [
        _actions(profile, tables, group, flip, axis) for group in range(len(profile.actions))
    ]
    ways = [_nearest(tables.directions, way * flip) for way in tables.directions]
    columns: list[int] = []
    signs: list[int] = []
    offsets: list[float] = []
    for (name, block), size in zip(
        profile.features.items(), tables.blocks["size"].tolist(), strict=True
    ):
        turns = block.kind == "heading" or getattr(block, "turned", False)
        if block.kind == "python" or (turns and flip[1] < 0):
            raise ProfileError(
                f"{profile.name}: symmetries: features.{name} has no mirror image. Drop either."
            )
        columns += [len(columns) + i for i in _order(block, size, flip, ways, actions)]
        signs += np.resize(_signs(block, flip), size).tolist()
        shift = (1 - np.array(flip)) * (2 * axis / profile.game.size - 1)
        placed = shift.tolist() if block.kind in ("position", "pointer") else []
        offsets += placed + [0.0] * (size - len(placed))
    return Mirror(columns, signs, offsets, actions, [-1 - i for i in range(2) if flip[i] < 0])


def _signs(block: Block, flip: Flip) -> list[int]:
    """Return a pattern that repeats along the block."""
    x, y = flip
    if block.kind == "nearest":
        x, y = (1, x * y) if block.turned else flip
        return [x, y, 1, x, y, 1] + [x, y] * block.headings
    patterns = {
        "aim": [x * y, 1, 1],
        "position": [x, y, 1, x, y],
        "heading": [x, y, x * y, 1, x * y],
    }
    in_pairs = block.kind in ("pointer", "camera", "places", "motion")
    return patterns.get(block.kind, [x, y] if in_pairs else [1])


def _order(block: Block, size: int, flip: Flip, ways: list[int], actions: list[list[int]]) -> Any:
    x, y = flip
    if block.kind == "clearance":
        return ways
    if block.kind == "miss":
        return [0, *(1 + way for way in ways)]
    if block.kind == "edges":
        return [0, 1][::x] + [2, 3][::y]
    if block.kind == "grid":
        return np.arange(size).reshape(block.cells[::-1])[::y, ::x].ravel().tolist()
    if block.kind == "last_action":
        order: list[int] = []
        for group in actions * block.steps:
            order += [len(order) + action for action in group]
        return order
    return range(size)


def _actions(profile: Profile, tables: Tables, group: int, flip: Flip, axis: Any) -> list[int]:
    """Return the mirror image of each action of a group: the same but for where it goes."""
    table = tables.actions[group, : tables.action_sizes[group]]
    other_keys = table["keys"] & ~np.uint64(profile.key_bits(tuple(profile.controls.moves)))
    pairs = [
        np.stack([table[f"{part}_x"], table[f"{part}_y"]], 1)
        for part in ("move", "aim", "shift", "point")
    ]
    pairs[-1] = np.nan_to_num(pairs[-1] - axis)
    kinds = (
        np.unique(other_keys, return_inverse=True)[1],
        table["onto"],
        table["rank"],
        np.isnan(table["point_x"]),
    )
    plain, flipped = (
        np.column_stack([*kinds, *(each * by for each in pairs)]) for by in ((1, 1), flip)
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
    if flip != (1, 1) and profile.keys and not profile.can_move and not np.any(pairs):
        raise ProfileError(
            f"{profile.name}: symmetries: set controls.moves, to say which keys swap."
        )
    return found


def _nearest(rows: Any, wanted: Any) -> int:
    return int(np.abs(rows - wanted).sum(axis=1).argmin())
