"""Misreads are not paid, and real points are."""

import math

import numpy as np
import pytest
from bench import Bench
from hypothesis import given
from hypothesis import strategies as st

RISING = {"readings.score.change": [0, 20]}


@pytest.mark.parametrize(
    ("scores", "total", "disbelieved"),
    [
        ([10, 15, 815, 20], 10, 1),  # a misread
        ([0, 12, *[1] * 20, 12, 12, 14], 14, 5),  # a digit hidden for long is not paid again
        ([0, 5, *[500] * 6, 507], 507, 0),  # a bonus
        ([0, 5, 105, 205, 305, 405, 505, 605, *[700] * 5], 700, 0),  # one that counts up
        ([0, 5, *[805] * 8, 10, 10, 15], 15, 5),  # a long misread is taken back
        ([9970, 9990, 0, 10, 20, 30, 40, 50], 80, 0),  # a roll-over
        ([300, 320, 0, 0, 10, 10, 20, 30], 50, 0),  # a score that restarts with each level
        ([0, math.nan, math.nan, 55], 55, 0),  # three steps' worth
        ([0, 300, 300, 300, 0], 0, 3),  # a wrong value does not earn room by staying
    ],
)
def test_what_is_paid_is_what_was_scored(scores, total, disbelieved):
    bench = Bench(RISING)
    assert sum(bench.paid(scores)) == total
    episode = bench.pilot.episode(0)
    assert (episode.amounts["score"], episode.disbelieved) == (total, disbelieved)


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from([None, None, math.nan, 9999])), max_size=40))  # fmt: skip
def test_whatever_is_misread_the_true_total_is_paid_in_the_end(steps):
    truth = np.cumsum([0, 1] + [rise for rise, _ in steps]).tolist()
    shown = [true if wrong is None else wrong for true, (_, wrong) in zip(truth[2:], steps, strict=True)]  # fmt: skip
    assert sum(Bench(RISING).paid([0, 1, *shown, *truth[-1:] * 6])) == truth[-1]


def test_a_slow_agent_is_allowed_the_points_of_the_time_that_passed():
    bench = Bench(RISING)
    for second in range(7):
        bench.show(score=50 * second, after_s=1)
    assert bench.pilot.episode(0).terms["score"] == 300


def test_a_term_is_capped_and_the_metric_is_not():
    bench = Bench(RISING | {"reward.score.at_most": 25})
    assert sum(bench.paid([0, 5, *[5000] * 5])) == 30
    assert bench.pilot.episode(0).amounts["score"] == 5000


def test_a_bonus_just_before_the_end_counts():
    bench = Bench(RISING | {"game.episode_s": 0.15})
    assert sum(bench.paid([0, 10, 900, 900])) == 900


@pytest.mark.parametrize(("scores", "shown"), [([0, 10] * 10 + [0], 0), ([0, -50, -250], -250)])
def test_the_default_metric_is_what_the_game_shows(scores, shown):
    bench = Bench({})
    bench.paid(scores)
    assert bench.pilot.episode(0).metrics(bench.profile)["score"] == shown


@pytest.mark.parametrize("settings", [{}, RISING])
@pytest.mark.parametrize(
    ("second_life", "total"), [([60, 60, 0, 10, 20], 20), ([60, 5, 15], 15), ([60, 70, 80], 20)]
)
def test_a_life_that_begins_on_the_last_ones_score_counts_its_own(settings, second_life, total):
    bench = Bench(settings)
    bench.paid([0, 20, 40, 60])
    bench.pilot.abandon(0)
    assert sum(bench.paid(second_life)) == bench.pilot.episode(0).amounts["score"] == total


@pytest.mark.parametrize(("blank_steps", "total"), [(30, 20), (5, 10)])
def test_a_score_that_is_blank_until_the_first_points_pays_for_them(blank_steps, total):
    bench = Bench(RISING)
    bench.row.blank = 1
    bench.paid([math.nan] * blank_steps)  # a short one may be a blink
    bench.row.blank = 0
    assert sum(bench.paid([10, 20])) == total
