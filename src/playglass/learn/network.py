"""What the models of `ppo` and `dqn` share: layers whose weights lie end to end in one array."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from playglass.compiled import Array
from playglass.learn.contract import Spaces
from playglass.learn.encoder import PICTURE_WIDTH, Convolutions, picture_encoder
from playglass.learn.layers import Backward, Chain, Layer


class Network(ABC):
    flat: Array
    gradient: Array
    """Of the last backward pass, laid out as `flat` is."""

    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        self.spaces, self._layout, rng = spaces, layout, np.random.default_rng(seed)
        first = [picture_encoder(spaces, rng)] if spaces.picture else []
        width = spaces.observation_size + PICTURE_WIDTH * len(first)
        self._chain = Chain(*first, *self._layers(width, layout, rng))
        firsts = [
            each.ravel() for _, layer in self._chain.walk() for each in layer.weights.values()
        ]
        self._lay_out(np.concatenate(firsts, dtype=np.float32))

    @abstractmethod
    def _layers(self, inputs: int, layout: Any, rng: np.random.Generator) -> list[Layer]:
        """Return all that follows the picture's encoder."""

    def forward(self, observations: Array) -> tuple[Array, Backward]:
        """Return the outputs, and the function that fills `gradient` from theirs."""
        plain = self.spaces.picture is None
        return self._chain(np.asarray(observations, np.float32) if plain else observations)

    def use_device(self, name: str) -> None:
        """Only convolutions are large enough to gain from a GPU."""
        for _, layer in self._chain.walk():
            if isinstance(layer, Convolutions):
                layer.move_to(name)

    def twin(self, device: str) -> Self:
        made = type(self)(self.spaces, self._layout)
        made.flat[:] = self.flat
        made.use_device(device)
        return made

    def lane(self, device: str) -> Self:
        """Return a network with these very weights and its own gradient, for another thread."""
        made = self.twin(device)
        made._lay_out(self.flat)
        return made

    def _lay_out(self, flat: Array) -> None:
        self.flat, self.gradient = flat, np.zeros_like(flat)
        self.arrays, start = {}, 0
        for name, layer in self._chain.walk():
            for key, each in layer.weights.items():
                own = slice(start, start := start + each.size)
                self.arrays[name + key] = layer.weights[key] = flat[own].reshape(each.shape)
                layer.gradients[key] = self.gradient[own].reshape(each.shape)
