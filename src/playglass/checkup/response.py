"""Whether input changes what is seen, and how soon. Each test has a control with no input."""

import math
from collections import deque
from itertools import cycle, islice
from typing import NamedTuple

import cv2
import numpy as np
from scipy import stats

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.profile.acting import Action
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, Layout
from playglass.sources.window import WindowSource
from playglass.vision.frames import packed, resized, same_picture

_REST_S, _LONGEST_S, _POLL_S = 0.2, 0.4, 0.002
_ACTIONS, _TRIALS, _BY_CHANCE, _SHUFFLES = 8, 12, 0.01, 500
_LAGS = 4  # steps within which an action may show
_SMALL, _BANDS = (64, 48), 4
_AIMED_SHARE = 0.25  # of the steps. With few, one hit after another is hard to put down to chance


def resting_actions(profile: Profile) -> Array:
    """Return the action of each group that does least."""
    return np.array(
        [
            np.argmin([len(action.model_dump(exclude_defaults=True)) for action in group.values()])
            for group in profile.actions.values()
        ]
    )


class Answers(NamedTuple):
    """What came of actions that were tried on a game at rest."""

    latencies_s: list[float]
    trials: int
    controls: int
    """How often it was watched for as long with no input, and stayed at rest."""

    @property
    def are_proof(self) -> bool:
        answered = len(self.latencies_s)
        table = [[answered, self.trials - answered], [0, self.controls]]
        return bool(stats.fisher_exact(table, alternative="greater")[1] < _BY_CHANCE)


def answers_from_rest(arena: Arena) -> Answers:
    """Time the first move of the player, or else of the picture, unless it moves by itself."""
    idle, rng = resting_actions(arena.profile), np.random.default_rng(0)
    sizes = enumerate(arena.profile.action_sizes)
    choices = [(g, a) for g, size in sizes for a in range(size) if a != idle[g]]
    choices = [choices[i] for i in rng.permutation(len(choices))[:_ACTIONS]]
    resting, found = np.tile(idle, (arena.rows, 1)), Answers([], 0, 0)
    for group, action in islice(cycle(choices), _TRIALS):
        arena.step(resting)
        if found.are_proof or not arena.pilot.step.live[0]:
            continue
        acting, trial = resting.copy(), _Trial(arena, 0)
        acting[0, group] = action
        if (took_s := trial.run(acting)) is None:
            continue
        if (unasked_s := trial.run(None)) not in (None, math.inf):
            return Answers([], 0, 0)
        latencies_s = found.latencies_s + [took_s] * (took_s < math.inf)
        found = Answers(latencies_s, found.trials + 1, found.controls + (unasked_s is not None))
    return found


class _Trial:
    def __init__(self, arena: Arena, row: int) -> None:
        assert isinstance(arena.source, WindowSource)
        self._arena, self._source, self._row = arena, arena.source, row
        self._scene = Layout(*arena.profile.scene_sizes).empty_scene(arena.rows)
        player = arena.profile.tracking.player
        self._player = None if player is None else list(arena.profile.objects).index(player)

    def run(self, actions: Array | None) -> float | None:
        """Return inf if nothing moved, and None if the game was not at rest."""
        source = self._source
        with source.lock:
            source.copies[self._row].hold(frozenset())
            source.clock.sleep_until(source.clock.now() + _REST_S / 2)
            if self._first_move(_REST_S) != math.inf:
                return None
            before = self._look()
            if actions is not None:
                source.send(self._arena.pilot.act(actions))
            took_s = self._first_move(_LONGEST_S, before)
            source.copies[self._row].hold(frozenset())
        return took_s

    def _first_move(self, longest_s: float, before: Array | None = None) -> float | None:
        clock, start_s = self._source.clock, self._source.clock.now()
        before = self._look() if before is None else before
        while clock.now() - start_s < longest_s:
            if before is None or (now := self._look()) is None:
                return None
            if (
                not same_picture(before, now)
                if self._player is None
                else np.abs(now - before).max() > 1.5
            ):
                return clock.now() - start_s
            clock.sleep_until(clock.now() + _POLL_S)
        return math.inf

    def _look(self) -> Array | None:
        """Return the player's place and heading in degrees or, if there is no player, the frame."""
        frame, scene, row = self._source.copies[self._row].desktop.grab(), self._scene, self._row
        if frame is None or self._player is None:
            return frame
        self._source.vision.read(frame, "", scene, row)
        seen = scene.objects[row, self._player, 0]
        visible = scene.counts[row, self._player] and scene.rows[row].screen == NO_SCREEN
        return np.array([seen.x, seen.y, math.degrees(seen.heading) / 3]) if visible else None


