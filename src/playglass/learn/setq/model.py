"""The model: codes, a table, and a small network from their pooled rows to each action's value."""

from typing import Any

import numpy as np

from playglass import found
from playglass.compiled import Array
from playglass.learn.choice import certain
from playglass.learn.contract import Model, Spaces
from playglass.learn.layers import Layer, LayerNorm, Linear, hidden_layers, orthogonal
from playglass.learn.network import Network
from playglass.learn.setq import actions, pointing
from playglass.learn.setq.codes import CODER, encode, most_codes
from playglass.learn.setq.table import Codes, empty_codes, pool
from playglass.profile.training import Setq

_FIRST_SPREAD = 0.03
_STRAY_STEPS = 128


class Head(Network):
    def _layers(self, inputs: int, layout: Any, rng: np.random.Generator) -> list[Layer]:
        hidden, outputs = layout
        last = Linear(orthogonal(hidden[-1], outputs, 0.01, rng))
        return [LayerNorm(inputs, True), *hidden_layers((inputs, *hidden), "relu", True, rng), last]


class SetModel(Model):
    """With several groups of actions, Q is V plus one advantage for each group."""

    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        self.spaces, self.layout, sizes = spaces, layout, spaces.action_sizes
        settings, rng = Setq.model_validate(layout["settings"]), np.random.default_rng(seed)
        self.block = block = range(*layout["found"])
        fits = len(block) in range(found.size_of(1), len(block) + 1, found.THING_SIZE)
        if block and not (fits and 0 <= block.start < block.stop <= spaces.observation_size):
            raise ValueError("the found block does not fit the observation")
        self.most_codes = most_codes(spaces.observation_size, block)
        self.coder = coder = np.zeros(1, CODER)[0]
        coder.start, coder.stop, coder.mask = block.start, block.stop, 2**settings.table_bits - 1
        self.views = (0, 1) if block else (0,)
        self.images = np.zeros((len(actions.FLIPS), len(sizes), max(sizes)), np.int64)
        for view in self.views:
            for group, size in enumerate(sizes):
                self.images[view, group, :size] = np.arange(size)[layout["images"][view][group]]
        self.starts = np.cumsum([1, *sizes])
        """Where each group's advantages begin among the outputs, and then the forecasts."""
        self.mixing = actions.mixing(sizes, layout["keys"])
        self.table = rng.standard_normal((coder.mask + 1, settings.width), np.float32)
        self.table *= _FIRST_SPREAD
        self.head = Head(Spaces(settings.width, ()), (settings.hidden, len(self.mixing)), seed)
        self.targets = np.array([tuple(each) for each in layout["targets"]], pointing.TARGET)
        self.points = bool(block and self.targets["form"].any())
        if self.points and len(self.targets) != sum(sizes):
            raise ValueError("the targets do not fit the actions")
        self.pointing = np.zeros((pointing.TABLE_SIZE, 1), np.float32)
        self.most_pointing_codes = pointing.CODES_EACH * len(sizes) * len(block) // found.THING_SIZE
        self.arrays = {"table": self.table, "pointing": self.pointing} | self.head.arrays
        self._columns = []
        for view in self.views:  # where each output of the plain view lies in this one
            parts = [self.starts[g] + self.images[view, g, :size] for g, size in enumerate(sizes)]
            self._columns.append(np.concatenate([[0], *parts]))

    def code(self, seen: Array, at: Array, views: Array, coder: Any = None) -> Codes:
        """Encode seen[at], which is in whole numbers, in each one's mirror view."""
        codes = empty_codes(len(at), self.most_codes, self.table.shape[1])
        encode(self.coder if coder is None else coder, seen, at, views, self.images, *codes[:3])
        return codes

    def rate(self, seen: Array, at: Array, views: tuple[int, ...]) -> Array:
        """Return V and the advantages [B, 1 + actions] as a mean over some views, whose errors
        partly cancel."""
        codes = self.code(seen, np.concatenate([at] * len(views)), np.array(views).repeat(len(at)))
        outputs = self.head.forward(pool(self.table, codes))[0] @ self.mixing
        outputs = outputs.reshape(len(views), len(at), -1)
        total = sum(each[:, self._columns[v]] for v, each in zip(views, outputs, strict=True))
        rated = np.ascontiguousarray(total / np.float32(len(views)))
        if self.points:
            rows = np.empty(self.most_pointing_codes, np.int32)
            pointing.rate_all(self.pointing, self.targets, self.blocks(seen, at), rows, rated)
        return rated

    def code_pointing(self, seen: Array, at: Array, taken: Array) -> Codes:
        """Encode the actions [B, groups] that were taken at seen[at], for the pointing table."""
        codes, numbers = (
            empty_codes(len(at), self.most_pointing_codes, 1),
            taken + self.starts[:-1] - 1,
        )
        codes.owners.fill(0)
        pointing.encode_taken(
            self.targets, self.blocks(seen, at), numbers, codes.rows, codes.counts
        )
        return codes

    def blocks(self, seen: Array, at: Array) -> Array:
        return np.ascontiguousarray(seen[at, self.block.start : self.block.stop])

    def greedy(self, observations: Array) -> tuple[Array, Array]:
        """Return the best actions [B, groups], and the mean Q [B]."""
        rated = self.rate(
            found.whole_numbers(observations), np.arange(len(observations)), self.views
        )
        best = np.empty((len(rated), len(self.starts) - 1), np.int64)
        for group in range(best.shape[1]):
            best[:, group] = rated[:, self.starts[group] : self.starts[group + 1]].argmax(axis=1)
        return best, rated[:, 0]

    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        """One step in 128 takes another action, chosen by the clock. Without that, a policy could
        wait for ever in front of a still picture, as for a ball that it has to serve."""
        (best, values), sizes = self.greedy(observations), self.spaces.action_sizes
        if self.block:
            ticks = found.whole_numbers(observations[:, self.block.start]).astype(np.int64) + 1
            strays = ticks % _STRAY_STEPS == 0
            best[strays] = (ticks[strays, None] // _STRAY_STEPS * 7919) % sizes
        return certain(best.T, sizes), values
