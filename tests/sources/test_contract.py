"""What every source must do, on the same game."""

import contextlib

import numpy as np
import pytest
from helpers import centres

from playglass import load_profile
from playglass.scene import CONTROLS, PLAYING, RESETTING
from playglass.sources.registry import SOURCES

NO_KEYS = np.zeros(2, CONTROLS)


def settle(source):
    while (source.step(NO_KEYS).rows["status"] != PLAYING).any():
        pass


@pytest.mark.parametrize(
    "name", ["sim", "pixels", pytest.param("window", marks=pytest.mark.private)]
)
def test_a_source_keeps_the_contract(name, tidy):
    profile = load_profile("spaceprox-classic")
    with contextlib.closing(SOURCES[name].open(profile, 2)) as source:
        scene = source.step(NO_KEYS)
        assert scene.rows["status"].tolist() == [RESETTING] * 2
        for row in range(2):
            source.restart(row, row, fresh=True)
        settle(source)
        assert centres(profile, scene, "player") == [(480, 520)]
        assert scene.readings.tolist() == [[100, 24, 0]] * 2
        assert scene.terrain[scene.rows["map"][1], 170, 480]
        assert source.frame(1).shape == (640, 960, 4)
        assert "HP 100" in source.title(1)

        controls, times = NO_KEYS.copy(), [scene.rows["time_s"][0]]
        controls[0] = profile.key_bits(("d", "space")), 900, 520, True, 0, 0, False
        while scene.readings[0, 1] == 24:
            times.append(source.step(controls).rows["time_s"][0])
        assert (np.diff(times) > 0).all()
        (x, y), other = centres(profile, scene, "player")[0], centres(profile, scene, "player", 1)
        assert (x > 490, y, other, scene.readings[1, 1]) == (True, 520, [(480, 520)], 24)

        source.restart(0, 5, fresh=True)
        assert scene.rows["status"].tolist() == [RESETTING, PLAYING]
        settle(source)
        assert centres(profile, scene, "player") == [(480, 520)]

        source.park(0)
        assert source.step(controls).rows["status"].tolist() == [RESETTING, PLAYING]
        source.close()
