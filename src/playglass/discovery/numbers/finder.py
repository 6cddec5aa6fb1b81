"""Watch play, and conclude which numbers a profile should read, and how."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.discovery.numbers import labels
from playglass.discovery.numbers.bars import bars
from playglass.discovery.numbers.checks import doubt_of_score
from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.icons import rows_of_icons
from playglass.discovery.numbers.roles import Choice, Courses, choose_lives, choose_score
from playglass.discovery.numbers.screen import number_in_box, numbers_on_screen
from playglass.discovery.numbers.series import Course, Shown
from playglass.discovery.numbers.shapes import lasting_rows
from playglass.discovery.numbers.spots import read_spots, row_spots
from playglass.discovery.numbers.titles import numbers_in_titles
from playglass.discovery.text import Box

_LEAST_FRAMES, _UNSEEN_GAIN = 10, 100
_HINT = "To say where the score is, give --score X,Y,W,H"


class NumberFinding(NamedTuple):
    name: str
    value: str | None
    sure: bool
    detail: str
    box: Box | None


class Numbers(NamedTuple):
    tables: dict[str, dict[str, Any]]
    """Sections to merge into a profile."""
    findings: list[NumberFinding]
    values: dict[str, Array]
    """Each reading in each frame that was given; NaN if it is unreadable or was not kept."""
    seconds: Array
    usual_gain: float | None
    wants_more: bool
    """Whether more play might find the score, or settle it."""


class NumberFinder:
    def __init__(self, size: tuple[int, int], score_hint: Box | None = None) -> None:
        self._film, self._hint = Film(size), score_hint

    def add(self, frame: Array, title: str, seconds: float, game_index: int) -> None:
        """Take the next frame of play. `game_index` changes when a new game begins."""
        self._film.add(frame, title, seconds, game_index)

    def conclude(self, folder: Path) -> Numbers:
        """Write samples into `folder`, whose parent is to hold the profile."""
        film = self._film
        shown, score_is_named = self._survey() if len(film.frames) >= _LEAST_FRAMES else ([], False)
        courses = self._courses(shown, slice(None))
        score = self._score(courses, score_is_named)
        lives = choose_lives({s: c for s, c in courses.items() if s is not score.shown})
        chosen = {n: c.shown for n, c in (("score", score), ("lives", lives)) if c.shown}
        tables: dict[str, dict[str, Any]] = {}
        for name, each in chosen.items():
            reading = _written(each, folder, name) | _limits(name, each, courses[each])
            for section, entries in (each.tables | {"readings": {name: reading}}).items():
                tables.setdefault(section, {}).update(entries)
        findings = [_finding("score", score, courses), _finding("lives", lives, courses)]
        findings += [
            NumberFinding("other number", _place(each), False, _span(courses[each]), each.box)
            for each in shown
            if each not in chosen.values() and each.label
        ]
        rises = courses[score.shown].rises if score.shown else np.zeros(0)
        return Numbers(
            tables,
            findings,
            {name: each.values for name, each in chosen.items()},
            np.array(film.seconds),
            float(np.median(rises)) if len(rises) else None,
            not findings[0].sure,
        )

    def _survey(self) -> tuple[list[Shown], bool]:
        """Return every number that can be followed, and whether some word names a score."""
        film, titled = self._film, numbers_in_titles(self._film.titles)
        roles = {labels.role_of(each.label) for each in titled}
        if {labels.SCORE, labels.LIVES} <= roles and not self._hint:
            return titled, True
        (spots, words), rows = read_spots(film), lasting_rows(film)
        pointed = number_in_box(film, self._hint) if self._hint else []
        for each in pointed:
            each.is_given = True
        seen = numbers_on_screen(film, spots + row_spots(rows), words)
        named = any(labels.role_of(word.text) == labels.SCORE for word in words)
        writing = [w.box for w in words if len(set(w.text.lower())) > 2]
        writing += [
            each.box for each in seen if each.box and each.reader and len(each.reader.digits) > 1
        ]
        return pointed + titled + seen + rows_of_icons(film, rows, writing) + bars(
            film, words
        ), named

    def _courses(self, shown: list[Shown], part: slice) -> Courses:
        film = self._film
        seconds, games = np.array(film.seconds)[part], np.array(film.games)[part]
        return {
            each: Course(each.values[part], seconds, games, 2 if "count" in each.reading else 1)
            for each in shown
        }

    def _may_be_score(self, shown: Shown, course: Course) -> bool:
        """A score is written out, and unless it is labelled so, is there in much of the play."""
        if shown.reader is None:
            return shown.box is None
        is_named = labels.role_of(shown.label) == labels.SCORE
        return is_named or len(course.values) >= len(self._film.frames) / 3

    def _score(self, courses: Courses, is_named: bool) -> Choice:
        """It is sure only if early play leads to the same choice, and later play bears it out."""
        film, parting = self._film, self._film.finding * self._film.stride
        if self._hint:
            given = next((each for each in courses if each.is_given), None)
            if given is None:
                return Choice(None, "No number could be read in the box that was given")
            choice = Choice(
                given, "You pointed at it", "it has not risen yet" * (not len(courses[given].rises))
            )
        else:
            written = [each for each in courses if self._may_be_score(each, courses[each])]
            choice = choose_score({each: courses[each] for each in written}, is_named)
            if choose_score(self._courses(written, slice(parting)), is_named).shown != choice.shown:
                choice = choice._replace(doubt=choice.doubt or "only the last of the play shows it")
        if choice.shown is None or choice.doubt:
            return choice
        if len(courses[choice.shown].usual_rises) < len(courses[choice.shown].rises):
            return choice._replace(doubt="it leaps, as if another number showed in its place")
        later = self._courses([choice.shown], slice(parting, None))[choice.shown]
        return choice._replace(doubt=doubt_of_score(film, choice.shown, later))


def _written(shown: Shown, folder: Path, name: str) -> dict[str, Any]:
    if shown.reader is None:
        return shown.reading
    (folder / name).mkdir(parents=True, exist_ok=True)
    for old in (folder / name).glob("* taught *.png"):
        old.unlink()
    shown.reader.save(folder / name)
    return shown.reading | {
        "digits": shown.reading["digits"] | {"samples": f"{folder.name}/{name}"}
    }


def _limits(name: str, shown: Shown, course: Course) -> dict[str, Any]:
    """A title is never misread, so it needs none."""
    if shown.box is None:
        return {}
    if name == "lives":
        return {"change": [-int(max(1, np.ceil(course.falls.max(initial=1)))), 1]}
    most = 2 * np.quantile(course.usual_rises, 0.95) if len(course.rises) else _UNSEEN_GAIN
    has_penalties = len(course.setbacks) > 0.1 * len(course.rises) + 1
    return {
        "change": [
            -int(np.ceil(np.median(course.setbacks))) * 2 if has_penalties else 0,
            int(np.ceil(most)),
        ]
    }


def _finding(name: str, choice: Choice, courses: Courses) -> NumberFinding:
    shown, why, doubt = choice
    if shown is None:
        return NumberFinding(
            name, None, False, f"{why}. {_HINT}." if name == "score" else f"{why}.", None
        )
    detail = f"{why}, but {doubt}." if doubt else f"{why}."
    return NumberFinding(
        name, _place(shown), not doubt, f"{detail} {_span(courses[shown])}", shown.box
    )


def _place(shown: Shown) -> str:
    label = f" by {shown.label!r}" * bool(shown.label)
    return f"{shown.where}{label}" + (" at {},{},{},{}".format(*shown.box) if shown.box else "")


def _span(course: Course) -> str:
    if course.least == course.most:
        return f"It stood at {course.least:,.12g}."
    return f"It ran from {course.least:,.12g} to {course.most:,.12g}."
