"""Measure how a policy behaves, and hold that against the profile's gates."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile

MAP_COLUMNS = 48


def metered(profile: Profile) -> Profile:
    """Return the profile with its reward replaced by the tests whose shares a Meter reports."""
    probe = profile.probe
    tests: dict[str, dict[str, Any]] = {
        "corner_share": {"kind": "corner", "region": probe.region, "fade_px": probe.corner_px},
        "stagnant_share": {"kind": "stagnation", "distance_px": probe.stagnant_px},
        "blocked_share": {"kind": "blocked", "distance_px": probe.blocked_px},
        "low_clearance_share": {"kind": "low_clearance", "threshold": probe.low_clearance},
    }
    wanted = {
        name: test | {"weight": 1} for name, test in tests.items() if name in profile.probe_measures
    }
    return load_profile(profile.model_copy(update={"reward": {}}), {"reward": wanted})


class Meter:
    """An Observer of an arena whose profile came from `metered`."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.steps = 0
        self._sums: defaultdict[str, float] = defaultdict(float)
        self._counts = np.zeros(profile.action_sizes, np.int64)
        self._tests = np.zeros(len(profile.reward), np.int64)
        self._least, self._most = np.full(2, np.inf), np.full(2, -np.inf)
        self._cell_px = profile.game.size[0] / MAP_COLUMNS
        self.visits = np.zeros((math.ceil(profile.game.size[1] / self._cell_px), MAP_COLUMNS), int)
        """How many steps the player spent in each cell of a coarse map."""

    def observe(self, arena: Arena, rows: Array, log_probs: list[Array], actions: Array) -> None:
        played = arena.pilot.step.valid[rows]
        rows, seats = rows[played], arena.pilot.memory.seats
        self.steps += len(rows)
        np.add.at(self._counts, tuple(actions[played].T), 1)
        self._tests += np.count_nonzero(arena.pilot.step.terms[rows], axis=0)
        top = np.ones(len(rows))
        for group in log_probs:
            chances = np.exp(group[played])
            self._sums["entropy"] -= (chances * np.where(chances > 0, group[played], 0)).sum()
            top *= chances.max(axis=1)
        self._sums["top_action_probability"] += top.sum()
        self._sums["engaged_share"] += (seats["target"][rows] >= 0).sum()
        found = rows[seats["found"][rows]]
        self._sums["player_found_share"] += len(found)
        if len(found):
            places = np.stack([seats["x"][found], seats["y"][found]])
            self._least = np.minimum(self._least, places.min(axis=1))
            self._most = np.maximum(self._most, places.max(axis=1))
            cells = (
                (places[::-1] / self._cell_px)
                .astype(int)
                .T.clip(0, np.subtract(self.visits.shape, 1))
            )
            np.add.at(self.visits, tuple(cells.T), 1)

    def measures(self) -> dict[str, float]:
        totals = {
            **self._sums,
            **dict(zip(self._profile.reward, self._tests.tolist(), strict=True)),
        }
        figures = {name: float(total) / max(1, self.steps) for name, total in totals.items()}
        figures["distinct_actions"] = int(np.count_nonzero(self._counts))
        figures["x_range_px"], figures["y_range_px"] = np.maximum(
            0, self._most - self._least
        ).tolist()
        return {name: figures.get(name, 0.0) for name in self._profile.probe_measures}

    def action_counts(self) -> dict[str, dict[str, int]]:
        """Return how often each action of each group was taken."""
        return {
            name: {
                action: int(self._counts.take(a, axis=g).sum()) for a, action in enumerate(group)
            }
            for g, (name, group) in enumerate(self._profile.actions.items())
        }


def check_gates(profile: Profile, figures: Mapping[str, float | None]) -> list[dict[str, Any]]:
    """Hold probe measures and metrics against each gate, but for those that have no figure."""
    return [
        {"name": name, "value": value, "wanted": str(gate), "ok": gate.admits(value)}
        for name, gate in profile.gates.items()
        if (value := figures.get(name)) is not None
    ]


def failures(gates: list[dict[str, Any]]) -> str:
    failed = (gate for gate in gates if not gate["ok"])
    return "; ".join(f"{g['name']} is {g['value']:.3g}, and must be {g['wanted']}" for g in failed)
