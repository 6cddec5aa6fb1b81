"""Play whole games at random, to see how they end and to give the numbers something to count."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from playglass.compiled import Array
from playglass.discovery.draft import Draft
from playglass.discovery.ends import EndWatch, end_landmark
from playglass.discovery.looks import Landmark
from playglass.discovery.scouts import Scout, Steps, Task
from playglass.discovery.text import Line, read_lines
from playglass.discovery.words import Words
from playglass.profile.schema import Profile

STILL_S = 3.0
"""A picture that stands still for so long, whatever is pressed, is no longer play."""
_FILM_STEPS, _LAST_S, _MOST_SAMPLES, _MOST_SCREENS, _MOST_READS = 2, 1.0, 60, 4, 2
_SLOW_LAUNCH_S = 3.0  # a quicker launch is the best way to the next game, being the surest


@dataclass
class Film:
    """The frames of one game, packed, with their titles and times."""

    shape: tuple[int, ...]
    shots: list[tuple[bytes, str, float]] = field(default_factory=list)

    def add(self, frame: Array, title: str, seconds: float) -> None:
        self.shots.append((zlib.compress(frame.data, 1), title, seconds))

    def cut(self, from_s: float) -> None:
        self.shots = [each for each in self.shots if each[2] < from_s]

    def play(self, every: int = 1) -> Iterator[tuple[Array, str, float]]:
        for data, title, seconds in self.shots[::every]:
            frame = np.frombuffer(bytearray(zlib.decompress(data)), np.uint8)
            yield frame.reshape(self.shape), title, seconds


class Lives:
    """`play` is a frame of play. If `restart` is given, no other way to a new game is tried."""

    def __init__(
        self, draft: Draft, play: Array, rng: np.random.Generator, restart: Steps | None
    ) -> None:
        self._draft, self._play, self._rng, self._restart = draft, play, rng, restart
        self._landmarks: list[Landmark] = []
        self.profile = draft.profile()
        self.films: list[Film] = []
        self.ends = Counter[str]()
        """How many games ended in each way."""
        self.longest_still_s = 0.0
        """Of the times that the picture stood still and then went on."""
        self.has_popups = False
        """Whether play itself has further windows."""

    def play(self, scout: Scout) -> Task[None]:
        entered = yield from scout.enter(self.profile)
        while entered:
            self.films.append(film := Film(scout.frame.shape))
            self.has_popups |= len(scout.desktop.windows()) > 1
            yield from self._game(scout, film)
            entered = yield from scout.enter(self.profile)

    def idle(self, scout: Scout) -> Task[None]:
        """Press nothing, since the fire key often takes a game past its last screen unseen."""
        if (yield from scout.enter(self.profile)):
            watch = EndWatch(self._play)
            while not (scout.gone or scout.screen or scout.popup or watch.line):
                watch.note(scout.frame)
                yield
            if watch.line and not scout.screen:
                yield from self._learn(scout, watch.frame, watch.line)

    def _game(self, scout: Scout, film: Film) -> Task[None]:
        watch, hand, still_s, steps = EndWatch(self._play), _Hand(self._rng), 0.0, 0
        while not (scout.gone or scout.screen or scout.popup or watch.line or still_s > STILL_S):
            if not scout.still_s:
                self.longest_still_s = max(self.longest_still_s, still_s)
            if (steps := steps + 1) % _FILM_STEPS == 0:
                film.add(scout.frame, scout.copy.title, scout.now_s)
            hand.act(scout, self.profile)
            still_s = scout.still_s
            yield
            watch.note(scout.frame)
        scout.copy.hold(frozenset())
        film.cut(scout.now_s - max(still_s, _LAST_S * bool(watch.line)))
        if scout.gone or scout.screen or scout.popup:
            self.ends[scout.screen or ("exit" if scout.gone else "dialog")] += 1
        else:
            yield from self._learn(scout, watch.frame, watch.line)

    def _learn(self, scout: Scout, frame: Array, line: Line | None) -> Task[None]:
        """Add the screen that a game has ended on, unless another copy has just done so."""
        if any(each.shows_in(frame) for each in self._landmarks):
            return
        name, play = unused_name(self._draft), [self._play, *some_frames(self.films)]
        is_read = line is not None or self.ends["still"] < _MOST_READS
        landmark = end_landmark(frame, play, line) if name and is_read else None
        self.ends[name if name and landmark else "still"] += 1
        if name and landmark:
            self._landmarks.append(landmark)
            self._add(name, landmark)
            if scout.entered_in_s > _SLOW_LAUNCH_S or self.profile.window.attach:
                self._add(name, landmark, (yield from self._way_out(scout, landmark)))

    def _add(self, name: str, landmark: Landmark, leave: Steps = ()) -> None:
        self._draft.add_screen(name, landmark, leave)
        self.profile = self._draft.profile()

    def _way_out(self, scout: Scout, landmark: Landmark) -> Task[Steps]:
        """Return the keys that lead straight to a known menu or to play, if any do."""
        yield from scout.watch(1)
        words = Words(read_lines(scout.frame))
        if "continue" in words.text or words.asks_danger:  # it would go on with the old score
            return ()
        usual = [*words.follow(), ("space",), ("enter",), ("r",)]
        for steps in usual if self._restart is None else [self._restart]:
            if not landmark.shows_in(scout.frame):
                break
            yield from scout.do(steps)
            frames = yield from scout.watch(1)
            if not any(map(landmark.shows_in, frames[2:])):
                after = Words(read_lines(scout.frame))
                plays = not (scout.gone or scout.still_s or after.invitations or after.is_over)
                return steps if scout.screen or plays else ()
        return ()


def some_frames(films: Sequence[Film]) -> list[Array]:
    """Return frames that are surely of play, since their game went on for a while after them."""
    every = 1 + sum(len(each.shots) for each in films) // _MOST_SAMPLES
    return [
        frame
        for film in films
        for frame, _, seconds in film.play(every)
        if seconds < film.shots[-1][2] - 2 * _LAST_S
    ]


def unused_name(draft: Draft) -> str | None:
    names = ("game_over", *(f"game_over_{number}" for number in range(2, _MOST_SCREENS + 1)))
    return next((each for each in names if each not in draft.section("screens")), None)


class _Hand:
    """Takes a profile's actions at random, and keeps each for a few steps."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._steps = rng, 0
        self._chosen: dict[str, int] = {}

    def act(self, scout: Scout, profile: Profile) -> None:
        keys, self._steps = set[str](), self._steps + 1
        for name, group in profile.actions.items():
            if name not in self._chosen or self._rng.random() < 0.3:
                self._chosen[name] = int(self._rng.integers(len(group)))
            action = list(group.values())[self._chosen[name]]
            keys.update(action.keys)
            if action.point or action.aim_deg is not None:
                scout.copy.point(*action.point or self._rng.random(2) * profile.game.size)
        scout.copy.hold(frozenset(keys).difference(profile.controls.tapped * (self._steps % 2)))
