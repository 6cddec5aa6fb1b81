"""A ring of the latest steps, from which n-step transitions are drawn.

Each observation is stored once, and of a stack of frames only the newest.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, kernel, record
from playglass.learn.contract import Spaces, parts
from playglass.learn.greedy import joint
from playglass.learn.rollout import Rollout

STEP = record(action="i4", reward="f4", terminated="?", valid="?")


class Transitions(NamedTuple):
    """The target of each is returns + discounts × the value of `following`."""

    observations: Array
    actions: Array
    returns: Array
    discounts: Array
    following: Array


def bytes_per_step(spaces: Spaces) -> int:
    frame = np.prod(spaces.picture[1:]) if spaces.picture else 0
    return STEP.itemsize + 2 * spaces.observation_size + int(frame)


class Replay:
    """Step t of row n lies at t·rows + n, modulo the size. The newest step is never valid."""

    def __init__(self, capacity: int, spaces: Spaces, rows: int) -> None:
        self._spaces, self._rows = spaces, rows
        self._size = size = max(2, capacity // rows) * rows
        self._steps = np.zeros(size, STEP)
        # Half precision is finer than a pixel, for values within ±1.
        self._vectors = np.zeros((size, spaces.observation_size), np.float16)
        self._frames = np.zeros((size, *(spaces.picture or (0, 0))[1:]), np.uint8)
        self._newest, self._valid = 0, np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self._valid)

    def add(self, rollout: Rollout) -> None:
        room = self._size // self._rows - 1
        vectors, pictures = parts(rollout.observations[-room - 1 :])
        vectors = vectors.astype(np.float16)
        here = self._newest % self._size
        if not np.array_equal(self._vectors[here : here + self._rows], vectors[0]):
            self._newest += self._rows  # it does not go on from the last one, so leave a gap
        places = (self._newest + np.arange(len(vectors) * self._rows)) % self._size
        self._vectors[places] = np.concatenate(vectors)
        if pictures is not None:
            self._frames[places] = np.concatenate(pictures)[:, -self._frames.shape[1] :]
        steps = np.zeros((len(vectors), self._rows), STEP)
        columns = joint(rollout.actions, self._spaces), *rollout[4:]
        for name, column in zip(STEP.names or (), columns, strict=True):
            steps[name][:-1] = column[-room:]
        self._steps[places] = steps.ravel()
        self._newest += len(places) - self._rows
        self._valid = np.flatnonzero(self._steps["valid"][: self._newest])

    def sample(self, count: int, gamma: float, steps: int, rng: np.random.Generator) -> Transitions:
        """Look up to `steps` ahead, stopping at gaps. Only termination makes the rest worthless."""
        starts = self._valid[rng.integers(len(self), size=count)]
        ends, (returns, discounts) = starts.copy(), np.empty((2, count), np.float32)
        _look_ahead(self._steps, self._rows, gamma, steps, ends, returns, discounts)
        actions = self._steps["action"][starts].astype(np.int64)
        return Transitions(self._seen(starts), actions, returns, discounts, self._seen(ends))

    def state(self, name: str) -> dict[str, Array]:
        used = min(self._size, self._newest + self._rows)
        arrays = {key: each[:used].view(np.uint8) for key, each in self._columns(name).items()}
        return arrays | {f"{name}.newest": np.array([self._newest])}

    def set_state(self, arrays: Mapping[str, Array], name: str) -> None:
        self._newest = int(arrays[f"{name}.newest"][0])
        for key, column in self._columns(name).items():
            column[: self._newest + self._rows].view(np.uint8)[...] = arrays[key]
        self._valid = np.flatnonzero(self._steps["valid"][: self._newest])

    def _columns(self, name: str) -> dict[str, Array]:
        names = f"{name}.steps", f"{name}.vectors", f"{name}.frames"
        return dict(zip(names, (self._steps, self._vectors, self._frames), strict=True))

    def _seen(self, places: Array) -> Array:
        vectors = self._vectors.take(places, axis=0).astype(np.float32)
        if self._spaces.picture is None:
            return vectors
        stack = [places]
        for _ in range(self._spaces.picture[0] - 1):  # after a gap, the first frame fills the stack
            before = (stack[0] - self._rows) % self._size
            stack.insert(0, np.where(self._steps["valid"][before], before, stack[0]))
        seen = np.empty(len(places), self._spaces.dtype)
        seen["vector"] = vectors
        seen["picture"] = self._frames[np.stack(stack, axis=1)].reshape(seen["picture"].shape)
        return seen


@kernel
def _look_ahead(
    steps: Array, rows: int, gamma: float, most: int, at: Array, returns: Array, discounts: Array
) -> None:
    for i in range(len(at)):
        returns[i], discounts[i] = 0.0, 1.0
        for _ in range(most):
            step = steps[at[i]]
            if not step.valid:
                break
            returns[i] += discounts[i] * step.reward
            discounts[i] *= 0.0 if step.terminated else gamma
            at[i] = (at[i] + rows) % len(steps)
