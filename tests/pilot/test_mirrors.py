"""Each block's mirror image is held against the features of a scene that is truly mirrored."""

import math

import numpy as np
import pytest
from bench import Bench

from playglass.errors import ProfileError
from playglass.learn.symmetry import Symmetry
from playglass.pilot.blocks.registry import BLOCKS
from playglass.pilot.mirrors import mirrors

AXIS, ROOM = (88, 52), [8, 4, 160, 96]  # off the centre of the 200×120 picture
FEATURES = {
    "position": {}, "heading": {}, "clearance": {}, "pointer": {}, "camera": {},
    "edges": {"region": ROOM, "fade_px": [90, 60]},
    "spread": {"scale": 10},
    "nearest": {"object": "rock", "slots": 3, "headings": True},
    "turned": {"kind": "nearest", "object": "rock", "turned": True, "headings": True},
    "aim": {"object": "rock", "shot_speed": 300, "range_px": 90, "slots": 2},
    "miss": {"object": "rock", "speed": 60, "horizon_s": 1, "range_px": 120},
    "grid": {"object": "rock", "cells": [4, 3], "region": ROOM},
    "round": {"kind": "grid", "terrain": "wall", "cells": [3, 3], "cell_px": [16, 16]},
    "places": {"object": "rock", "near": "square", "slots": 3},
    "motion": {"object": "rock", "scale": 200},
    "count": {"object": "rock", "scale": 4},
    "last_action": {"steps": 1},
    "reading": {"reading": "score", "scale": 10},
}  # fmt: skip
SETTINGS = {
    "symmetries": ["left_right", "up_down"],
    "mirror_axis": AXIS,
    "features": FEATURES,
    "camera": {},
    "rays": {"terrain": "wall", "region": ROOM, "length_px": 60},
    "objects.square.heading": "tip",
    "objects.rock.heading": "tip",
    "controls": {"moves": {"up": [0, -1], "down": [0, 1]}, "turns": ["q", "e"]},
    "actions.move": {"up": "up", "down": "down"},
    "actions.turn": {"straight": [], "anticlockwise": "q", "clockwise": "e"},
    "actions.mouse": {f"{x}_{y}": {"point": [x, y]} for x in (28, 148) for y in (22, 82)},
}


def seen(flip_x, flip_y, actions, rocks):
    def image(x, y, heading):
        way = math.atan2(flip_y * math.sin(heading), flip_x * math.cos(heading))
        return AXIS[0] + flip_x * (x - AXIS[0]), AXIS[1] + flip_y * (y - AXIS[1]), way

    bench = Bench(SETTINGS)
    walls = np.zeros((26, 44), np.uint8)  # cells of 4 px, with the axis in the middle
    walls[6:9, 17:22] = 1
    bench.scene.terrain[0, :26, :44] = walls[::flip_y, ::flip_x]
    bench.show(image(61.3, 41.2, 0.3), [image(131, 22, 1), image(33, 87, 2)][:rocks], 3)
    bench.act(*actions)
    bench.row.camera_x, bench.row.camera_y = 2 * flip_x, flip_y
    return bench.show(image(63.3, 42.2, 0.5), [image(128, 25, 1), image(34, 85, 2)][:rocks], 3)


def test_every_kind_of_block_is_tried_here():
    assert {entry.get("kind", name) for name, entry in FEATURES.items()} == set(BLOCKS) - {
        "python",
        "found",
    }


@pytest.mark.parametrize("rocks", [0, 2])
def test_a_mirror_gives_the_observation_of_the_mirrored_scene(rocks):
    bench, actions = Bench(SETTINGS), (1, 1, 0)
    images = mirrors(bench.profile, bench.pilot.tables)
    symmetry = Symmetry(bench.pilot.spaces._replace(mirrors=images))
    views = symmetry.all_views(seen(1, 1, actions, rocks)[None])
    for mirror, view in zip(images, views, strict=True):
        flips = [-1 if axis in mirror.axes else 1 for axis in (-1, -2)]
        expected = seen(*flips, [g[a] for g, a in zip(mirror.actions, actions, strict=True)], rocks)
        for name, columns in bench.pilot.block_columns.items():
            assert view[columns] == pytest.approx(expected[columns], abs=1e-5), (name, flips)
        assert mirror.actions[1] == ([0, 2, 1] if flips[0] != flips[1] else [0, 1, 2])
    assert not symmetry.all_views(np.zeros_like(views[:1])).any()  # the player is not seen


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"actions.move.right": False}, "'left' has no mirror image"),
        ({"features.grid.region": [40, 4, 160, 96]}, "grid has its middle at 120, and the mirror stands at 88"),
        ({"features.edges.region": [80, 4, 120, 96]}, "features.edges has its middle"),
        ({"features.aim.degrees": 90}, "would fire another way"),
    ],
)  # fmt: skip
def test_what_has_no_mirror_image_is_refused(change, message):
    bench = Bench(SETTINGS | change)
    with pytest.raises(ProfileError, match=message):
        mirrors(bench.profile, bench.pilot.tables)


def test_a_drag_is_mirrored_in_its_start_and_its_direction():
    drags = {"in": [[28, 52], [48, 52]], "out": [[148, 52], [168, 52]]}
    drags |= {"in_too": [[148, 52], [128, 52]], "out_too": [[28, 52], [8, 52]]}
    bench = Bench(
        SETTINGS | {"actions.pull": {name: {"drag": each} for name, each in drags.items()}}
    )
    images = [each.actions[-1] for each in mirrors(bench.profile, bench.pilot.tables)]
    assert {tuple(each) for each in images} == {(0, 1, 2, 3), (2, 3, 0, 1)}
