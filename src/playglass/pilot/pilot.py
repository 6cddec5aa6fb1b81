"""The pilot of a batch of rows."""

import numpy as np

from playglass.compiled import Array
from playglass.errors import ProfileError
from playglass.found import RECALLED
from playglass.learn.contract import Spaces
from playglass.pilot import kernels
from playglass.pilot.blocks.registry import BLOCKS
from playglass.pilot.episode import LOST_COPY, OUT_OF_TIME, Episode
from playglass.pilot.finding import Finding, Frames
from playglass.pilot.hooks import HookCaller
from playglass.pilot.state import (
    AWAITED,
    COPY_LOST,
    GAUGE,
    NOT_ENDED,
    PLACE,
    SEAT,
    TIME_LIMIT,
    TRACK,
    Memory,
    Step,
)
from playglass.pilot.tables import build_tables
from playglass.profile.judging import ReadingMetric
from playglass.profile.observing import MAX_OBSERVATION
from playglass.profile.schema import Profile
from playglass.scene import CONTROLS, PLAYING, Layout, Scene

_SIGNS = {"gain": (1, 0), "loss": (0, 1), "net": (1, -1)}  # of a reading's gain and loss


class Pilot:
    def __init__(self, profile: Profile, rows: int) -> None:
        self._profile = profile
        self.tables = tables = build_tables(profile)
        self.observation_size = int(tables.blocks["size"].sum())
        if self.observation_size > MAX_OBSERVATION:
            raise ProfileError(
                f"{profile.name}: features: they make {self.observation_size:,} values, and the "
                f"most is {MAX_OBSERVATION:,}. Use fewer slots or cells."
            )
        ends = tables.blocks["size"].cumsum().tolist()
        self.block_columns = dict(zip(profile.features, map(range, [0, *ends], ends), strict=True))
        """Where each feature block lies in the observation."""
        classes, slots = Layout(*profile.scene_sizes).empty_scene(0).objects.shape[1:]
        recalled = max((getattr(each, "steps", 1) for each in profile.features.values()), default=1)
        recalled = max(recalled, RECALLED if profile.found_block else 1)
        readings, terms = len(profile.readings), len(tables.terms)
        waiting = slots if tables.gun[0].return_s else 0
        self.memory = Memory(
            seats=np.zeros(rows, SEAT),
            tracks=np.zeros((rows, classes, slots), TRACK),
            track_counts=np.zeros((rows, classes), np.int32),
            places=np.zeros((rows, 2 * waiting), PLACE),
            awaited=np.zeros((rows, waiting), AWAITED),
            trail=np.zeros((rows, profile.tracking.history_steps, 2)),
            clearances=np.zeros((rows, len(tables.directions))),
            actions=np.zeros((rows, len(profile.actions)), np.int32),
            earlier_actions=np.zeros((rows, recalled - 1, len(profile.actions)), np.int32),
            readings=np.zeros((rows, readings)),
            gauges=np.zeros((rows, readings), GAUGE),
            gains=np.zeros((rows, readings)),
            losses=np.zeros((rows, readings)),
            totals=np.zeros((rows, terms)),
            holding_s=np.zeros((rows, len(profile.endings))),
        )
        self.step = self._vectors = Step(
            observation=np.zeros((rows, self.observation_size), np.float32),
            reward=np.zeros(rows, np.float32),
            terms=np.zeros((rows, terms), np.float32),
            terminated=np.zeros(rows, bool),
            truncated=np.zeros(rows, bool),
            ending=np.zeros(rows, np.int32),
            valid=np.zeros(rows, bool),
            live=np.zeros(rows, bool),
        )
        picture = (profile.picture.frames, *profile.scene_sizes[3]) if profile.picture else None
        self.spaces = Spaces(self.observation_size, profile.action_sizes, picture)
        if picture:
            self.step = self.step._replace(observation=np.zeros(rows, self.spaces.dtype))
        self._observe = kernels.observer(tuple(BLOCKS.values()))
        self._hooks = HookCaller(profile, self.block_columns)
        self._endings = {TIME_LIMIT: OUT_OF_TIME, COPY_LOST: LOST_COPY}
        self._endings |= enumerate(profile.endings)
        self._moved = {
            name: (list(profile.readings).index(metric.reading), *_SIGNS[metric.kind])
            for name, metric in profile.metrics.items()
            if isinstance(metric, ReadingMetric)
        }
        self._returns = [name for name, m in profile.metrics.items() if m.kind == "environment"]
        self._doubts, self._peaks = self.memory.gauges["doubts"], self.memory.gauges["peak"]
        self._steps, self._elapsed_s = self.memory.seats["steps"], self.memory.seats["elapsed_s"]
        self.controls = np.zeros(rows, CONTROLS)
        self._scratch = np.zeros(slots, TRACK), np.zeros((readings, 2))
        name = profile.found_block
        self.finder = Finding(profile, rows, self.block_columns[name]) if name else None

    @property
    def state(self) -> dict[str, Array]:
        """The arrays that, saved and written back, go on exactly."""
        memory = {f"memory.{name}": array for name, array in self.memory._asdict().items()}
        memory |= self.finder.state if self.finder else {}
        return memory | {f"step.{name}": array for name, array in self.step._asdict().items()}

    def observe(
        self, scene: Scene, report: bool = True, frames: Frames | None = None
    ) -> list[Episode]:
        """Fill `step` from a Scene, and report the episodes that ended with it. Only a `found`
        block needs the frames."""
        any_ended = self._observe(self.tables, self.memory, scene, self._vectors, *self._scratch)
        if self.finder and frames:
            self.finder.fill(frames, scene, self.memory, self.controls, self.step)
        if self._hooks.wanted:
            self._hooks.call(scene, self.memory, self._vectors)
        if self.spaces.picture:
            self._stack_pictures(scene)
        if not (any_ended and report):
            return []
        ended = (self.step.ending != NOT_ENDED).nonzero()[0]
        return [self.episode(row) for row in ended.tolist()]

    def act(self, actions: Array) -> Array:
        """Return the CONTROLS [N] for actions ([N] or [N, groups]), with the gunner's added."""
        actions = np.ascontiguousarray(actions, np.int64).reshape(self.memory.actions.shape)
        if not kernels.act(self.tables, self.memory, self.step.live, actions, self.controls):
            sizes = self._profile.action_sizes
            raise ValueError(f"An action is outside the action space, whose sizes are {sizes}.")
        return self.controls

    def abandon(self, row: int | slice) -> None:
        """Drop a row's episode without reporting it."""
        self.memory.seats["in_episode"][row] = self.step.live[row] = False

    def _stack_pictures(self, scene: Scene) -> None:
        seen, channels = self.step.observation, scene.pictures.shape[1]
        seen["vector"] = self._vectors.observation
        for row in np.flatnonzero(scene.rows["status"] == PLAYING).tolist():
            stack = seen["picture"][row].reshape(-1, channels, *scene.pictures.shape[2:])
            stack[:-1] = stack[1:] if self.step.valid[row] else scene.pictures[row]
            stack[-1] = scene.pictures[row]

    def step_keys(self, seeds: Array, rows: Array) -> Array:
        """Return a number for each of some rows that depends on its life's seed and step alone."""
        return seeds[rows] * 2**32 + self._steps[rows]

    def open_episodes(self) -> list[Episode]:
        return [
            self.episode(row) for row in np.flatnonzero(self.memory.seats["in_episode"]).tolist()
        ]

    def episode(self, row: int) -> Episode:
        """Sum up the episode that a row is in, or has just ended."""
        gains, losses = self.memory.gains, self.memory.losses
        amounts, peaks = {}, {}
        for name, (i, up, down) in self._moved.items():
            amounts[name] = up * gains.item(row, i) + down * losses.item(row, i)
            peaks[name] = self._peaks.item(row, i)
        for name in self._returns:
            amounts[name] = float(self.memory.seats[row].own_return)
        return Episode(
            row,
            self._steps.item(row),
            self._elapsed_s.item(row),
            self._endings.get(self.step.ending.item(row), ""),
            amounts,
            dict(zip(self._profile.reward, self.memory.totals[row].tolist(), strict=True)),
            sum(self._doubts[row].tolist()),
            peaks,
        )
