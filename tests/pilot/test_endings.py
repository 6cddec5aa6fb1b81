"""Endings that need no picture of the game's last screen."""

from math import nan

import pytest
from bench import Bench


@pytest.mark.parametrize(
    ("ending", "scores", "ends_at", "dies"),
    [
        ({"kind": "reset"}, [0, 10, 30, 0, 30, 40, *[0] * 6], 10, True),  # not at one misread
        ({"kind": "reset"}, [0] * 12, None, False),
        ({"kind": "stalled", "for_s": 0.2}, [0, 0, 0, 5, 5, 5, 9, 9, nan, nan, 9, 9], 10, False),
    ],
)
def test_a_score_that_resets_or_stalls_ends_a_life(ending, scores, ends_at, dies):
    bench = Bench({"readings.score.change": [0, 20], "endings.over": ending | {"reading": "score"}})
    ends = []
    for step, score in enumerate(scores):
        bench.show(score=score)
        if bench.step.terminated[0] or bench.step.truncated[0]:
            ends.append((step, bench.step.terminated[0]))
    assert ends == [(ends_at, dies)] * bool(ends_at)
