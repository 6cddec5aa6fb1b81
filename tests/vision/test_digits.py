"""Digits drawn by pygame, learned from four numbers and read on others."""

import math
from pathlib import Path

import cv2
import numpy as np
import pygame
import pytest
from helpers import TOY_PROFILE, paint, read
from PIL import Image

from playglass import load_profile, see
from playglass.errors import ProfileError
from playglass.vision.frames import read_image, sample_of
from playglass.vision.marks import Line, mark_of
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


def reader(folder, style, samples=("120", "3456", "78", "905"), prefix="", reading=None, **more):
    for text in samples:
        cv2.imwrite(str(folder / f"{text}.png"), drawn(prefix + text, **style)[..., :3])
    digits = {
        "colour": "white",
        "region": [0, 0, 200, 50],
        "samples": str(folder),
        "learns": False,
        **more,
    }
    profile = load_profile(
        TOY_PROFILE,
        {"colours.white": "r > 150", "readings.score": {"digits": digits, **(reading or {})}},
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


WRITTEN = {"-250": -250, "-7": -7, "+50": 50, "47.7": 47.7, "7.5": 7.5, "1:03": 63, "12,345": 12345}
WRITTEN |= {"1.234.567": 1234567, "12 345": 12345, "12'345": 12345, "-1,204.5": -1204.5}


@pytest.mark.parametrize("size", [20, 28, 44])
def test_signs_and_marks_are_read_though_no_sample_shows_them(tmp_path, size):
    score = reader(tmp_path, {"size": size})
    assert {text: score(drawn(text, size=size)) for text in WRITTEN} == WRITTEN
    assert np.isnan([score(drawn(text, size=size)) for text in ("12/30", "12   30", "3:2")]).all()
    second = reader(tmp_path, {"size": size}, reading={"field": 2})
    assert [second(drawn(text, size=size)) for text in ("12/30", "9/0/7", "1 / 47")] == [30, 0, 47]


@pytest.mark.parametrize("style", STYLES)
def test_in_any_style_marks_and_letters_give_the_right_number_or_none(tmp_path, style):
    score = reader(tmp_path, STYLES[style])
    for text, value in (WRITTEN | dict.fromkeys(("12/30", "1B", "S0", "12k", "1O5"))).items():
        seen = score(drawn(text, **STYLES[style]))
        assert seen == value or math.isnan(seen), text


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("untaught", "35689")
def test_an_untaught_digit_is_never_read_as_another(tmp_path, style, untaught):
    samples = [text.replace(untaught, "") for text in ("120", "3456", "78", "905")]
    score = reader(tmp_path, STYLES[style], samples)
    assert np.isnan(
        [score(drawn(t.format(untaught), **STYLES[style])) for t in ("{}", "2{}0")]
    ).all()
    assert score(drawn("120", **STYLES[style])) == 120


def test_a_slash_that_is_too_faint_to_be_whole_is_no_colon():
    line = Line(top=0, height=9, digit_width=6, stroke=1.4)
    assert mark_of(np.array([2, 2, 2, 1, 1]), np.array([0, 1, 2, 4, 5]), line) == "/"
    assert mark_of(np.array([1, 1, 1, 1]), np.array([2, 3, 7, 8]), line) == ":"


def test_samples_may_show_marks_and_a_blank_one_stands_for_zero(tmp_path):
    for name, text in {"0": "", "103": "1:03", "1230": "12/30"}.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), drawn(text))
    score = reader(tmp_path, {}, samples=("-120", "3,456", "7.8", "905"))
    assert [score(drawn(text)) for text in ("", "-35", "2:59")] == [0, -35, 179]


def test_see_says_why_a_number_is_unreadable(tmp_path):
    reader(tmp_path, {}, samples=("120", "3456", "7", "905"))
    cv2.imwrite(str(tmp_path / "shot.png"), drawn("18"))
    digits = {
        "colour": "white",
        "region": [0, 0, 200, 50],
        "samples": str(tmp_path),
        "learns": False,
    }
    sets = {"colours.white": "r > 150", "readings.score.digits": digits}
    result = see(TOY_PROFILE, image=tmp_path / "shot.png", overrides=sets)
    assert (result["readings"], "No sample has 8" in result["unreadable"]["score"]) == ({"score": None}, True)  # fmt: skip


@pytest.mark.parametrize("suffix", ["jpg", "JPEG", "bmp", "gif", "tiff", "webp"])
def test_samples_can_be_in_any_common_format(tmp_path, suffix):
    originals = Path(load_profile("aliens").readings["score"].digits.samples)
    for path in originals.iterdir():
        Image.open(path).convert("RGB").save(tmp_path / f"{path.stem}.{suffix}", quality=90)
    digits = {"readings.score.digits": {"samples": str(tmp_path), "learns": False}}
    reader = Vision(load_profile("aliens", digits)).readings.digits["score"]
    region, size = (56, 448, 44, 16), (640, 480)
    for path in originals.iterdir():
        assert reader.read(sample_of(read_image(path), region, size)) == path.stem
