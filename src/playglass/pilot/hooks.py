"""Call a user's own feature and reward functions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.errors import PlayglassError
from playglass.pilot.state import Memory, Step
from playglass.profile.observing import PythonBlock
from playglass.profile.schema import Profile
from playglass.scene import NO_SCREEN, PLAYING, Scene


class Sight(NamedTuple):
    """What one copy showed at one step."""

    objects: dict[str, Array]
    """For each class, records with x, y, width, height, area and heading."""
    readings: dict[str, float]
    """The last believable values; NaN before any."""
    screen: str | None


class HookCaller:
    def __init__(self, profile: Profile, columns: Mapping[str, range]) -> None:
        self._profile = profile
        self._features = {
            n: columns[n] for n, b in profile.features.items() if isinstance(b, PythonBlock)
        }
        terms = enumerate(profile.reward.items())
        self._terms = {name: index for index, (name, term) in terms if term.kind == "python"}
        self.wanted = bool(self._features or self._terms)
        self._before: dict[int, Sight] = {}

    def call(self, scene: Scene, memory: Memory, step: Step) -> None:
        """Add to a step that the compiled pilot has filled."""
        for row in np.flatnonzero(scene.rows["status"] == PLAYING).tolist():
            now = self._sight(scene, memory, row)
            before, self._before[row] = self._before.get(row, now), now
            for name, columns in self._features.items():
                step.observation[row, columns] = self._ask(name, len(columns), now).clip(-1, 1)
            for name, index in self._terms.items() if step.valid[row] else ():
                part = self._profile.reward[name].weight * self._ask(name, 1, before, now)[0]
                step.terms[row, index] = part
                step.reward[row] += part
                memory.totals[row, index] += part

    def _ask(self, name: str, count: int, *sights: Sight) -> Array:
        answer: Any = self._profile.hooks[name](*sights)
        try:
            values = np.asarray(answer, float).reshape(count)
            if np.isfinite(values).all():
                return values
        except (TypeError, ValueError):
            pass
        raise PlayglassError(
            f"The hook {name!r} returned {answer!r:.80}. It must return {count} finite number(s)."
        )

    def _sight(self, scene: Scene, memory: Memory, row: int) -> Sight:
        profile, screen = self._profile, scene.rows["screen"][row]
        found = zip(profile.objects, scene.objects[row], scene.counts[row], strict=True)
        return Sight(
            {name: slots[:count].copy().view(np.recarray) for name, slots, count in found},
            dict(zip(profile.readings, memory.readings[row].tolist(), strict=True)),
            None if screen == NO_SCREEN else list(profile.screens)[screen],
        )