class Effects:
    """Random choices, with which way the player, counts, readings and picture then changed."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._choices: list[Array] = []
        self._changes: list[Array] = []
        self._latest: deque[Array] = deque(maxlen=_LAGS)
        self._signs = np.zeros((arena.rows, 0))
        self._greys = np.zeros((arena.rows, *_SMALL[::-1]), np.float32)

    def note(self, choices: Array) -> None:
        """Take what each row chose ([N, groups]) before the step that has just been played."""
        scene, pilot = self._arena.source.scene, self._arena.pilot
        seats, played = pilot.memory.seats, pilot.step.valid & pilot.step.live
        motion = np.column_stack([seats["dx"], seats["dy"], np.sin(seats["turn"]), self._flow()])
        signs = np.column_stack([motion, scene.counts, np.nan_to_num(scene.readings)])
        self._latest.append(choices)
        if len(self._latest) == _LAGS:
            change = signs - self._signs
            self._choices += list(np.stack(self._latest, axis=2)[played])
            self._changes += list(np.sign(np.hstack([motion, change, np.abs(change)]))[played])
        self._signs = signs

    def shown_by(self, group: int) -> bool:
        return bool(self._choices) and choices_matter(
            np.array(self._choices)[:, group], np.array(self._changes)
        )

    def _flow(self) -> Array:
        """Return how each band of each row's picture moved along itself, and how much changed."""
        before, self._greys = self._greys, self._greys.copy()
        for row, grey in enumerate(self._greys):
            if (frame := self._arena.source.frame(row)) is not None:
                small = cv2.resize(resized(frame, 256, 192), _SMALL, interpolation=cv2.INTER_AREA)
                grey[:] = cv2.GaussianBlur(small[..., :3].mean(axis=2), (0, 0), 1)
        change, (down, across) = (
            self._greys - before,
            np.gradient(self._greys + before, axis=(1, 2)),
        )
        parts = change * across, (change * down).swapaxes(1, 2), np.abs(change)
        return np.hstack([each.reshape(len(each), _BANDS, -1).sum(axis=2) for each in parts])


def choices_matter(choices: Array, changes: Array) -> bool:
    """Whether one of some random choices [T, C] predicts one of some changes [T, K].

    The choices are shuffled to see how strong the best such link is by chance alone.
    """
    changes = changes[:, changes.std(axis=0) > 0].astype(np.float32)
    if not changes.size:
        return False
    changes, rng = (changes - changes.mean(axis=0)) / changes.std(axis=0), np.random.default_rng(0)
    taken = np.hstack([each[:, None] == np.unique(each) for each in choices.T])
    taken = (taken / np.sqrt(taken.sum(axis=0))).astype(np.float32)
    strongest = np.abs(taken.T @ changes).max()
    shuffled = (np.abs(rng.permutation(taken).T @ changes).max() for _ in range(_SHUFFLES))
    return all(by_chance < 0.999 * strongest for by_chance in shuffled)


class Aimer:
    """Now and then points at something, since a click at random seldom hits anything."""

    def __init__(self, arena: Arena) -> None:
        self._arena, self._rng = arena, np.random.default_rng(1)
        self._frames: dict[int, Array] = {}
        self.effects = Effects(arena)

    def step(self) -> None:
        arena = self._arena
        aims = self._rng.random(arena.rows) < _AIMED_SHARE
        actions = np.tile(resting_actions(arena.profile), (arena.rows, 1))
        for row, target in enumerate(map(self._target, range(arena.rows))):
            if aims[row]:
                groups = arena.profile.actions.values()
                actions[row] = [self._towards(target, [*group.values()]) for group in groups]
        arena.step(actions)
        self.effects.note(aims[:, None])

    def _towards(self, target: Array | None, group: list[Action]) -> int:
        if target is not None and any(action.point for action in group):
            away = [math.dist(each.point, target) if each.point else math.inf for each in group]
            return int(self._rng.choice(np.flatnonzero(np.equal(away, min(away)))))
        busy = [i for i, action in enumerate(group) if action.keys or action.onto]
        return int(self._rng.choice(busy or len(group)))

    def _target(self, row: int) -> Array | None:
        """Return the place of an object or, if there is none, of a pixel that has changed."""
        source = self._arena.source
        objects = source.scene.objects[row][source.scene.objects[row]["area"] > 0]
        places = np.column_stack([objects["x"], objects["y"]])
        if not len(places) and (frame := source.frame(row)) is not None:
            now = resized(frame, *self._arena.profile.game.size)
            before, self._frames[row] = self._frames.get(row, now), now
            places = np.argwhere(packed(now) != packed(before))[:, ::-1]
        return self._rng.choice(places) if len(places) else None
