"""What was seen while `doctor` played."""

from collections import Counter

import numpy as np

from playglass.checkup.unseen import Glimpse
from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.pilot.episode import LOST_COPY, OUT_OF_TIME, Episode
from playglass.scene import NO_SCREEN
from playglass.sources.emulated import EmulatedSource
from playglass.sources.window import WindowSource
from playglass.vision.frames import packed, resized
from playglass.vision.scan import is_blank

_GLIMPSES, _GLIMPSE_S = 24, 1.0


class Numbers:
    """How each reading behaved. The counts have an entry for each."""

    def __init__(self, arena: Arena) -> None:
        self._arena, readings = arena, arena.profile.readings.values()
        self.values: list[Array] = []
        self.changes, self.misreads, self.jumps = np.zeros((3, len(readings)), int)
        """Values that were believed, that never were, and that were only once they had held."""
        self.restarts: dict[int, tuple[float, float]] = {}
        """From what to what a reading that only rises went back, within a life."""
        self.reasons: dict[str, str] = {}
        """Why each was last unreadable."""
        self._rises = np.array([not (each.change or [-1])[0] for each in readings], bool)
        self._keep()

    def note(self, played: Array) -> None:
        memory = self._arena.pilot.memory
        self.values += list(self._arena.source.scene.readings[played])
        now, last = memory.gauges[played], self._gauges[played]
        value, before = memory.readings[played], self._believed[played]
        jumped = now["may_return"] & (now["jump_s"] != last["jump_s"])
        dropped = (last["doubted_steps"] > 0) & (now["doubted_steps"] <= last["doubted_steps"])
        taken_back = now["doubts"] - last["doubts"] > 1
        self.misreads += (dropped & ~jumped | taken_back).sum(axis=0)
        self.changes += (np.abs(value - before) > 0).sum(axis=0)
        self.jumps += jumped.sum(axis=0)
        for row, i in np.argwhere(jumped & self._rises & (value < before / 2)).tolist():
            if not _rolled_over(before[row, i]):
                self.restarts[i] = before[row, i], value[row, i]
        self._keep()

    def _keep(self) -> None:
        memory = self._arena.pilot.memory
        self._gauges, self._believed = memory.gauges.copy(), memory.readings.copy()


def _rolled_over(value: float) -> bool:
    return value >= 90 and f"{value:.0f}".startswith("9")


class Survey:
    def __init__(self, arena: Arena) -> None:
        assert isinstance(arena.source, WindowSource | EmulatedSource)
        self.arena, self.source, profile = arena, arena.source, arena.profile
        self.frame: Array | None = None
        self.has_picture = self.has_moved = False
        self.steps = 0
        self.sightings = np.zeros(len(profile.objects) + len(profile.terrain), int)
        self.most = np.zeros(len(profile.objects), int)
        self.glimpses: list[Glimpse] = []
        self.numbers = Numbers(arena)
        self.screens = Counter[str]()
        self.lives: list[Episode] = []
        self.resets_s: list[float] = []
        self.played_s, self._gone_s = np.zeros((2, arena.rows))
        self.longest_gone_s = self.longest_still_s = 0.0
        """The longest spells of play with no player, and with no motion."""
        self._ended_s: dict[int, float] = {}

    @property
    def true_endings(self) -> list[str]:
        names = dict.fromkeys(each.ending for each in self.lives)
        return [name for name in names if name not in (LOST_COPY, OUT_OF_TIME)]

    @property
    def troubles(self) -> list[str]:
        return [trouble for copy in self.source.copies for trouble in copy.troubles]

    def now_s(self) -> float:
        return self.source.clock.now() if isinstance(self.source, WindowSource) else 0.0

    def note_frames(self) -> None:
        for copy in self.source.copies:
            if copy.frame is not None:
                self.frame = copy.frame
                self.has_picture |= not is_blank(packed(copy.frame))

    def note_step(self) -> None:
        profile, scene, pilot = self.arena.profile, self.source.scene, self.arena.pilot
        played, step_s = pilot.step.valid & pilot.step.live, profile.controls.step_s
        self.steps += int(played.sum())
        self.has_moved |= bool((scene.rows["still"][played] == 0).any())
        layers = [(scene.terrain >> i & 1).any(axis=(1, 2)) for i in range(len(profile.terrain))]
        self.sightings += np.column_stack([scene.counts > 0, *layers])[played].sum(axis=0)
        self.most = np.maximum(self.most, scene.counts[played].max(axis=0, initial=0))
        self.numbers.note(played)
        self.numbers.reasons |= self.source.vision.readings.reasons if played[-1] else {}
        self.screens.update(
            list(profile.screens)[i] for i in scene.rows["screen"] if i != NO_SCREEN
        )
        gone = played & ~pilot.memory.seats["found"] & bool(profile.tracking.player)
        self._gone_s = np.where(gone, self._gone_s + step_s, 0)
        self.longest_gone_s = max(self.longest_gone_s, *self._gone_s)
        self.longest_still_s = max(self.longest_still_s, *(played * scene.rows["still"] * step_s))
        self.played_s += played * step_s
        self._note_lives()
        self._note_glimpse(played)

    def _note_lives(self) -> None:
        for row in [row for row in self._ended_s if self.arena.pilot.step.live[row]]:
            self.resets_s.append(self.now_s() - self._ended_s.pop(row))
        for episode in self.arena.ended:
            self.lives.append(episode)
            if episode.ending != LOST_COPY:
                self._ended_s[episode.row] = self.now_s()

    def _note_glimpse(self, played: Array) -> None:
        """Now and then keep a frame, while some object has not been seen."""
        due = len(self.glimpses) < min(_GLIMPSES, self.played_s[0] / _GLIMPSE_S)
        if (
            due
            and played[0]
            and not self.most.all()
            and (frame := self.source.frame(0)) is not None
        ):
            frame, objects = (
                resized(frame, *self.arena.profile.game.size),
                self.source.scene.objects[0],
            )
            self.glimpses.append(Glimpse(frame.copy(), objects[objects["area"] > 0]))
