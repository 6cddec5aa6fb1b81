"""Numbers in the window's title."""

import contextlib
import re
from collections import Counter

import numpy as np

from playglass.discovery.numbers.series import Shown
from playglass.profile.patterns import search
from playglass.vision.numbers import Notation, Unreadable, whole_number_at

_WORDS = r"[^\W\d]+(?:[ -][^\W\d]+)?"
_LABELLED = re.compile(rf"({_WORDS})[ :=]*[-$]?\d")
_COUNTED = re.compile(rf"(?:^|[^\w\s]) *\d[\d,.]* ({_WORDS})(?![\w :=]*\d)")
_MOST = 12


def numbers_in_titles(titles: list[str]) -> list[Shown]:
    """Return those that have a label, as in "Score: 12" or "12 points", in most titles."""
    distinct, patterns = Counter(titles), Counter[tuple[str, str]]()
    for title, count in distinct.items():
        for match in _LABELLED.finditer(title):
            patterns[match[1], _after(match[1], title, match.start())] += count
        for match in _COUNTED.finditer(title):
            patterns[match[1], rf"(\d+) {re.escape(match[1].split()[0])}"] += count
    found = []
    for (label, pattern), count in patterns.most_common(_MOST):
        if count > len(titles) / 2:
            notation, values = Notation(None, None), dict.fromkeys(distinct, np.nan)
            for title in distinct:
                with contextlib.suppress(Unreadable):
                    if shown := search(pattern, title):
                        values[title] = notation.value(whole_number_at(shown))
            series = np.array([values[title] for title in titles])
            found.append(Shown("the title", label, series, {"title": pattern}))
    return found


def _after(label: str, title: str, start: int) -> str:
    """Return a pattern for the number after a label, and not after "High" and that label."""
    own = rf"\b{re.escape(label)}[ :=]*\$?(-?\d+)".replace("\\ ", " ")
    first = re.search(own, title)
    return own if first and first.start() == start else rf".*{own}"
