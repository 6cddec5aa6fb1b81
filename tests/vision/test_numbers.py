"""Numbers as games write them, in titles."""

import numpy as np
import pytest
from helpers import TOY_PROFILE, paint, read
from hypothesis import given
from hypothesis import strategies as st

from playglass import load_profile
from playglass.vision.numbers import Notation, Unreadable
from playglass.vision.reader import Vision


@pytest.mark.parametrize(
    ("pattern", "title", "more", "value"),
    [
        (r"Score (\S+)", "Score −250", {}, -250),
        (r"(\d+) pts", "you: -250 pts", {}, -250),
        (r"Level \d-(\d+)", "Level 1-2", {}, 2),
        (r"Score (\d+)", "Score 1,234,567 Lives 3", {}, 1234567),
        (r"Score (\d+)", "Score 12 345 Lives 3", {}, 12345),
        (r"Score (\d+)", "Score 12 100 HP", {}, 12),
        (r"Score (\d+)", "Score 12, 100 left", {}, 12),
        (r"(\d+) pts", "12'345 pts", {}, 12345),
        (r"Score (.+)", "Score 1.234.567", {}, 1234567),
        (r"Score (.+)", "Score 1.234,5", {}, 1234.5),
        (r"Score (.+)", "Score 1,23,456", {}, 123456),
        (r"Score (.+)", "Score 47,7%", {}, 47.7),
        (r"Score (.+)", "Score 1e+06", {}, 1e6),
        (r"Score (.+)", "Score 1.234", {}, np.nan),
        (r"Score (.+)", "Score 1.234", {"decimals": 3}, 1.234),
        (r"Score (.+)", "Score 12k", {}, np.nan),
        (r"Score (.+)", "Score 12 30", {}, np.nan),
        (r"Score (.+)", "Score inf", {}, np.nan),
        (r"Score ?(\d*)", "Score", {}, 0),
        (r"Score ?(\d*)", "Score -5", {}, np.nan),
        (r"Time (.+)", "Time 1:03", {}, 63),
        (r"Time: (\d+)", "Time: 1:03 Lives 2", {}, 63),
        (r"Score (\d+)", "Score 3:12", {}, 3),
        (r"Score (\d+)", "Score 1,047.7", {}, 1047.7),
        (r"Score (\d+)", "Score 47. 3 left", {}, 47),
        (r"Time (.+)", "Time 1:02:03.5", {}, 3723.5),
        (r"Time (.+)", "Time 3:2", {}, np.nan),
        (r"KDA (.+)", "KDA 9/0/4", {}, np.nan),
        (r"KDA (.+)", "KDA 9 / 0 / 4", {"field": 3}, 4),
    ],
)
def test_a_title_gives_the_right_number_or_none(pattern, title, more, value):
    profile = load_profile(TOY_PROFILE, {"readings.score": {"title": pattern, **more}})
    vision = Vision(profile)
    np.testing.assert_equal(read(profile, paint(), title, vision).readings[0, 0], value)
    assert bool(vision.readings.reasons) == np.isnan(value)


@given(st.integers(-(10**10), 10**10), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]), st.integers(0, 2))  # fmt: skip
def test_each_common_style_is_read_back(number, marks, decimals):
    text = f"{number / 100:,.{decimals}f}"
    notation = Notation(None, None)
    notation.value("0")
    styled = text.translate(str.maketrans(",.", marks))
    assert notation.value(styled) == float(text.replace(",", ""))


def test_earlier_values_settle_what_a_dot_means():
    score, timer = Notation(None, None), Notation(None, None)
    assert [score.value(text) for text in ("950", "1.050")] == [950, 1050]
    assert [timer.value(text) for text in ("0", "0.950", "1.050")] == [0, 0.95, 1.05]


@given(st.text("0123456789-−+.,:/' e", max_size=12))
def test_any_text_is_a_number_or_unreadable(text):
    try:
        assert np.isfinite(Notation(None, None).value(text))
    except Unreadable as fault:
        assert str(fault)  # noqa: PT017
