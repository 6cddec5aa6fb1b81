"""Features, actions, endings and believable readings for games that are not ours."""

import math

import numpy as np
import pytest
from bench import Bench

from playglass.errors import PlayglassError, ProfileError


def test_a_bar_that_wraps_gives_the_running_total():
    bar = {"colour": "green", "region": [0, 0, 9, 9], "full": 1000, "wraps": True}
    assert Bench({"readings.score": {"title": False, "bar": bar}}).paid([800, 950, 100, 100]) == [
        0,
        150,
        150,
        0,
    ]


def test_an_icon_that_is_hidden_for_a_moment_is_not_counted_as_lost_and_won():
    bench = Bench({"readings.score": {"title": False, "count": "rock", "change": [-1, 1]}})
    assert bench.paid([3, 3, 3, 2, 2, 3, 3, 3, 4, 4, 4]) == [0] * 10 + [1]
    with pytest.raises(ProfileError, match=r"readings\.score: a reward uses it.*change = "):
        Bench({"readings.score": {"title": False, "count": "rock"}})


def test_grids_mark_objects_and_the_share_of_terrain():
    blocks = {
        "fixed": {"kind": "grid", "object": "rock", "cells": [4, 2]},
        "round": {"kind": "grid", "terrain": "wall", "cells": [3, 1], "cell_px": [16, 16]},
    }
    bench = Bench({"features": blocks})
    bench.scene.terrain[0, :, 29:] = 1  # from x = 116
    bench.show(rocks=[(50, 20, 0), (180, 100, 0)])
    assert (bench.block("fixed"), bench.block("round")) == ([1, 1, 0, 0, 0, 0, 0, 1], [0, 0, 0.5])


def test_a_turning_ship_sees_rocks_ahead_and_across_the_edge_of_a_world_that_wraps():
    nearest = {"object": "rock", "range_px": 100, "turned": True, "headings": True}
    bench = Bench({"features": {"nearest": nearest, "heading": {}}, "tracking.wraps": True})
    bench.show((10, 119, math.pi / 2 - 0.1), [(190, 30, 0)])
    bench.show((10, 1, math.pi / 2), [(190, 31, 0)])  # it faces down, and has moved 2 that way
    assert bench.block("nearest") == pytest.approx(
        [0.3, 0.2, math.hypot(0.3, 0.2), -0.1, 0, 1, 0, -1], abs=1e-5
    )
    assert bench.block("heading") == pytest.approx([0, 1, math.sin(0.1), 0.2, 0], abs=1e-5)


def test_motion_is_measured_against_the_scenery():
    bench = Bench({"camera": {}, "features": {"nearest": {"object": "rock"}, "camera": {}}})
    bench.show(rocks=[(150, 60, 0)])
    bench.row.camera_x = 5
    bench.show(rocks=[(145, 60, 0)])
    assert (bench.block("position")[3], bench.block("camera"), bench.block("nearest")[3]) == (
        0.5,
        [0.5, 0],
        0,
    )


def test_the_pointer_goes_to_places_objects_and_cells_and_moves_relatively():
    mouse = {
        "second": {"onto": "rock", "rank": 2, "shift": [0, 3], "keys": "Mouse_Left"},
        "nudge": {"shift": [-30, 0]},
        "cell": {"grid": [2, 2], "region": [0, 0, 100, 40]},
    }
    bench = Bench(
        {"actions.mouse": mouse, "features": {"pointer": {}, "last_action": {"steps": 2}}}
    )
    click = bench.profile.key_bits(("mouse_left",))
    bench.show(rocks=[(10, 10, 0)])
    assert bench.act(0, 0)[::3] == (0, False)  # there is no second rock, so nothing is clicked
    assert bench.act(0, 1) == (0, 70, 60, True, 0, 0)
    assert bench.act(0, 1) == (0, 40, 60, True, -30, 0)
    bench.show(rocks=[(10, 10, 0), (110, 60, 0)])
    assert bench.act(0, 0) == (click, 10, 13, True, 0, 0)
    assert bench.act(2, 5)[1:4] == (75, 30, True)
    bench.show()
    assert bench.block("pointer") == [-0.25, -0.5]
    assert np.flatnonzero(bench.block("last_action")).tolist() == [2, 3 + 5, 9 + 0, 9 + 3 + 0]


@pytest.mark.parametrize(
    "ending",
    [
        {"kind": "time", "for_s": 0.2},
        {"kind": "still", "for_s": 0.1},
        {"kind": "reading", "reading": "score", "at_least": 4},
    ],
)
def test_endings_by_time_stillness_and_a_high_reading(ending):
    bench, ended = Bench({"endings.end": ending}), []
    for step in range(5):
        bench.row.still = max(0, step - 2)
        bench.show(score=step)
        ended.append(bool(bench.step.terminated[0]))
    assert ended == [False] * 4 + [True]


def test_hooks_add_features_and_reward():
    sets = {
        "features.gap": {"kind": "python", "size": 2},
        "reward.closer": {"kind": "python", "weight": 2},
    }
    hooks = {
        "gap": lambda now: (len(now.objects["rock"]) / 4, 9),
        "closer": lambda before, now: now.objects["square"].x[0] - before.objects["square"].x[0],
    }
    bench = Bench(sets, hooks)
    bench.show()
    bench.show((103, 60, 0), [(5, 5, 0)], score=1)
    assert (bench.block("gap"), bench.step.reward[0], bench.pilot.episode(0).terms["closer"]) == (
        [0.25, 1],
        7,
        6,
    )
    with pytest.raises(PlayglassError, match=r"'gap' returned None\. It must return 2"):
        Bench(sets, hooks | {"gap": lambda now: None}).show()
    with pytest.raises(ProfileError, match=r"leaves 'gap' to Python.*hooks="):
        Bench(sets).show()


def test_aim_tells_by_how_much_a_shot_would_miss_the_closest_first():
    bench = Bench(
        {
            "features.aim": {
                "object": "rock",
                "shot_speed": 100,
                "degrees": -90,
                "range_px": 50,
                "slots": 2,
            }
        }
    )
    bench.show((100, 110, 0), [(60, 10, 0), (130, 60, 0), (100, 115, 0), (10, 60, 0)])
    bench.show((100, 110, 0), [(61.5, 10, 0), (130, 60, 0), (100, 115, 0), (10, 60, 0)])
    assert bench.block("aim") == pytest.approx(
        [(61.5 + 30 - 100) / 50, 1, 1, 30 / 50, 0.5, 1], abs=1e-5
    )
