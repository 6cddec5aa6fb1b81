"""Digits that are given no samples, or too few, and are read right all the same."""

import math
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import TOY_PROFILE, read
from hud import blocks, hud

from playglass import load_profile
from playglass.runs.folder import creating
from playglass.vision import lessons
from playglass.vision.reader import Vision

COUNT = [0, 5, 10, 35, 80, 120, 247, 690, 1111, 98765]


def reader(real_time=False, **digits):
    digits = {"region": [0, 0, 200, 40]} | digits
    sets = {"colours.white": "r > 150", "readings.score.digits": digits}
    profile = load_profile(TOY_PROFILE, sets)
    vision = Vision(profile, real_time)
    return vision, lambda frame: read(profile, frame, vision=vision).readings[0, 0]


STYLES = {
    "smoothed, after a label": lambda n: hud((f"Score: {n}", 4, 8)),
    "centred between words": lambda n: hud((f"Got {n} pts", 100, 8, "midtop")),
    "right-aligned, with a shadow": lambda n: hud((str(n), 190, 8, "topright"), shadow=2),
    "zero-padded blocks": lambda n: blocks(f"{n:05}"),
    "in a new colour each time": lambda n: blocks(
        str(n), (255 - n % 3 * 90, 90 + n % 2 * 160, 200)
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_region_alone_is_enough(style):
    _, score = reader()
    assert [score(STYLES[style](number)) for number in COUNT] == COUNT


def test_a_number_on_its_side_is_read():
    _, score = reader(region=[0, 0, 40, 120], reads="up")
    for number in COUNT:
        frame = hud()
        frame[:, :40] = np.rot90(blocks(str(number))[:40, :120])
        assert score(frame) == number


def test_too_few_samples_are_added_to_and_what_was_taught_is_kept(tmp_path):
    cv2.imwrite(str(tmp_path / "120.png"), blocks("120"))
    vision, score = reader(colour="white", samples=str(tmp_path))
    assert [score(blocks(str(number))) for number in COUNT] == COUNT
    vision.readings.digits["score"].save(tmp_path)
    _, later = reader(colour="white", samples=str(tmp_path), learns=False)
    assert later(blocks("5093847")) == 5093847


def test_what_is_no_number_teaches_nothing():
    vision, score = reader()
    assert score(hud(("Score: 10", 4, 8))) == 10
    blot = hud(("Score: 10", 4, 8))
    cv2.circle(blot, (72, 16), 7, (255, 255, 255, 255), -1)
    assert np.isnan([score(frame) for frame in (blot, hud(("Game paused", 4, 8)), hud())]).all()
    assert vision.readings.digits["score"].digits == {0, 1}


def test_in_real_time_a_frame_never_waits_and_a_new_glyph_has_no_value(monkeypatch):
    answers, namings = threading.Event(), lessons.namings
    monkeypatch.setattr(lessons, "namings", lambda *given: answers.wait() and namings(*given))
    _, score = reader(real_time=True)
    try:
        assert all(math.isnan(score(blocks("47"))) for _ in range(20))
    finally:
        answers.set()
    deadline = time.monotonic() + 120
    while math.isnan(value := score(blocks("47"))) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert value == 47


def test_a_run_keeps_the_digits_of_a_profile_that_had_no_samples(tmp_path):
    vision, score = reader()
    assert score(blocks("2580")) == 2580
    profile = load_profile(TOY_PROFILE, {"readings.score.digits.region": [0, 0, 200, 40]})
    with creating(tmp_path, profile, {}):
        pass
    kept = load_profile(tmp_path / "profile.toml", {"readings.score.digits.learns": False})
    vision.readings.digits["score"].save(Path(kept.readings["score"].digits.samples))
    assert read(kept, blocks("805")).readings[0, 0] == 805
