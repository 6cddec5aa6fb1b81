"""The rules of SpaceProx, against cases worked by hand."""

import math

import numpy as np
import pygame
import pytest
from helpers import hold, new_game
from hypothesis import given
from hypothesis import strategies as st

import playglass
from playglass.games.spaceprox import rules, view
from playglass.games.spaceprox.rules import DOWN, FIRE, LEFT, RIGHT, UP


def empty_arena():
    game = new_game()
    game.enemies["away"] = 10**6
    return game, game.players[0]


def place(game, index, x, y, speed=(0, 0)):
    enemy = game.enemies[0, index]
    enemy.x, enemy.y, (enemy.speed_x, enemy.speed_y), enemy.away = x, y, speed, 0
    return enemy


@pytest.mark.parametrize(
    ("buttons", "frames", "expected"),
    [
        (RIGHT, 60, (720, 520)),
        (LEFT | RIGHT, 60, (480, 520)),
        (UP | RIGHT, 15, (480 + 60 / math.sqrt(2), 520 - 60 / math.sqrt(2))),
        (DOWN | LEFT, 600, (24, 616)),
        (UP, 120, (480, 191)),
    ],
)
def test_walking(buttons, frames, expected):
    game, player = empty_arena()
    hold(game, frames, buttons)
    assert (player.x, player.y) == pytest.approx(expected)


def test_the_gun_fires_24_rounds_then_reloads_for_1_3_seconds():
    game, player = empty_arena()
    fired = []
    for frame in range(330):
        hold(game, 1, FIRE)
        fired += [frame] * int(player.shot_wait == rules.SHOT_FRAMES)
    assert fired == [*range(0, 240, 10), 230 + 78, 318, 328]


def test_a_bullet_passes_walls_kills_one_and_the_enemy_returns():
    game, player = empty_arena()
    player.y = 300
    first, second = place(game, 6, 480, 100), place(game, 0, 480, 100)
    second.y = 90
    hold(game, 1, FIRE, aim=(480, 0))
    frames = math.ceil((200 - 27 - 15 - 4) / (560 / 60))
    hold(game, frames - 2)
    assert player.score == 0
    hold(game, 1)
    assert (player.score, second.away) == (250, 0)
    hold(game, 125)
    assert first.away == 1
    hold(game, 1)
    assert (first.away, first.x, first.y) == (0, 750, 240)


def test_contact_costs_8_reverses_the_enemy_and_grants_a_third_of_a_second():
    game, player = empty_arena()
    enemy = place(game, 0, 490, 520, speed=(-6, 3))
    hold(game, 20)
    assert (player.health, enemy.speed_x, enemy.speed_y) == (92, 6, -3)
    hold(game, 1)
    assert player.health == 84
    hold(game, 1000)
    assert player.health == 0


def test_enemies_speed_up_with_the_score_and_bounce():
    game, player = empty_arena()
    player.score = 9000
    runner, edger = place(game, 0, 100, 250, (60, 0)), place(game, 2, 926.5, 300, (60, 0))
    waller = place(game, 3, 400, 149.5, (30, 60))
    hold(game, 1)
    assert (runner.x, edger.speed_x) == (pytest.approx(101.12), -60)
    assert (waller.speed_x, waller.speed_y) == (-30, -60)
    assert waller.y == pytest.approx(149.5 + 1.12 - 2)


@given(st.tuples(*[st.integers(24, 936), st.integers(70, 616)] * 2))
def test_cover_agrees_with_pygames_line_clipping(ends):
    game, player = empty_arena()
    player.x, player.y = ends[:2]
    place(game, 0, *ends[2:])
    walls = [pygame.Rect(a, b, c - a + 1, d - b + 1) for a, b, c, d in rules.WALLS]
    surely, maybe = (any(w.inflate(by, by).clipline(ends) for w in walls) for by in (-2, 2))
    assert surely <= (not view.visible_enemies(player, game.enemies[0], game.walls[0])) <= maybe


def test_a_seed_turns_each_heading_by_at_most_0_3_radians():
    speeds = np.array(
        [new_game(seed).enemies[0][["speed_x", "speed_y"]].tolist() for seed in range(200)]
    )
    turns = (speeds @ [1, 1j]) / (rules.STARTS[:, 2:4] @ [1, 1j])
    assert np.abs(turns) == pytest.approx(1)
    assert 0.29 < np.abs(np.angle(turns)).max() <= 0.3
    assert np.angle(turns).std() == pytest.approx(0.6 / math.sqrt(12), rel=0.05)


def test_the_title_lags_by_up_to_a_quarter_of_a_second():
    game, player = empty_arena()
    player.health, player.score = 0, 450
    hold(game, 14)
    assert "| HP 100 | Ammo 24 | Score 0 |" in game.title(0)
    hold(game, 1)
    assert "| HP 0 | Ammo 24 | Score 450 | Best 0 | WASTED" in game.title(0)


def test_drawing_only_what_changed_equals_drawing_afresh():
    game, rng = new_game(), np.random.default_rng(0)
    for step in range(150):
        hold(game, 5, int(rng.integers(32)), aim=(rng.uniform(0, 960), rng.uniform(-300, 100)))
        game.players[0].health = 0 if step == 70 else 100 - step // 2
        picture = game.draw(0)
        if step % 10 == 1:
            fresh = new_game()
            for name, array in game.state.items():
                fresh.state[name][:] = array
            assert np.array_equal(picture[..., :3], fresh.draw(0)[..., :3])


def test_the_hard_game_has_seeded_walls_and_the_gunner_alone_dies_within_half_a_minute():
    def walls(seed):
        with playglass.make("spaceprox-hard", "pixels") as env:
            env.reset(seed=seed)
            return env.arena.source.scene.terrain.copy(), env.arena.source.game.walls[0].copy()

    (seen, true), (_, again), (_, other) = walls(1), walls(1), walls(2)
    assert (true == again).all()
    assert (true != other).any()
    assert all(seen[0, int(w[1] + w[3]) // 16, int(w[0] + w[2]) // 16] for w in true)
    for result in playglass.evaluate("spaceprox-hard", ["idle", "random"], episodes=50)["results"]:
        assert result["metrics"]["survival_s"]["high"] < 30
