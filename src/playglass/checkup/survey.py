"""What was seen while `doctor` played."""

from collections import Counter, deque

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.pilot.episode import LOST_COPY, OUT_OF_TIME
from playglass.scene import NO_SCREEN
from playglass.sources.emulated import EmulatedSource
from playglass.sources.window import WindowSource
from playglass.vision.frames import packed
from playglass.vision.scan import is_blank

_LAGS = 4  # steps within which an action may show


class Survey:
    def __init__(self, arena: Arena) -> None:
        assert isinstance(arena.source, WindowSource | EmulatedSource)
        self.arena, self.source, profile = arena, arena.source, arena.profile
        self.frame: Array | None = None
        self.has_picture = self.has_moved = False
        self.steps = 0
        self.sightings = np.zeros(len(profile.objects) + len(profile.terrain), int)
        self.most = np.zeros(len(profile.objects), int)
        self.values: list[Array] = []
        self.doubts = np.zeros(len(profile.readings), int)
        self.screens, self.endings = Counter[str](), Counter[str]()
        self.resets_s: list[float] = []
        self.player_gone_s = np.zeros(arena.rows)
        self.actions: list[Array] = []
        self.changes: list[Array] = []
        self._ended_s: dict[int, float] = {}
        self._latest: deque[Array] = deque(maxlen=_LAGS)
        self._signs = np.zeros((arena.rows, 0))
        self._doubted = arena.pilot.memory.gauges["doubts"].copy()

    @property
    def true_endings(self) -> list[str]:
        return [name for name in self.endings if name not in (LOST_COPY, OUT_OF_TIME)]

    def now_s(self) -> float:
        return self.source.clock.now() if isinstance(self.source, WindowSource) else 0.0

    def note_frames(self) -> None:
        for copy in self.source.copies:
            if copy.frame is not None:
                self.frame = copy.frame
                self.has_picture |= not is_blank(packed(copy.frame))

    def note_step(self, actions: Array) -> None:
        self.note_frames()
        profile, scene, pilot = self.arena.profile, self.source.scene, self.arena.pilot
        played, now_s = pilot.step.valid & pilot.step.live, self.now_s()
        self.steps += int(played.sum())
        self.has_moved |= bool((scene.rows["still"][played] == 0).any())
        layers = [(scene.terrain >> i & 1).any(axis=(1, 2)) for i in range(len(profile.terrain))]
        self.sightings += np.column_stack([scene.counts > 0, *layers])[played].sum(axis=0)
        self.most = np.maximum(self.most, scene.counts.max(axis=0))
        self.values += list(scene.readings[played])
        doubted = pilot.memory.gauges["doubts"].copy()
        self.doubts += (doubted > self._doubted).sum(axis=0)
        self._doubted = doubted
        self.screens.update(
            list(profile.screens)[i] for i in scene.rows["screen"] if i != NO_SCREEN
        )
        gone = played & ~pilot.memory.seats["found"]
        self.player_gone_s = np.where(gone, self.player_gone_s + profile.controls.step_s, 0)
        for row in [row for row in self._ended_s if pilot.step.live[row]]:
            self.resets_s.append(now_s - self._ended_s.pop(row))
        for episode in self.arena.ended:
            self.endings[episode.ending] += 1
            if episode.ending != LOST_COPY:
                self._ended_s[episode.row] = now_s
        self._note_changes(actions, played)

    def restart(self) -> None:
        self.arena.restart(0, 1)
        self._ended_s[0] = self.now_s()

    def _note_changes(self, actions: Array, played: Array) -> None:
        """Keep the latest actions, with which way the player, counts and readings then changed."""
        scene, seats = self.source.scene, self.arena.pilot.memory.seats
        motion = np.column_stack([seats["dx"], seats["dy"], np.sin(seats["turn"])])
        signs = np.column_stack([motion, scene.counts, np.nan_to_num(scene.readings)])
        self._latest.append(actions)
        if len(self._latest) == _LAGS:
            change = signs - self._signs
            self.actions += list(np.hstack(self._latest)[played])
            self.changes += list(np.sign(np.hstack([motion, change, np.abs(change)]))[played])
        self._signs = signs
