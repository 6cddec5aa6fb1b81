"""Whether input changes what is seen, and how soon."""

import math
from itertools import cycle, islice

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.scene import NO_SCREEN, Layout
from playglass.sources.window import WindowSource
from playglass.vision.frames import same_picture

_REST_S, _LONGEST_S, _POLL_S = 0.2, 0.4, 0.002
_ACTIONS, _TRIALS, _ENOUGH = 8, 24, 5


def latencies(arena: Arena) -> tuple[list[float], int]:
    """From rest, try actions and time the first move of the player, or else of the picture.

    Returns the seconds that each took, and how many trials began at rest.
    """
    profile, rng = arena.profile, np.random.default_rng(0)
    groups = [list(group.values()) for group in profile.actions.values()]
    idle = [
        min(range(len(g)), key=lambda a: len(g[a].model_dump(exclude_defaults=True)))
        for g in groups
    ]
    choices = [(g, a) for g, group in enumerate(groups) for a in range(len(group)) if a != idle[g]]
    choices = [choices[i] for i in rng.permutation(len(choices))[:_ACTIONS]]
    resting, found, trials = np.tile(idle, (arena.rows, 1)), list[float](), 0
    for group, action in islice(cycle(choices), _TRIALS):
        arena.step(resting)
        if len(found) < _ENOUGH and len(live := np.flatnonzero(arena.pilot.step.live)):
            acting, row = resting.copy(), int(live[0])
            acting[row, group] = action
            took_s = _Trial(arena, row).run(acting)
            trials += took_s is not None
            found += [took_s] if took_s is not None and took_s < math.inf else []
    return found, trials


class _Trial:
    def __init__(self, arena: Arena, row: int) -> None:
        assert isinstance(arena.source, WindowSource)
        self._arena, self._source, self._row = arena, arena.source, row
        self._scene = Layout(*arena.profile.scene_sizes).empty_scene(arena.rows)
        player = arena.profile.tracking.player
        self._player = None if player is None else list(arena.profile.objects).index(player)

    def run(self, actions: Array) -> float | None:
        """Return inf if nothing moved, and None if the game was not at rest."""
        source = self._source
        with source.lock:
            source.copies[self._row].hold(frozenset())
            source.clock.sleep_until(source.clock.now() + _REST_S / 2)
            if self._first_move(_REST_S) != math.inf:
                return None
            before = self._look()
            source.send(self._arena.pilot.act(actions))
            took_s = self._first_move(_LONGEST_S, before)
            source.copies[self._row].hold(frozenset())
        return took_s

    def _first_move(self, longest_s: float, before: Array | None = None) -> float | None:
        clock, start_s = self._source.clock, self._source.clock.now()
        before = self._look() if before is None else before
        while (took_s := clock.now() - start_s) < longest_s:
            if before is None or (now := self._look()) is None:
                return None
            if (
                not same_picture(before, now)
                if self._player is None
                else np.abs(now - before).max() > 1.5
            ):
                return took_s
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


def actions_matter(actions: Array, changes: Array) -> bool:
    """Whether, in random play, some group's action [T, groups] predicts some change [T, K].

    The actions are shuffled to see how strong the best such link is by chance alone.
    """
    changes = changes[:, changes.std(axis=0) > 0]
    if not changes.size:
        return False
    changes, rng = (changes - changes.mean(axis=0)) / changes.std(axis=0), np.random.default_rng(0)
    taken = np.hstack([each[:, None] == np.unique(each) for each in actions.T])
    taken = taken / np.sqrt(taken.sum(axis=0))
    by_chance = max(np.abs(rng.permutation(taken).T @ changes).max() for _ in range(200))
    return bool(np.abs(taken.T @ changes).max() > by_chance)
