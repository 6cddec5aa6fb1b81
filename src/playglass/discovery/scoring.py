"""Turn the numbers that were found into a reward, and into endings that hold for any game."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.discovery.draft import Draft
from playglass.discovery.lives import Film
from playglass.discovery.numbers import NumberFinder, Numbers

_LEAST_STALL_S, _MOST_STALL_S = 20, 45


class Tally:
    """Shows films to the finder of numbers, one after another."""

    def __init__(self, draft: Draft, score_hint: tuple[int, int, int, int] | None) -> None:
        self._draft, self._games, self._seconds = draft, 0, 0.0
        self._finder = NumberFinder(draft.profile().game.size, score_hint)
        self.numbers: Numbers | None = None

    def count(self, films: Iterable[Film]) -> None:
        for film in (each for each in films if each.shots):
            self._games, shift_s = self._games + 1, self._seconds + 1 - film.shots[0][2]
            for frame, title, seconds in film.play():
                self._seconds = seconds + shift_s
                self._finder.add(frame, title, self._seconds, self._games)
        if self._games and "score" not in self._draft.given.get("readings", ()):
            self.numbers = self._finder.conclude(self._draft.folder)


def write_reward(draft: Draft, numbers: Numbers | None) -> None:
    for name in ("colours", "objects", "readings"):
        draft.tables[name] = dict(numbers.tables.get(name, {})) if numbers else {}
    for each in numbers.findings if numbers else ():
        matters = each.name == "score" or (each.name == "lives" and each.value is not None)
        if matters and each.name not in draft.given.get("readings", ()):
            draft.note(*each)
    readings = draft.tables["readings"] | draft.given.get("readings", {})
    reward: dict[str, Any] = {"living": {"weight": 0.05}}
    detail = "With no score, it pays for staying alive."
    if "score" in readings:
        usual = float((numbers and numbers.usual_gain) or 1)
        reward = {"score": {"kind": "net", "reading": "score", "weight": float(f"{1 / usual:.2g}")}}
        detail = f"A usual gain of {usual:g} points pays 1."
    if "lives" in readings and ("lives" not in draft.findings or draft.findings["lives"].sure):
        reward["hit"] = {"kind": "loss", "reading": "lives", "weight": -1, "at_most": 1}
    draft.tables["reward"] = reward | {"death": {"weight": -1}}
    if not draft.given.get("reward"):
        sure = draft.findings["score"].sure if "score" in draft.findings else "score" in readings
        draft.note("reward", list(draft.tables["reward"]), sure, detail)


def write_endings(
    draft: Draft, numbers: Numbers | None, seen: Mapping[str, int], still_s: float, popups: bool
) -> None:
    endings = draft.section("endings")
    endings |= {"exit": {}, "still": {"for_s": round(max(2, 2 * still_s), 1)}}
    if not popups:
        draft.section("screens")["dialog"] = {"popup": ""}
        endings["dialog"] = {"kind": "screen", "screen": "dialog"}
    score = (draft.tables["readings"] | draft.given.get("readings", {})).get("score")
    if score is not None:
        values = numbers.values.get("score") if numbers else None
        wait_s = _longest_wait_s(values, numbers.seconds) if numbers and values is not None else 99
        stall_s = round(min(_MOST_STALL_S, max(_LEAST_STALL_S, 2.5 * wait_s)))
        endings["stalled"] = {"reading": "score", "for_s": stall_s}
        if score.get("change", [0])[0] == 0:
            endings["reset"] = {"reading": "score"}
            if numbers and values is not None and (resets := _resets(values, numbers.seconds)):
                seen = {**seen, "reset": resets}
    counted = ", ".join(f"{name} {count}×" for name, count in seen.items())
    detail = f"Games ended by: {counted}." if seen else "No game was seen to end."
    detail += (
        " The other endings catch what was not seen. Without a `leave`, the game is launched again."
    )
    draft.note("endings", list(endings), bool(seen), detail)


def _resets(values: Array, seconds: Array) -> int:
    """Count the falls back to the start. Two films are a second apart."""
    return int(((2 * values[1:] < values[:-1]) & (np.diff(seconds) < 0.9)).sum())


def _longest_wait_s(values: Array, seconds: Array) -> float:
    """Return how long play went without points, before it had some again."""
    values, seconds = (np.asarray(each)[~np.isnan(values)] for each in (values, seconds))
    moved = np.flatnonzero(np.diff(values))
    waits = np.diff(seconds[moved], prepend=seconds[:1])[np.diff(values)[moved] > 0]
    return float(waits.max()) if len(waits) else _MOST_STALL_S
