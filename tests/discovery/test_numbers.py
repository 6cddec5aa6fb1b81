"""Drawn play whose numbers are known, and what is concluded from it."""

import cv2
import numpy as np
import pytest
import tomlkit
from helpers import TOY_PROFILE, read
from hud import blocks, hud

from playglass import load_profile
from playglass.discovery.numbers import NumberFinder

SIZE, GAME = (200, 120), 24


def play(games=4):
    """Yield (game, score, high score, lives, seconds left)."""
    rng, best = np.random.default_rng(0), 0
    for game in range(games):
        score = 0
        for step in range(GAME):
            score += int(rng.choice([0, 0, 0, 10, 30])) * (step > 1)
            best = max(best, score)
            yield game, score, best, 3 - step * 3 // GAME, 60 - step


def conclude(folder, draw, title=lambda *_: "A game", **options):
    finder = NumberFinder(SIZE, **options)
    for step, (game, *state) in enumerate(play()):
        finder.add(draw(*state), title(*state), step / 2, game)
    numbers = finder.conclude(folder / "files")
    (folder / "found.toml").write_text(
        tomlkit.dumps({"extends": str(TOY_PROFILE)} | numbers.tables)
    )
    return numbers, load_profile(folder / "found.toml")


def values(profile, frame, title=""):
    row = read(profile, frame, title=title).readings[0]
    return dict(zip(profile.readings, row.tolist(), strict=True))


def labelled(score, best, lives, left):
    return hud((f"Hi {best}", 4, 2), (f"Score {score}", 4, 26), (f"Lives {lives}", 4, 98), (f"Time {left}", 120, 98))  # fmt: skip


def bare(score, best, lives, left):
    frame = blocks(f"{best:04}", at=(8, 4))
    blocks(f"{score:04}", at=(140, 4), frame=frame)
    blocks(str(left), at=(160, 98), frame=frame)
    for life in range(lives):
        cv2.fillPoly(
            frame,
            [np.array([(8, 112), (14, 102), (20, 112)]) + np.array([16 * life, 0])],
            (60, 220, 60, 255),
        )
    return frame


@pytest.mark.slow
@pytest.mark.parametrize("draw", [labelled, bare])
def test_the_score_and_the_lives_are_told_from_the_high_score_and_the_clock(tmp_path, draw):
    numbers, profile = conclude(tmp_path, draw)
    assert [(each.name, each.sure) for each in numbers.findings[:2]] == [
        ("score", True),
        ("lives", True),
    ]
    found, true = numbers.values["score"], np.array([score for _, score, *_ in play()])
    assert (found == true).sum() == (~np.isnan(found)).sum() > 0.95 * len(true)
    seen = values(profile, draw(8765, 9000, 2, 41))
    assert (seen["score"], seen["lives"]) == (8765, 2)


def test_the_title_is_read_by_its_labels(tmp_path):
    def title(score, best, lives, left):
        return f"Zap 2 | High score: {best} | Score: {score:,} | {lives} lives"

    numbers, profile = conclude(tmp_path, lambda *_: hud(), title)
    assert not numbers.wants_more
    seen = values(profile, hud(), title(1250, 4000, 2, 0))
    assert (seen["score"], seen["lives"]) == (1250, 2)


@pytest.mark.slow
def test_two_players_scores_are_not_guessed_at_but_a_hint_settles_it(tmp_path):
    def draw(score, best, lives, left):
        return blocks(
            str((60 - left) ** 2 // 70), at=(140, 4), frame=blocks(str(score // 30), at=(40, 4))
        )

    numbers, _ = conclude(tmp_path, draw)
    assert "score" not in numbers.tables.get("readings", {})
    assert "--score" in numbers.findings[0].detail
    _, profile = conclude(tmp_path, draw, score_hint=(30, 0, 50, 24))
    assert values(profile, draw(810, 0, 1, 50))["score"] == 27


@pytest.mark.slow
def test_a_level_is_no_score_and_a_labelled_bar_is_health(tmp_path):
    def draw(score, best, lives, left):
        frame = hud((f"Level {4 - lives}", 4, 4), ("Health", 4, 100))
        frame[104:112, 70 : 70 + 30 * lives, :3] = 40, 40, 220
        return frame

    numbers, profile = conclude(tmp_path, draw)
    assert (numbers.findings[0].value, numbers.wants_more) == (None, True)
    assert values(profile, draw(0, 0, 2, 0))["lives"] == 67
