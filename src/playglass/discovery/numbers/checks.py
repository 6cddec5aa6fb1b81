"""Check a number on play that had no part in finding it."""

import cv2
import numpy as np

from playglass.discovery.numbers.film import Film
from playglass.discovery.numbers.series import Course, Shown
from playglass.vision.frames import cut
from playglass.vision.recogniser import recognise
from playglass.vision.samples import TURNS
from playglass.vision.teacher import as_digits

_SECOND_OPINIONS, _AGREED, _READABLE = 16, 0.8, 0.6


def doubt_of_score(film: Film, shown: Shown, later: Course) -> str:
    """Return what is wrong with it in the later play, or nothing."""
    if len(later.values) < 5:
        return "too little play was left to check it on"
    if len(later.setbacks) > 0.05 * len(later.rises) or later.blips > 0.03 * len(later.values):
        return "it does not count as a score does in later play"
    if shown.reader is None:
        return ""
    values = shown.values[:: film.stride]
    if np.isnan(values[film.finding :]).mean() > 1 - _READABLE:
        return "it is often unreadable in later play"
    agreed, asked = _second_opinion(film, shown, values)
    if agreed < _AGREED * asked:
        return f"a second reading agrees on only {agreed} of {asked} values"
    return ""


def _second_opinion(film: Film, shown: Shown, values: np.ndarray) -> tuple[int, int]:
    """Let the recogniser read the untouched picture, which shows digits that our ink left out."""
    assert shown.box is not None
    x, y, width, height = shown.box
    reads, margin = shown.reading["digits"].get("reads", "right"), max(2, min(width, height) // 4)
    box = max(0, x - margin), max(0, y - margin), width + 2 * margin, height + 2 * margin
    frames = {
        value: index for index, value in enumerate(values) if index >= film.finding and value >= 0
    }
    agreed = asked = 0
    for value, index in list(frames.items())[:: 1 + len(frames) // _SECOND_OPINIONS]:
        crop = cv2.cvtColor(cut(film.frames[index], box, film.size), cv2.COLOR_BGRA2BGR)
        text, confidence, _ = recognise(np.ascontiguousarray(np.rot90(crop, TURNS[reads])))
        if confidence > 0.9 and any(map(str.isdigit, text)) and (digits := as_digits(text)):
            asked += 1
            agreed += digits.lstrip("0") == f"{value:.12g}".replace(".", "").lstrip("0")
    return agreed, asked
