"""Tell the score and the lives from the other numbers, by their labels and their behaviour."""

from typing import NamedTuple

import numpy as np

from playglass.discovery.numbers import labels
from playglass.discovery.numbers.boxes import shared
from playglass.discovery.numbers.series import Course, Shown

Courses = dict[Shown, Course]
_ENOUGH_RISES, _FAR_MORE, _MOST_LIVES = 3, 3, 9


class Choice(NamedTuple):
    shown: Shown | None
    why: str
    doubt: str = ""
    """What stands in the way of being sure."""


def choose_score(courses: Courses, score_is_named: bool) -> Choice:
    """`score_is_named` if a word on the screen says that there is one."""
    named = [s for s, c in courses.items() if _role(s) == labels.SCORE and _may_count(c, 0.5)]
    free = [s for s, c in courses.items() if _role(s) == labels.UNKNOWN and _may_count(c, 0.15)]
    if named and not any(len(courses[s].rises) for s in named):
        return Choice(named[0], f"It is labelled {named[0].label!r}", "it has not risen yet")
    rising = [s for s in named or free if len(courses[s].rises)]
    rising = [s for s in rising if not any(_is_record(s, other, courses) for other in named + free)]
    if not rising:
        return _waiting(free, courses)
    rising.sort(key=lambda shown: _merit(shown, courses[shown]), reverse=True)
    best, course = rising[0], courses[rising[0]]
    rivals = [s for s in rising[1:] if not _is_copy(s, best)]
    if any(_are_opponents(best, other) for other in rivals):
        return Choice(None, "Two numbers rise as the scores of two players would")
    if score_is_named and not named and best.label:
        return Choice(None, "A score is named on the screen, but its number could not be read")
    why = f"It is labelled {best.label!r}" if named else "It only rises within a game"
    close = [s for s in rivals if _FAR_MORE * _merit(s, courses[s]) > _merit(best, course)]
    doubts = {
        "it has risen too seldom to tell": len(course.rises) < (1 if named else _ENOUGH_RISES),
        "another number behaves the same way": bool(close),
        "it has not been seen to start again, so it may be the high score": not (
            named or course.resets
        ),
        "it may be a clock": not (named or _has_record(best, courses)) and course.is_clock(1),
        "the score that the screen names may be another": score_is_named and not named,
    }
    return Choice(best, why, next((doubt for doubt, holds in doubts.items() if holds), ""))


def choose_lives(courses: Courses) -> Choice:
    named = [shown for shown in courses if _role(shown) == labels.LIVES]
    for shown in named:
        if len(courses[shown].falls):
            return Choice(shown, f"It is labelled {shown.label!r}, and falls in a game")
    free = [s for s, c in courses.items() if _role(s) == labels.UNKNOWN and _runs_out(s, c)]
    if free:
        best = max(free, key=lambda shown: len(courses[shown].falls))
        doubt = "too few games have shown it" * (courses[best].refills < 2)
        if any(not _is_copy(other, best) for other in free):
            doubt = "another number behaves the same way"
        return Choice(best, "It runs down in a game, and is full again in the next", doubt)
    if named:
        return Choice(named[0], f"It is labelled {named[0].label!r}", "it has not fallen yet")
    return Choice(None, "Nothing counts down as lives do")


def _role(shown: Shown) -> str:
    return labels.role_of(shown.label)


def _may_count(course: Course, setbacks: float) -> bool:
    """Whether it goes up, but for new games and that share of falls."""
    return len(course.values) > 0 and len(course.setbacks) <= setbacks * len(course.rises)


def _merit(shown: Shown, course: Course) -> float:
    """A score rises more often than a level does, and by more than a count of things."""
    size = 1 + np.log10(max(1, np.median(course.rises)))
    worth = (
        len(course.rises)
        * size
        * (1 + 0.01 * (shown.box is None))
        * (1 + 0.01 * bool(course.resets))
    )
    return 0.5 if course.is_clock(1) else float(worth)


def _waiting(free: list[Shown], courses: Courses) -> Choice:
    """Nothing has risen. A lone zero is likely to be a score that random play never earns."""
    most = max((len(course.values) for s, course in courses.items() if s.reader), default=0)
    zeros = [
        shown
        for shown in free
        if shown.reader
        and courses[shown].most == 0
        and _is_round(shown)
        and len(courses[shown].values) > 0.6 * most
    ]
    widths = [len(shown.reader.lessons.samples[0].name) for shown in zeros if shown.reader]
    if widths.count(max(widths, default=0)) != 1:
        return Choice(None, "No number rises as a score does")
    return Choice(zeros[int(np.argmax(widths))], "It stands at 0", "it has not risen yet")


def _is_round(shown: Shown) -> bool:
    """Whether its glyph is shaped as a zero is, and so not as most buttons and bricks are."""
    assert shown.reader is not None
    height, width = shown.reader.lessons.decoder.glyphs[0].upright.shape
    return 0.45 <= width / height <= 1.3 and not (
        shown.label and len(shown.reader.lessons.samples[0].name) == 1
    )


def _both(a: Shown, b: Shown) -> tuple[np.ndarray, np.ndarray]:
    seen = ~np.isnan(a.values + b.values)
    return a.values[seen], b.values[seen]


def _is_copy(a: Shown, b: Shown) -> bool:
    ours, theirs = _both(a, b)
    return len(ours) > 0 and (ours == theirs).mean() > 0.95


def _is_record(shown: Shown, other: Shown, courses: Courses) -> bool:
    """Whether it is never below the other, and rises only to where that has been."""
    high, low = _both(shown, other)
    if (
        not len(high)
        or not len(courses[other].rises)
        or _is_copy(shown, other)
        or (high < low).mean() > 0.02
    ):
        return False
    rises = np.flatnonzero(np.diff(high) > 0) + 1
    reached = np.maximum.accumulate(low)[rises]
    return courses[other].resets > courses[shown].resets and bool(
        (reached >= 0.9 * high[rises]).all()
    )


def _has_record(shown: Shown, courses: Courses) -> bool:
    return any(_is_record(other, shown, courses) for other in courses if other is not shown)


def _are_opponents(a: Shown, b: Shown) -> bool:
    """Whether two numbers stand level, look the same and count in the same steps."""
    if a.box is None or b.box is None or shared(a.box, b.box, 1) < 0.8 or _role(a) != _role(b):
        return False
    ours, theirs = (np.diff(values) for values in _both(a, b))
    if not ((ours > 0).any() and (theirs > 0).any()) or abs(a.box[3] - b.box[3]) > 1:
        return False
    return bool(
        np.nanmin(a.values) == np.nanmin(b.values)
        and ours[ours > 0].min() == theirs[theirs > 0].min()
        and ((ours > 0) != (theirs > 0))[theirs > 0].mean() > 0.5
    )


def _runs_out(shown: Shown, course: Course) -> bool:
    if not len(course.falls) or not course.refills or course.is_clock(-1):
        return False
    by_ones = course.most <= _MOST_LIVES and (course.falls == 1).mean() > 0.7
    return bool(
        by_ones
        and course.least <= 1
        and len(course.rises) <= 0.8 * len(course.falls) + (course.most < 3)
    )
