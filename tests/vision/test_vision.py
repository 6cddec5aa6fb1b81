"""Vision against the game's true state, and against plain numpy and OpenCV."""

import cv2
import numpy as np
import pygame
import pytest
from helpers import TOY_PROFILE, centres, hold, new_game, read
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks import plain_vision
from playglass import load_profile
from playglass.games.spaceprox import rules, view
from playglass.games.spaceprox.drawing import Painter
from playglass.vision.reader import Vision

ORIGINAL_TITLE = "SpaceProx — D3D11 Arena | HP 84 | Ammo 17 | Score 1250 | Best 9000 | WASD move"


def moments(count):
    """Yield one game at many points of random play."""
    game, rng = new_game(3), np.random.default_rng(3)
    for _ in range(count):
        hold(game, 23, int(rng.integers(32)), aim=(rng.uniform(0, 960), rng.uniform(0, 640)))
        game.players[0].health = max(game.players[0].health, 44)
        yield game


def true_enemies(game):
    """Return the drawn enemies, or None if anything overlaps one of them."""
    player, bits = (
        game.players[0],
        view.visible_enemies(game.players[0], game.enemies[0], game.walls[0]),
    )
    drawn = [(e.x, e.y) for i, e in enumerate(game.enemies[0]) if bits >> i & 1]
    gaps = cdist([(player.x, player.y), *drawn], [(player.x, player.y), *drawn])
    return sorted(drawn) if (gaps + 99 * np.eye(len(gaps))).min() > 44 else None


@pytest.mark.parametrize("size", [(960, 640), (954, 615), (640, 480), (1920, 1080)])
def test_centres_are_within_1_5_pixels_of_the_truth_at_any_window_size(best, size):
    vision, checked = Vision(best), 0
    for game in moments(70):
        if (enemies := true_enemies(game)) is None:
            continue
        scene, player = read(best, cv2.resize(game.draw(0), size), vision=vision), game.players[0]
        assert cdist(centres(best, scene, "player"), [(player.x, player.y)]).item() < 1.5
        seen = centres(best, scene, "enemy")
        assert len(seen) == len(enemies)
        assert not seen or cdist(seen, enemies).min(axis=0).max() < 1.5
        assert (scene.readings[0, 0], scene.rows[0].screen) == (player.health, -1)
        checked += len(seen)
    assert checked > 100


def test_the_classic_profile_sees_what_the_plain_reference_sees(classic):
    vision = Vision(classic)
    for game in moments(40):
        frame = game.draw(0)
        scene, plain = read(classic, frame, vision=vision), plain_vision.look(frame)
        assert np.allclose(centres(classic, scene, "player"), [plain.player], atol=1e-3)
        assert np.allclose(centres(classic, scene, "enemy"), plain.enemies, atol=1e-3)
        # Growing a box and growing its pixels differ by a hair at the round corners.
        assert (scene.terrain[0] >= plain.walls).all()
        assert (scene.terrain[0] != plain.walls).sum() < 0.006 * plain.walls.sum()


@pytest.mark.parametrize("size", [(960, 640), (954, 615), (480, 320)])
@pytest.mark.parametrize(("health", "paused", "screen"), [(0, False, 0), (60, True, 1)])
def test_screens_are_known_from_the_picture_alone(classic, size, health, paused, screen):
    game, frame = new_game(), np.full((640, 960, 4), 255, np.uint8)
    game.players[0].health = health
    painter = Painter(pygame.image.frombuffer(frame.data, (960, 640), "BGRA"))
    painter.paint(game.players[0], game.enemies[0], game.bullets[0], game.walls[0], paused)
    scene = read(classic, cv2.resize(frame, size))
    assert (scene.rows[0].screen, scene.counts.sum()) == (screen, 0)
    assert plain_vision.look(frame).game_over == (health == 0)


