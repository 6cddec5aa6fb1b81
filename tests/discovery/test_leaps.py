"""A high score that shows for a moment in the score's place must not be paid for."""

import numpy as np

from playglass.discovery.numbers.finder import _limits
from playglass.discovery.numbers.series import Course, Shown


def test_a_leap_does_not_widen_what_a_step_may_gain():
    values = np.repeat([0, 100, 300_000, 100, 200, 400, 300_000, 400, 500, 600], 4).astype(float)
    course = Course(values, np.arange(40.0), np.zeros(40, int))
    assert course.usual_rises.tolist() == [100, 100, 200, 100, 100]
    shown = Shown("digits", "", values, {}, (0, 0, 9, 9))
    assert 200 <= _limits("score", shown, course)["change"][1] <= 400
