"""Take the way into play, the keys and the restart from a recording of a person's play."""

import os
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.discovery.controls import CLICK, movers_among, write_controls
from playglass.discovery.draft import Draft
from playglass.discovery.ends import EndWatch, end_landmark
from playglass.discovery.entering import Stage, write_way
from playglass.discovery.hints import Hints, in_words, paced
from playglass.discovery.lives import Film, some_frames, unused_name
from playglass.discovery.looks import Landmark, Look
from playglass.discovery.scoring import Tally, write_endings, write_reward
from playglass.discovery.scouts import STEP_S, Steps
from playglass.discovery.text import read_lines
from playglass.discovery.words import Words
from playglass.errors import RunError
from playglass.runs.recording import read_recording
from playglass.vision.frames import resized, same_picture

_GLANCE_S, _DEEPEST, _BUSY_PRESSES, _TAP_S, _LONGEST_MENU_S = 0.6, 8, 4, 0.15, 10
_NOT_FOR_PLAY = ("escape", "enter", "p", "q", "tab", "alt")
"""These count as keys of play only if they were pressed often."""


class Press(NamedTuple):
    time_s: float
    key: str
    held_s: float
    place: tuple[float, float]
    """Of the pointer, as shares of the picture's sides."""


class Recorded:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._presses: list[Press] = []
        self._places: list[tuple[float, tuple[float, float]]] = []
        self._exits: list[float] = []
        sizes = Counter(m.frame.shape for m in read_recording(path) if m.frame is not None)
        if not sizes:
            raise RunError(f"{path} holds no picture. Record again, with the game in front.")
        self._film, down = Film(sizes.most_common(1)[0][0]), dict[str, int]()
        self._size = list(self._film.shape[1::-1])
        for time_s, frame, title, _, keys, pointer in read_recording(path):
            for key in sorted(keys.keys() - down.keys()):
                down[key] = len(self._presses)
                self._presses.append(Press(time_s, key, 0, pointer))
            for key in down.keys() - keys.keys():
                press = self._presses[index := down.pop(key)]
                self._presses[index] = press._replace(held_s=time_s - press.time_s)
            if frame is None:
                self._exits.append(time_s)
            elif not self._places or time_s - self._places[-1][0] >= 1.9 * STEP_S:
                self._film.add(resized(frame, *self._size), title, time_s)
                self._places.append((time_s, pointer))

    def study(self, draft: Draft, hints: Hints) -> list[Array]:
        """Fill the draft, and return some frames of play."""
        draft.section("game")["size"] = self._size
        play_s, menus = self._way_in(draft, hints)
        games, ends, still_s = self._games(draft, play_s, menus)
        self._controls(draft, games, hints.keys)
        tally = Tally(draft, hints.score)
        tally.count(games)
        write_reward(draft, tally.numbers)
        write_endings(draft, tally.numbers, ends, still_s, popups=False)
        return some_frames(games)

    def _frames(self, start_s: float, end_s: float) -> list[Array]:
        first, last = (bisect(self._places, each, key=lambda p: p[0]) for each in (start_s, end_s))
        first = min(first, len(self._places) - 1)
        part = Film(self._film.shape, self._film.shots[first : max(last, first + 1)])
        return [frame for frame, _, _ in part.play()]

    def _between(self, start_s: float, end_s: float) -> list[Press]:
        return [each for each in self._presses if start_s <= each.time_s < end_s]

    def _as_steps(self, presses: Sequence[Press]) -> Steps:
        def step(press: Press) -> Any:
            place = np.clip(press.place, 0, 1) * self._size
            return (
                {"click": place.round().astype(int).tolist()} if press.key == CLICK else press.key
            )

        return tuple(map(step, presses))

    def _way_in(self, draft: Draft, hints: Hints) -> tuple[float, list[Landmark]]:
        """Write it, and return when play began and how the menus are known."""
        way: list[tuple[Stage, Steps]] = []
        start_s = self._places[0][0] - 0.01
        while len(way) < _DEEPEST and (menu := self._menu_from(start_s)):
            stage, end_s = menu
            way.append((stage, self._as_steps(self._between(start_s, end_s))))
            start_s = end_s
        play = self._frames(start_s + _GLANCE_S, start_s + 5 * _GLANCE_S)
        landmarks = write_way(draft, way, play, blind=False)
        steps = [step for _, each in way for step in each]
        if hints.start is not None:
            draft.section("window")["start"] = paced(steps := list(hints.start))
        detail = f"You began play with: {in_words(steps)}." if steps else "You began in play."
        draft.note("start", in_words(steps), True, detail)
        return start_s, landmarks

    def _menu_from(self, start_s: float) -> tuple[Stage, float] | None:
        """Return the menu that shows at some time, and when it goes. Play is the first scene that
        asks for nothing, and in which the person is busy."""
        if not (later := self._between(start_s, np.inf)):
            return None
        first = later[0]
        look = Look(self._frames(max(start_s, first.time_s - 2 * _GLANCE_S), first.time_s))
        stage = Stage(look, Words(read_lines(look.fullest)), look.frames)
        asks, is_brief = stage.words.invitations, len(look.frames) < 3
        if is_brief and not asks and sum(each.key == first.key for each in later) >= _BUSY_PRESSES:
            return None
        for end_s in np.arange(first.time_s, first.time_s + _LONGEST_MENU_S, 2 * STEP_S).tolist():
            after = Look(self._frames(end_s, end_s + 2 * _GLANCE_S))
            if look.lively and not asks:
                if len(self._between(start_s, end_s)) >= _BUSY_PRESSES:
                    return None
                if look.lost_share(after) > 0.5:
                    return stage, end_s + STEP_S
            elif look.differs(after, asks):
                return stage, end_s + STEP_S
        return None

    def _games(
        self, draft: Draft, play_s: float, landmarks: list[Landmark]
    ) -> tuple[list[Film], Counter[str], float]:
        """Cut the rest into games, and add the screens that end them."""
        games, ends, watch = list[Film](), Counter[str](), None
        before, moved_s, still_s, exits = None, 0.0, 0.0, [*self._exits, np.inf]
        for shot, (frame, _, seconds) in zip(self._film.shots, self._film.play(), strict=True):
            if seconds > exits[0]:
                exits, watch = exits[1:], None
                ends["exit"] += 1
            if seconds < play_s or any(each.shows_in(frame) for each in landmarks):
                ends["a screen"] += watch is not None
                watch = None
                continue
            if watch is None:
                watch, moved_s = EndWatch(frame, every_steps=2), seconds
                games.append(Film(self._film.shape))
            if before is None or not same_picture(before, frame):
                still_s, moved_s = max(still_s, min(3, seconds - moved_s)), seconds
            games[-1].shots.append(shot)
            watch.note(before := frame)
            if watch.line and (name := unused_name(draft)):
                games[-1].cut(seconds - 1)
                if landmark := end_landmark(frame, some_frames(games), watch.line):
                    draft.add_screen(name, landmark, self._way_out(landmark, seconds))
                    landmarks.append(landmark)
                watch.line = None
        return games, +ends, still_s

    def _way_out(self, landmark: Landmark, shown_s: float) -> Steps:
        """Return what was pressed on a screen, if that took it away."""
        end_s = shown_s
        while any(map(landmark.shows_in, self._frames(end_s, end_s + 2 * _GLANCE_S))):
            if (end_s := end_s + 2 * STEP_S) > self._places[-1][0]:
                return ()
        presses = self._between(shown_s, end_s + 2.5 * STEP_S)  # it went after the last frame
        return self._as_steps(presses) if presses and end_s - presses[-1].time_s < 1 else ()

    def _controls(self, draft: Draft, games: Sequence[Film], named: Sequence[str]) -> None:
        spans = [(each.shots[0][2], each.shots[-1][2]) for each in games if each.shots]
        held = defaultdict[str, list[float]](list)
        for press in (each for span in spans for each in self._between(*span)):
            held[press.key].append(press.held_s)
        keys = list(named) or [k for k in held if len(held[k]) >= (5 if k in _NOT_FOR_PLAY else 1)]
        places = [p for at_s, p in self._places if any(a <= at_s <= b for a, b in spans)]
        across, down = np.abs(np.diff(places, axis=0)).sum(axis=0) if places[1:] else (0, 0)
        movers = movers_among(keys)
        pointing = "aim" * (CLICK in keys) if movers else "click" * (CLICK in keys or down > 2)
        if not movers and across > max(2, 4 * down):
            pointing = "slide"
        buttons = [key for key in keys if key not in (*movers, CLICK)]
        if not (keys or pointing):
            raise RunError("The recording shows no keys in play. Record again, or give --keys.")
        tapped = [key for key in buttons if max(held[key], default=1) < _TAP_S + STEP_S]
        write_controls(draft, movers, [[key] for key in buttons], tapped, pointing)
        draft.note("keys", keys, True, "The keys are those that you used in play.")