@pytest.mark.parametrize(
    ("title", "readings", "screen"),
    [
        (ORIGINAL_TITLE, [84, 17, 1250], -1),
        (ORIGINAL_TITLE.replace("9000", "9000 | PAUSED"), [84, 17, 1250], 1),
        (ORIGINAL_TITLE.replace("HP 84", "HP 0"), [0, 17, 1250], 0),
        ("Loading", [np.nan] * 3, -1),
    ],
)
def test_titles(classic, title, readings, screen):
    scene = read(classic, new_game().draw(0), title)
    np.testing.assert_equal(scene.readings[0], readings)
    assert scene.rows[0].screen == screen


def test_a_black_frame_shows_nothing_and_no_screen(classic):
    scene = read(classic, np.zeros((640, 960, 4), np.uint8))
    assert (scene.counts.sum(), scene.terrain.sum(), scene.rows[0].screen) == (0, 0, -1)


def test_walls_lie_where_the_rules_put_them(best):
    grid = read(best, cv2.resize(new_game().draw(0), (954, 615))).terrain[0]
    boxes = [
        (x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(ndimage.label(grid)[0])
    ]
    assert np.abs(4 * np.array(boxes) - np.add(rules.WALLS, [-14, -14, 14, 14])).max() <= 4


@given(st.integers(0, 2**32 - 1), st.floats(0.01, 0.6), st.integers(0, 3))
def test_blobs_match_scipys_labelling_of_any_mask(seed, density, gap):
    sets = {"game.size": [37, 23], "objects.square.max_count": 512, "objects.square.merge_px": gap}
    profile = load_profile(TOY_PROFILE, sets)
    mask = np.random.default_rng(seed).random((23, 37)) < density / (1 + gap) ** 2
    scene = read(profile, (mask[..., None] * [0, 255, 0, 0]).astype(np.uint8))
    grown = ndimage.binary_dilation(np.pad(mask, 4), np.ones((gap + 1, gap + 1)))
    labels, count = ndimage.label(grown, np.ones((3, 3)))
    expected = [
        (x.mean() + 0.5, y.mean() + 0.5, np.ptp(x) + 1, np.ptp(y) + 1, len(x))
        for y, x in (np.nonzero(mask & (labels[4:-4, 4:-4] == i + 1)) for i in range(count))
    ]
    assert scene.counts[0, 0] == count
    assert np.allclose(
        [each[:5] for each in scene.objects[0, 0, :count].tolist()], sorted(expected), atol=1e-4
    )


@pytest.mark.parametrize(
    ("colour", "holds"),
    [
        ("#80407F ~60", lambda r, g, b: (abs(r - 128) <= 60) & (abs(g - 64) <= 60) & (abs(b - 127) <= 60)),
        ("g > 1.5r, 20 <= b < 90", lambda r, g, b: (2 * g > 3 * r) & (b >= 20) & (b < 90)),
        (["r + g >= 2*b - 7", "R < 3"], lambda r, g, b: (r + g >= 2 * b - 7) | (r < 3)),
    ],
)  # fmt: skip
def test_colour_rules_pick_the_pixels_that_numpy_picks(colour, holds):
    sets = {"colours.green": colour, "terrain.all.colour": "green", "terrain_cell_px": 1}
    frame = np.random.default_rng(0).integers(256, size=(120, 200, 4), dtype=np.uint8)
    b, g, r = frame[..., :3].astype(int).transpose(2, 0, 1)
    assert np.array_equal(read(load_profile(TOY_PROFILE, sets), frame).terrain[0], holds(r, g, b))


def test_of_too_many_objects_the_largest_are_kept():
    profile = load_profile(TOY_PROFILE, {"objects.square.max_count": 2})
    frame = np.zeros((120, 200, 4), np.uint8)
    for left, side in [(10, 4), (40, 10), (70, 2), (100, 8), (130, 6)]:
        frame[20 : 20 + side, left : left + side, 1] = 255
    assert centres(profile, read(profile, frame), "square") == [(45, 25), (104, 24)]
