"""The rules of Lava duel, against cases worked by hand."""

import numpy as np
import pytest

from playglass.games import new_game
from playglass.games.contract import INPUT
from playglass.games.lavaduel import rules
from playglass.games.lavaduel.rules import DOWN, FIRE, RIGHT, UP


class Duel:
    """Two seats with no bot, on one kind of ground, with the sword out of the way."""

    def __init__(self, ground=rules.GRASS, bot=False):
        self.game = game = new_game("lavaduel", 1, 2)
        game.begin(0, 0)
        game.tiles[game.tiles != rules.LAVA], game.bots[:] = ground, bot
        self.duel, (self.left, self.right) = game.duels[0], game.units[0]
        self.duel.sword_x, self.duel.sword_y = 480, 80

    def play(self, frames, left=0, right=0):
        inputs = np.zeros((2, 1), INPUT)
        inputs["frames"], inputs["buttons"] = frames, [[left], [right]]
        self.game.advance(inputs)

    def shoot_right_unit(self):
        """Fire from the left, and play until the frame of the hit."""
        hits = self.right.hits
        self.left.x, self.left.shot_wait = self.right.x - 100, 0
        self.play(1, left=FIRE)
        while self.right.hits == hits:
            self.play(1)


def test_the_map():
    game = new_game("lavaduel", 200)
    for copy in range(200):
        game.begin(copy, copy)
    inside = game.tiles[:, 2:14, 3:27]
    assert (game.tiles == rules.LAVA).sum() == 200 * (30 * 16 - 24 * 12)
    assert ((inside == rules.LAVA).any(), (inside == rules.ICE).mean()) == (
        False,
        pytest.approx(0.1, abs=0.005),
    )
    assert game.units[0][["x", "y"]].tolist() == [(240, 256), (720, 256)]
    for axis, low, high in (("sword_x", 96, 864), ("sword_y", 64, 448)):
        assert low < game.duels[axis].min() < low + 30
        assert high - 30 < game.duels[axis].max() < high


def test_knockback_on_grass():
    """4000·10·1 N for 1/30 s on 10 kg gives 133.3 px/s; braking at 392.4 px/s² takes 22.65 px."""
    duel = Duel()
    duel.shoot_right_unit()
    duel.play(60)
    assert (duel.right.x - 720, duel.right.y, duel.right.knock_x) == (
        pytest.approx(22.653, abs=1e-3),
        256,
        0,
    )


def test_knockback_on_ice():
    """Braking at 4.905 px/s², one second takes it 133.33 − 2.45 px, and leaves 128.43 px/s."""
    duel = Duel(rules.ICE)
    duel.shoot_right_unit()
    duel.play(29)
    assert (duel.right.x - 720, duel.right.knock_x) == pytest.approx((130.881, 128.428), abs=1e-3)


def test_each_hit_raises_the_hit_factor_and_distance_grows_with_its_square():
    duel, distances = Duel(), []
    for _ in range(3):
        duel.right.x = 500
        duel.shoot_right_unit()
        duel.play(60)
        distances.append(duel.right.x - 500)
    assert distances == pytest.approx([22.653 * h**2 for h in (1, 1.2, 1.4)], abs=1e-2)
    assert (duel.right.health, duel.left.hits) == (100, 0)


def test_forces_in_one_frame_sum():
    duel = Duel(rules.ICE)
    duel.game.bullets[0, 0, :2] = [(700, 256, 1, 0, 10), (720, 236, 0, 1, 20)]
    duel.play(1)
    assert (duel.right.knock_x, duel.right.knock_y, duel.right.hits) == pytest.approx(
        (133.3, 266.5, 2), abs=0.1
    )


def test_walking_adds_to_knockback_and_stops_at_the_screens_edge():
    duel = Duel()
    duel.left.knock_x = 4000 / 30
    duel.play(30, left=RIGHT, right=RIGHT | DOWN)
    assert duel.left.x == pytest.approx(240 + 200 + 22.653, abs=1e-3)
    assert (duel.right.x, duel.right.y) == pytest.approx(
        (720 - 141.42, 256 + 141.42), abs=0.01
    )  # mirrored
    duel.play(60, left=UP)
    assert duel.left.y == 16


def test_lava_takes_15_a_second_by_the_centre_and_the_first_at_0_loses():
    duel = Duel()
    duel.left.x, duel.right.x = 95.9, 863.9
    duel.play(30)
    assert (duel.left.health, duel.right.health, duel.left.burning) == (85, 100, True)
    duel.play(169)
    assert not duel.game.is_over(0)
    duel.play(50)
    assert (duel.duel.outcome, duel.duel.frame) == (rules.SECOND_WON, 200)


def test_a_game_is_drawn_at_120_seconds_or_if_both_burn_out_together():
    duel, burning = Duel(), Duel()
    burning.left.x, burning.right.x = 50, 900
    duel.play(4000), burning.play(4000)
    assert (duel.duel.outcome, duel.duel.frame, burning.duel.outcome) == (
        rules.TIME_UP,
        3600,
        rules.TIE,
    )


def test_a_gun_fires_every_0_6_seconds_and_bullets_end_at_the_edge():
    duel = Duel()
    duel.right.y = 100
    duel.play(37, left=FIRE)
    flying = duel.game.bullets[0, 0]
    assert sorted(flying["x"][flying["mass"] > 0]) == [262 + 10, 262 + 190, 262 + 370]
    duel.play(33)
    assert (flying["mass"] > 0).sum() == 2


def test_a_sword_adds_5_to_later_bullets_and_moves():
    duel = Duel()
    duel.duel.sword_x, duel.duel.sword_y = 240, 300
    duel.play(3, left=DOWN)
    assert (duel.left.bullet_mass, duel.right.bullet_mass) == (15, 10)
    assert (duel.duel.sword_x, duel.duel.sword_y) != (240, 300)
    duel.left.y = 256
    duel.shoot_right_unit()
    duel.play(60)
    assert duel.right.x - 720 == pytest.approx(22.653 * 1.5**2, abs=1e-2)


def test_the_bot_closes_the_larger_gap_first_and_shoots_at_where_its_opponent_is():
    duel = Duel(bot=True)
    duel.left.y = 400
    duel.play(9)
    assert (duel.right.x, duel.right.y) == pytest.approx((660, 256))
    bullet = duel.game.bullets[0, 1, 0]
    assert bullet.along_y / bullet.along_x == pytest.approx(144 / -480)
    duel.play(60)
    assert duel.right.bullet_mass >= 15
