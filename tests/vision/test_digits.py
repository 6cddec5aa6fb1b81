"""Digits drawn by pygame, learned from four numbers and read on others."""

import math

import cv2
import numpy as np
import pygame
import pytest
from helpers import TOY_PROFILE, paint, read

from playglass import load_profile
from playglass.errors import ProfileError
from playglass.vision.reader import Vision

PANEL = (20, 30, 90)
STYLES = {
    "plain": {},
    "small": {"size": 14, "smooth": False},
    "leaning": {"italic": True},
    "touching": {"size": 40, "bold": True, "squeeze": 3},
    "leaning and touching": {"size": 34, "italic": True, "bold": True, "squeeze": 2},
}


def drawn(text, at=(12, 10), size=26, italic=False, bold=False, smooth=True, squeeze=0):
    pygame.font.init()
    font, page = pygame.Font(None, size), pygame.Surface((200, 120))
    font.italic, font.bold = italic, bold
    page.fill(PANEL)
    x, y = at
    for part in text if squeeze else [text]:
        page.blit(font.render(part, smooth, "white"), (x, y))
        x += font.metrics(part)[0][4] - squeeze + bold if squeeze else 0
    return cv2.cvtColor(pygame.surfarray.array3d(page).swapaxes(0, 1), cv2.COLOR_RGB2BGRA)


def reader(folder, style, samples=("120", "3456", "78", "905"), prefix="", **more):
    for text in samples:
        cv2.imwrite(str(folder / f"{text}.png"), drawn(prefix + text, **style)[..., :3])
    digits = {"colour": "white", "region": [0, 0, 200, 50], "samples": str(folder), **more}
    profile = load_profile(
        TOY_PROFILE, {"colours.white": "r > 150", "readings.score.digits": digits}
    )
    vision = Vision(profile)
    return lambda frame: read(profile, frame, vision=vision).readings[0, 0]


@pytest.mark.parametrize("style", STYLES)
def test_new_numbers_are_read_wherever_they_stand(tmp_path, style):
    score, rng = reader(tmp_path, STYLES[style]), np.random.default_rng(0)
    for number in [0, 1, 11, 777, *(10 ** rng.uniform(0, 6, 60)).astype(int)]:
        assert (
            score(drawn(str(number), rng.integers((2, 2), (60, 18)).tolist(), **STYLES[style]))
            == number
        )


@pytest.mark.parametrize("style", STYLES)
def test_a_covered_number_is_read_rightly_or_not_at_all(tmp_path, style):
    score, rng, right = reader(tmp_path, STYLES[style]), np.random.default_rng(1), 0
    for number in rng.integers(100, 9999, 150):
        frame = drawn(str(number), **STYLES[style])
        left, top, width, height = cv2.boundingRect((frame[..., 2] > 150).astype(np.uint8))
        centre = int(left + rng.integers(width)), int(top + rng.integers(height))
        cv2.circle(frame, centre, int(height * rng.uniform(0.1, 0.8)), (40, 200, 40, 255), -1)
        value = score(frame)
        assert value == number or math.isnan(value)
        right += value == number
    assert right > 40


def test_other_things_of_the_same_colour_are_unreadable(tmp_path):
    score = reader(tmp_path, {})
    noise = np.random.default_rng(0).integers(256, size=(120, 200, 4), dtype=np.uint8)
    frames = [
        drawn("GAME"),
        drawn("12 W"),
        drawn(""),
        paint(bgr=(255, 255, 255)),
        noise,
        drawn("58", size=44),
    ]
    assert np.isnan([score(frame) for frame in frames]).all()
    assert score(drawn("12,345")) == 12345


def test_a_window_of_another_size_reads_the_same(tmp_path):
    assert reader(tmp_path, {})(cv2.resize(drawn("4096"), (400, 240))) == 4096


def test_a_number_is_found_after_its_label_as_the_fields_before_it_grow(tmp_path):
    label = drawn("pts", (2, 2))
    (tmp_path / "samples").mkdir()
    left, top, width, height = cv2.boundingRect((label[..., 2] > 150).astype(np.uint8))
    cv2.imwrite(str(tmp_path / "label.png"), label[top : top + height, left : left + width])
    score = reader(tmp_path / "samples", {}, prefix="7 pts ", after=str(tmp_path / "label.png"))
    assert [score(drawn(text)) for text in ("1 pts 35", "1000 pts 682      9")] == [35, 682]
    assert math.isnan(score(drawn("1000 35")))


def test_a_sample_with_the_wrong_name_or_colour_is_named(tmp_path):
    cv2.imwrite(str(tmp_path / "46.png"), drawn("45"))
    with pytest.raises(ProfileError, match=r"\d+\.png does not read as"):
        reader(tmp_path, {})
    cv2.imwrite(str(tmp_path / "46.png"), drawn(""))
    with pytest.raises(ProfileError, match=r"46\.png has no pixel of the colour 'white'"):
        reader(tmp_path, {})
