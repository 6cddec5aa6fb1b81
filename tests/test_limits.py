"""What passes a limit of docs/limits.md is refused before any of it is made."""

import struct

import cv2
import pytest
from helpers import SMALL, paint, read

import playglass
from playglass import PlayglassError, load_profile

CROWD = {f"objects.o{i}": {"colour": "red", "max_count": 512} for i in range(61)}
GRIDS = {f"features.g{i}": {"kind": "grid", "object": "enemy", "cells": [64, 64]} for i in range(4)}
CLICKS = {f"actions.a.c{i}": {"grid": [64, 64], "region": [0, 0, 9, 9]} for i in range(300)}


@pytest.mark.parametrize(
    ("options", "sets", "expected"),
    [
        ({}, {"game.size": [8193, 640]}, "less than or equal to 8192"),
        ({}, {"objects.enemy.max_count": 513}, "less than or equal to 512"),
        ({}, CROWD | {"objects.extra.colour": "red"}, "at most 64"),
        ({}, GRIDS, "16,422 values, and the most is 16,384"),
        ({}, CLICKS, "at most 4,096 actions"),
        ({}, {"network.shared": [2049]}, "less than or equal to 2048"),
        ({"algo": "dqn"}, {"dqn.hold_steps": 2**64}, "too large for a whole number"),
        ({}, {"network.shared": [8] * 9}, "at most 8"),
        ({}, {"readings.ammo.title": "((a{999}){999}){999}"}, "repeats too much"),
        ({}, {"readings.ammo.title": "(a)" + "b" * 998}, "over 1,000 characters"),
        ({}, {"a." * 5000 + "b": 1}, "a: there is no such key"),
        ({"algo": "dqn"}, {"dqn.replay_mb": 1e8}, "over half of the .* memory here"),
        ({"instances": 65_537}, {}, "1 to 65,536 copies"),
        ({"instances": 65_536}, {"ppo.rollout_steps": 65_536}, "A cycle of .* over half"),
        ({"instances": 65_536}, CROWD | {"objects.o0.max_count": 512}, "65,536 copies would take"),
    ],
)
def test_a_training_past_a_limit_is_refused_and_writes_nothing(tmp_path, options, sets, expected):
    with pytest.raises(PlayglassError, match=expected):
        playglass.train(
            playglass.load_profile("spaceprox", SMALL | sets), out=tmp_path / "run", **options
        )
    assert not list(tmp_path.iterdir())


def test_a_profile_may_extend_16_others_and_no_more(tmp_path):
    (tmp_path / "0.toml").write_text('extends = "_spaceprox"\n[features.position]')
    for index in range(1, 17):
        (tmp_path / f"{index}.toml").write_text(f'extends = "{index - 1}.toml"')
    assert load_profile(tmp_path / "15.toml").game.size == (960, 640)
    with pytest.raises(PlayglassError, match="over 16 deep"):
        load_profile(tmp_path / "16.toml")


def test_a_profile_over_a_megabyte_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text('extends = "spaceprox"\n#' + "x" * 10**6)
    with pytest.raises(PlayglassError, match="over 1,000,000 bytes"):
        load_profile(tmp_path / "a.toml")


def test_a_picture_is_refused_by_its_header(tmp_path):
    png = bytearray(cv2.imencode(".png", paint())[1])
    png[16:24] = struct.pack(">II", 30_000, 30_000)
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(PlayglassError, match="larger than 8192×8192"):
        playglass.see("spaceprox", image=tmp_path / "a.png")


def test_a_pattern_that_would_search_for_ever_is_stopped():
    profile = load_profile("spaceprox", {"readings.ammo.title": "^(1|11)+$"})
    with pytest.raises(PlayglassError, match="takes too long on the title"):
        read(profile, paint(), "1" * 200 + "!")


def test_terrain_that_all_copies_share_counts_once():
    assert playglass.make_vec("spaceprox-classic", 65_536).num_envs == 65_536  # else 40 GB
