"""Sprites, backgrounds, headings, the camera, bars and screens, on frames whose truth is known."""

import math
from pathlib import Path

import cv2
import numpy as np
import pygame
import pytest
from helpers import TOY_PROFILE, centres, hold, new_game, paint, read

from playglass import load_profile
from playglass.vision.reader import Vision

GREEN = (0, 255, 0, 255)


def photo(width=200, height=120, seed=0):
    coarse = np.random.default_rng(seed).integers(
        256, size=(height // 4, width // 4, 4), dtype=np.uint8
    )
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def turn_error(scene, degrees, whole=360):
    return abs(math.remainder(math.degrees(scene.objects[0, 0, 0].heading) - degrees, whole))


def ship(degrees, at=(100, 60)):
    angles = np.radians(degrees + np.array([0, 140, 220]))
    return (
        (at + np.array([[24], [16], [16]]) * np.column_stack([np.cos(angles), np.sin(angles)]))
        .round()
        .astype(np.int32)
    )


@pytest.fixture
def sprite(tmp_path):
    """A blocky sprite with see-through corners, and overrides that look for it."""
    image = np.kron(
        np.random.default_rng(1).integers(256, size=(4, 4, 4), dtype=np.uint8),
        np.ones((6, 6, 1), np.uint8),
    )
    image[..., 3], image[:6, :6, 3] = 255, 0
    cv2.imwrite(str(tmp_path / "s.png"), image)
    return image, {
        "objects.square": {"colour": False, "sprite": {"image": str(tmp_path / "s.png")}}
    }


def stamp(frame, image, left, top):
    np.copyto(
        frame[top : top + len(image), left : left + image.shape[1]], image, where=image[..., 3:] > 0
    )


def test_sprites_are_found_on_a_photograph_when_touching_or_a_little_covered(sprite):
    image, sets = sprite
    profile, frame = load_profile(TOY_PROFILE, sets | {"readings.icons.count": "square"}), photo()
    for place in [(0, 0), (24, 0), (90, 50), (176, 96)]:
        stamp(frame, image, *place)
    frame[60:66, 100:108] = 0
    for shown in (frame, cv2.resize(frame, (400, 240), interpolation=cv2.INTER_NEAREST)):
        scene = read(profile, shown)
        assert centres(profile, scene, "square") == [(12, 12), (36, 12), (102, 62), (188, 108)]
        assert scene.readings[0, 0] == 4
    assert read(profile, photo()).counts[0, 0] == 0


def test_a_turned_or_mirrored_sprite_gives_its_heading(sprite):
    image, sets = sprite
    profile = load_profile(
        TOY_PROFILE, sets | {"objects.square.sprite": {"turns": 4, "mirror": True}}
    )
    for posed, degrees in [(np.rot90(image, -k), 90 * k) for k in range(4)] + [
        (image[:, ::-1], 180)
    ]:
        stamp(frame := photo(), posed, 50, 40)
        scene = read(profile, frame)
        assert (centres(profile, scene, "square"), turn_error(scene, degrees) < 1) == (
            [(62, 52)],
            True,
        )


@pytest.mark.parametrize("way", ["tip", "axis", "core"])
def test_a_blobs_heading(way):
    sets = {"objects.square.heading": way, "colours.red": "#ff0000"}
    profile = load_profile(
        TOY_PROFILE, sets | ({"objects.square.core.colour": "red"} if way == "core" else {})
    )
    vision = Vision(profile)
    for degrees in range(0, 360, 23):
        frame = cv2.fillPoly(paint(), [ship(degrees)], GREEN)
        if way == "core":
            cv2.circle(
                frame, ((ship(degrees)[0] + (100, 60)) // 2).tolist(), 1, (0, 0, 255, 255), -1
            )
        assert (
            turn_error(read(profile, frame, vision=vision), degrees, 180 if way == "axis" else 360)
            < 7
        )


@pytest.mark.parametrize("given", [True, False])
def test_a_thin_outline_is_found_over_a_given_or_a_learned_background(tmp_path, given):
    cv2.imwrite(str(tmp_path / "empty.png"), photo()[..., :3])
    sets = {
        "objects.square": {
            "colour": False,
            "foreground": True,
            "heading": "tip",
            "area": [30, 400],
            "merge_px": 3,
        }
    }
    profile = load_profile(
        TOY_PROFILE, sets | ({"background.image": str(tmp_path / "empty.png")} if given else {})
    )
    vision = Vision(profile)
    for step in range(12):
        at = 30 + 12 * step, 60
        scene = read(
            profile, cv2.polylines(photo(), [ship(30 * step, at)], True, (255,) * 4), vision=vision
        )
        if given or step > 4:
            (found,) = centres(profile, scene, "square")
            assert (math.dist(found, at) < 5, turn_error(scene, 30 * step) < 10) == (True, True)


def test_the_cameras_motion_is_measured_despite_moving_objects_and_is_nothing_after_a_cut():
    profile = load_profile(TOY_PROFILE, {"game.size": [640, 480], "camera": {}})
    vision, world, rng, place = (
        Vision(profile),
        photo(1200, 1000),
        np.random.default_rng(0),
        np.array([300, 260]),
    )
    for step in range(15):
        place += (move := rng.integers(-25, 26, 2))
        frame = cv2.circle(
            world[place[1] :, place[0] :][:480, :640].copy(), (320 + 9 * step, 240), 40, GREEN, -1
        )
        row = read(profile, frame, vision=vision).rows[0]
        assert (row.camera_x, row.camera_y) == pytest.approx(move * (step > 0), abs=1)
    assert read(profile, photo(640, 480, seed=5), vision=vision).rows[0].camera_x == 0


@pytest.mark.parametrize(("fills", "turns"), [("right", 0), ("up", 1), ("left", 2), ("down", 3)])
def test_a_bar_fills_any_way_and_is_unreadable_when_covered(fills, turns):
    bar = {"colour": "green", "empty": "black", "region": [0, 0, 100, 100], "fills": fills}
    profile, frame = (
        load_profile(TOY_PROFILE, {"colours.black": "#000000", "readings.hp.bar": bar}),
        paint(),
    )
    square = np.rot90(frame[:100, :100], -turns)
    square[:, :37] = GREEN
    assert read(profile, frame).readings[0, 0] == 37
    square[:, 30:40] = 200
    assert math.isnan(read(profile, frame).readings[0, 0])


@pytest.mark.parametrize(
    ("title", "value"),
    [
        ("Score 1,234,567 |", 1234567),
        ("Score 12 500 |", 12500),
        ("Score 1.25 |", 1.25),
        ("Score 1,5 |", 1.5),
    ],
)
def test_a_title_may_group_its_thousands(title, value):
    profile = load_profile(TOY_PROFILE, {"readings.score.title": r"Score (.*) \|"})
    assert read(profile, paint(), title).readings[0, 0] == pytest.approx(value, nan_ok=True)


def test_a_screen_is_known_by_a_screenshot_of_it(tmp_path):
    cv2.imwrite(str(tmp_path / "menu.png"), photo()[..., :3])
    test = {"image": str(tmp_path / "menu.png"), "region": [20, 20, 60, 30]}
    profile, other = load_profile(TOY_PROFILE, {"screens.menu.picture": [test]}), photo(seed=2)
    assert read(profile, other).rows[0].screen == -1
    other[20:50, 20:80] = photo()[20:50, 20:80]
    assert read(profile, other).rows[0].screen == 0


@pytest.mark.parametrize(
    ("gain", "gamma", "overlay"),
    [(0.9, 1, False), (1.1, 1, False), (1, 0.9, False), (1, 1.1, False), (1, 1, True)],
)
def test_spaceprox_is_seen_alike_under_other_brightness_gamma_or_an_overlay(
    best, gain, gamma, overlay
):
    table = (255 * gain * (np.arange(256) / 255) ** gamma).round().clip(0, 255).astype(np.uint8)
    game, vision, rng = new_game(4), Vision(best), np.random.default_rng(4)
    for moment in range(40):
        hold(game, 31, int(rng.integers(16)) | 16, aim=rng.uniform(0, 640, 2).tolist())
        game.players[0].health = 0 if moment == 39 else 100 - 2 * moment
        frame = game.draw(0)
        changed = cv2.LUT(frame, table)
        if overlay:  # a frame counter, as graphics drivers draw one, in green over the arena
            cv2.putText(changed, "60 FPS", (850, 80), cv2.FONT_HERSHEY_SIMPLEX, 0.6, GREEN, 2)
        plain, seen = read(best, frame, vision=vision), read(best, changed, vision=vision)
        assert (seen.counts.tolist(), seen.rows[0].screen) == (
            plain.counts.tolist(),
            plain.rows[0].screen,
        )
        np.testing.assert_array_equal(seen.readings, plain.readings)
        for name in best.objects:
            assert np.ravel(centres(best, seen, name)) == pytest.approx(
                np.ravel(centres(best, plain, name)), abs=1
            )
        assert (seen.terrain != plain.terrain).mean() < 0.01 or moment == 39  # the game is over


def test_one_class_can_leave_out_the_objects_of_another():
    sets = {"colours.any": "r + g > 100", "objects.rock": {"colour": "any", "apart_from": "square"}}
    profile, frame = load_profile(TOY_PROFILE, sets), paint()
    frame[10:20, 10:20], frame[50:60, 50:60], frame[90:100, 90:100] = 200, GREEN, (0, 0, 200, 255)
    assert centres(profile, read(profile, frame), "rock") == [(15, 15), (95, 95)]


@pytest.mark.parametrize(
    ("picture", "name"),
    [
        ("player1", "tank"),
        ("alien2", "saucer"),
        ("bomb", "bomb"),
        ("shot", "shot"),
        ("explosion1", None),
    ],
)
def test_aliens_takes_each_of_the_games_own_pictures_for_what_it_is(picture, name):
    profile, page = load_profile("aliens"), pygame.Surface((640, 480))
    image = pygame.image.load(Path(pygame.__file__).parent / "examples" / "data" / f"{picture}.gif")
    page.blit(image, image.get_rect(center=(300, 450 if name == "tank" else 200)))
    scene = read(
        profile, cv2.cvtColor(pygame.surfarray.array3d(page).swapaxes(0, 1), cv2.COLOR_RGB2BGRA)
    )
    seen = {each: [x for x, _ in centres(profile, scene, each)] for each in profile.objects}
    assert seen == {each: [pytest.approx(300, abs=4)] * (each == name) for each in profile.objects}
