"""The learner: fit Q to the replay's targets, and work those out again as Q improves."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.learn.adam import Adam, decayed, polyak
from playglass.learn.contract import Learner, Outcome, Setup
from playglass.learn.dqn import Log
from playglass.learn.rollout import Rollout
from playglass.learn.setq import actions, memory
from playglass.learn.setq.exploring import HeldActions
from playglass.learn.setq.loss import huber
from playglass.learn.setq.model import SetModel
from playglass.learn.setq.table import Sparse, SparseRmsProp, pool
from playglass.machine import require_memory
from playglass.profile.acting import Controls
from playglass.profile.training import Setq

_RANDOM_STEPS = 1500  # in which the finder learns what the controls do
_EARLY_EPSILON = 0.2
_SWEEP_STEPS, _SWEPT_PER_UPDATE = 1024, 64  # rated at once; and for each update
_TRUST_STEPS, _MOST_IMITATIONS = 10_000, 2000  # the pull of recorded play halves in so many steps
_JITTER_UNITS, _DROPOUT, _DECAY, _POINTING_RATE = 2.0, 0.1, 0.05, 0.002
_FIRST_FACTOR = 3.0  # at first the horizon is so much shorter, the trace longer, and updates more
_RESET_GROWTH, _KEPT_SHARE, _MOST_REFITS = 1.5, 0.3, 4000


def epsilon(settings: Setq, steps: int) -> float:
    if steps < _RANDOM_STEPS and settings.first_epsilon == 1:
        return 1.0
    early = min(settings.first_epsilon, _EARLY_EPSILON) * (1 - steps / settings.explore_steps)
    return max(settings.final_epsilon, early)


def _resets(settings: Setq, updates: int) -> int:
    """Return how many resets are due within so many updates."""
    if not 0 < settings.first_reset <= updates:
        return 0
    return 1 + int(math.log(updates / settings.first_reset, _RESET_GROWTH))


class SetLearner(Learner):
    name = "setq"
    sections = ("setq",)
    model_class = SetModel
    log_columns = Log._fields
    value_name = "Mean Q"
    off_policy = True
    replays = True

    def __init__(self, model: SetModel, setup: Setup) -> None:
        self._settings = settings = setup.settings(Setq)
        require_memory(settings.replay_mb * 2**20, "The replay", "Lower setq.replay_mb")
        capacity = int(settings.replay_mb * 2**20 / memory.bytes_per_step(model.spaces))
        self._memory = memory.Memory(capacity, model.spaces, setup.rows)
        self._model, self._most_updates = model, setup.pick(settings.cycle_updates)
        self._online = online = SetModel(model.spaces, model.layout)
        online.set_weights(model.arrays)
        self._adam = Adam(online.head, 10)
        self._rms = SparseRmsProp(online.table, settings.batch, model.most_codes)
        self._pointing_rms = SparseRmsProp(
            online.pointing, settings.batch, model.most_pointing_codes
        )
        self._coder = np.array([online.coder])[0]
        self._coder.jitter, self._coder.dropout = _JITTER_UNITS, _DROPOUT
        self._rules = np.zeros(1, memory.RULES)[0]
        self._anneal(float(settings.anneal_steps > 0))
        self._counters = np.zeros(2, np.int64)
        """The updates so far, and the place up to which the sweep has still to go."""

    @staticmethod
    def layout(setup: Setup, blocks: Mapping[str, range]) -> dict[str, Any]:
        block = setup.found
        sizes = setup.settings(Setq).model_dump(
            mode="json", include={"table_bits", "width", "hidden"}
        )
        return {
            "settings": sizes,
            "found": [block.start, block.stop],
            "keys": actions.shared_keys(setup.actions),
            "targets": actions.targets(setup.actions, setup.found_box),
            "images": actions.mirror_images(setup.actions, setup.settings(Controls)),
        }

    @staticmethod
    def cycle_steps(setup: Setup) -> int:
        return setup.settings(Setq).cycle_steps

    @staticmethod
    def explorer(model: SetModel, setup: Setup) -> HeldActions:
        return HeldActions(model, setup.rows, partial(epsilon, setup.settings(Setq)))

    @staticmethod
    def head_start_settings(setup: Setup, layout: Any | None) -> dict[str, Any]:
        changes = (
            {"setq": layout["settings"] | {"first_reset": 0, "anneal_steps": 0}} if layout else {}
        )
        if setup.settings(Setq).first_epsilon == 1:
            changes["setq.first_epsilon"] = 0.1
        return changes

    def imitate(self, demonstrations: Rollout, rng: np.random.Generator) -> None:
        replay = self._memory
        replay.add(_side_by_side(demonstrations, replay.rows), shown=True)
        for _ in range(min(_MOST_IMITATIONS, len(replay.valid)) // 100 + 1):
            self._sweep(len(replay.valid), rng)
            self._fit(100, 0, rng)

    def update(self, rollout: Rollout, steps_before: int, rng: np.random.Generator) -> Outcome:
        settings, replay, count = self._settings, self._memory, int(rollout.valid.sum())
        added = replay.add(rollout)
        early = max(0, settings.anneal_steps - steps_before) / max(1, settings.anneal_steps)
        self._anneal(early)
        wanted = count * settings.updates_per_step * _FIRST_FACTOR ** (early * early)
        updates = min(math.ceil(wanted), self._most_updates)
        self._sweep(updates * _SWEPT_PER_UPDATE, rng, newest=added)
        figures = self._fit(updates, steps_before, rng)
        before, self._counters[0] = int(self._counters[0]), self._counters[0] + updates
        if _resets(settings, before + updates) > _resets(settings, before):
            self._reset(steps_before, rng)
        now = epsilon(settings, steps_before)
        return Outcome([Log._make([*figures, now, updates, len(replay.valid)])], count)

    def state(self) -> dict[str, Array]:
        return self._own_state() | self._memory.state()

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        for name, array in self._own_state().items():
            array[...] = arrays[name]
        self._memory.set_state(arrays)

    def loss(
        self, at: Array, views: Array, trust: float
    ) -> tuple[list[Sparse], tuple[float, float]]:
        """Leave the head's gradient in it. Returns that of the table and of any pointing table,
        and the Huber loss with the mean Q."""
        online, replay = self._online, self._memory
        codes = online.code(replay.seen, at, views, self._coder)
        outputs, backward = online.head.forward(pool(online.table, codes))
        outputs = outputs @ online.mixing
        if online.points:
            aimed = online.code_pointing(replay.seen, at, replay.actions[at])
            outputs[:, :1] += pool(online.pointing, aimed)
        grad, batch = np.zeros_like(outputs), (at, views, online.images, online.starts)
        figures = huber(outputs, replay.steps, replay.actions, batch, trust, grad)
        tables = [Sparse(codes, backward(grad @ online.mixing.T, True))]
        if online.points:
            tables.append(Sparse(aimed, grad[:, :1].copy()))
        return tables, figures

    def _own_state(self) -> dict[str, Array]:
        own: dict[str, Array] = {
            "table": self._online.table,
            "scales": self._rms.scales,
            "counters": self._counters,
        }
        own |= {"pointing": self._online.pointing, "pointing_scales": self._pointing_rms.scales}
        return self._adam.state | own

    def _anneal(self, early: float) -> None:
        """At first, when `early` is 1, Q is poor: targets look less far ahead and trust it less."""
        settings = self._settings
        self._rules.gamma = settings.gamma ** (_FIRST_FACTOR**early)
        self._rules.trace = settings.trace ** (_FIRST_FACTOR**-early)

    def _fit(
        self, updates: int, steps: int, rng: np.random.Generator, share: float | None = None
    ) -> list[float]:
        """Update the online model, and move the one that plays toward it."""
        settings, online, valid = self._settings, self._online, self._memory.valid
        pace, trust = decayed(1, settings.halving_steps, steps), 0.5 ** (steps / _TRUST_STEPS)
        self._coder.random, figures = rng.integers(2**63), []
        places = valid[rng.integers(len(valid), size=(updates, settings.batch))]
        for at, own in zip(places, rng.integers(len(online.views), size=places.shape), strict=True):
            (table, *aimed), figure = self.loss(at, own, trust)
            self._rms.descend(table, pace * settings.table_rate, _DECAY)
            for each in aimed:
                self._pointing_rms.descend(each, pace * _POINTING_RATE)
            self._adam.descend(pace * settings.learning_rate)
            figures.append(figure)
        share = share or -math.expm1(-updates / settings.averaged_updates)
        for name, weights in self._model.arrays.items():
            polyak(weights.reshape(-1), online.arrays[name].reshape(-1), share)
        return np.mean(figures or [(0, 0)], axis=0).tolist()

    def _reset(self, steps: int, rng: np.random.Generator) -> None:
        """Forget most of what was fitted, and fit again. The stored targets keep what was right."""
        online, seed = self._online, int(rng.integers(2**31))
        fresh = SetModel(online.spaces, online.layout, seed)
        online.table *= _KEPT_SHARE
        online.table += fresh.table
        online.head.flat[:] = fresh.head.flat
        for each in (self._adam.state["adam.moments"], self._adam.state["adam.steps"]):
            each[...] = 0
        self._fit(min(_MOST_REFITS, int(self._counters[0]) // 15), steps, rng, share=1)

    def _sweep(self, count: int, rng: np.random.Generator, newest: int = 0) -> None:
        """Set the targets of the newest places, and of so many more from where the sweep stands."""
        replay, rows = self._memory, self._memory.rows
        self._rules.unit, self._rules.scale = replay.reward_scale()
        last, most = replay.used - rows, max(1, _SWEEP_STEPS // rows) * rows
        for stop in range(last, last - newest, -most):
            self._set_targets(max(0, last - newest, stop - most), stop, rng)
        count = min(count, 2 * last)
        while count > 0:
            stop = min(int(self._counters[1]), last) or last
            self._counters[1] = start = max(0, stop - most)
            self._set_targets(start, stop, rng)
            count -= stop - start

    def _set_targets(self, start: int, stop: int, rng: np.random.Generator) -> None:
        model, replay, stop = self._model, self._memory, stop + self._memory.rows
        rated = model.rate(replay.seen, np.arange(start, stop), (int(rng.choice(model.views)),))
        steps, taken = replay.steps[start:stop], replay.actions[start:stop]
        memory.set_targets(self._rules, steps, taken, rated, model.starts, replay.rows)


def _side_by_side(played: Rollout, rows: int) -> Rollout:
    """Cut one row of play into so many, which are played at the same time."""
    length = math.ceil(len(played.valid) / rows)
    at = np.arange(length + 1)[:, None] + length * np.arange(rows)
    cut = [each[np.minimum(at, len(each) - 1), 0] for each in played]
    cut[-1] &= at < len(played.valid)
    return Rollout(cut[0], *(each[:-1] for each in cut[1:]))
