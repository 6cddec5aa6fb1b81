"""The layers of the networks. Each returns its output, and a function that works backward.

That function takes the loss's gradient with respect to the output (`grad`, which it may
overwrite), fills the layer's `gradients`, and returns the gradient for the input if that is wanted.
Networks this small spend most of a framework's time outside their matrix products.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from playglass.compiled import Array, vectorised

Backward = Callable[[Array, bool], Any]

_NO_FLOOR, _RELU = np.float32(-np.inf), np.float32(0)
_NORM_EPSILON = 1e-5


class Layer(ABC):
    def __init__(self, *parts: "Layer", **weights: Array) -> None:
        self.parts, self.weights = parts, weights
        self.gradients: dict[str, Array] = {}

    @abstractmethod
    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        """From float32 [B, inputs], return a new float32 [B, outputs]."""

    def walk(self, name: str = "") -> Iterator[tuple[str, "Layer"]]:
        yield name, self
        for index, part in enumerate(self.parts):
            yield from part.walk(f"{name}{index}.")


class Chain(Layer):
    """Its parts, one after another."""

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        way_back = []
        for part in self.parts:
            inputs, back = part(inputs)
            way_back.append(back)

        def backward(grad: Array, wanted: bool) -> Array:
            for index in reversed(range(len(way_back))):
                grad = way_back[index](grad, wanted or index > 0)
            return grad

        return inputs, backward


class Fork(Layer):
    """Its parts on the same input, with their outputs side by side."""

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        outputs, ways_back = zip(*(part(inputs) for part in self.parts), strict=True)

        def backward(grad: Array, wanted: bool) -> Array | None:
            edges = pairwise(np.cumsum([0, *(each.shape[1] for each in outputs)]))
            grads = [
                back(grad[:, start:stop].copy(), wanted)
                for back, (start, stop) in zip(ways_back, edges, strict=True)
            ]
            return sum(grads[1:], grads[0]) if wanted else None

        return np.concatenate(outputs, axis=1), backward


class Linear(Layer):
    def __init__(self, weight: Array, relu: bool = False) -> None:
        super().__init__(weight=weight, bias=np.zeros(len(weight)))
        self._floor = _RELU if relu else _NO_FLOOR

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        outputs = inputs @ self.weights["weight"].T
        _add_bias(outputs, self.weights["bias"], self._floor)

        def backward(grad: Array, wanted: bool) -> Array | None:
            _backward_bias(grad, outputs, self._floor, self.gradients["bias"])
            np.matmul(grad.T, inputs, out=self.gradients["weight"])
            return grad @ self.weights["weight"] if wanted else None

        return outputs, backward


class LayerNorm(Layer):
    def __init__(self, width: int, relu: bool = False) -> None:
        super().__init__(weight=np.ones(width), bias=np.zeros(width))
        self._floor = _RELU if relu else _NO_FLOOR

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        standard, outputs = np.empty_like(inputs), np.empty_like(inputs)
        scales, gain = np.empty(len(inputs), np.float32), self.weights["weight"]
        _normalise(inputs, gain, standard, scales, outputs)
        _add_bias(outputs, self.weights["bias"], self._floor)

        def backward(grad: Array, wanted: bool) -> Array:
            _backward_bias(grad, outputs, self._floor, self.gradients["bias"])
            _backward_norm(grad, gain, standard, scales, self.gradients["weight"])
            return grad

        return outputs, backward


class Tanh(Layer):
    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        outputs = np.tanh(inputs)
        return outputs, lambda grad, _: grad * (1 - outputs * outputs)


class Silu(Layer):
    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        gate = 0.5 + 0.5 * np.tanh(0.5 * inputs)  # the logistic function, with no overflow
        outputs = inputs * gate
        return outputs, lambda grad, _: grad * (gate + outputs * (1 - gate))


def orthogonal(inputs: int, outputs: int, gain: float, rng: np.random.Generator) -> Array:
    """Return first weights [outputs, inputs] as stable-baselines3 draws them."""
    basis, triangle = np.linalg.qr(rng.normal(size=sorted((inputs, outputs), reverse=True)))
    basis *= gain * np.sign(triangle.diagonal())
    return basis if outputs > inputs else basis.T


def hidden_layers(
    widths: Sequence[int], activation: str, layer_norm: bool, rng: np.random.Generator
) -> list[Layer]:
    """ReLU is no layer of its own: it is done in the same pass as a bias."""
    layers: list[Layer] = []
    relu = activation == "relu"
    for inputs, outputs in pairwise(widths):
        weight = orthogonal(inputs, outputs, math.sqrt(2), rng)
        layers.append(Linear(weight, relu and not layer_norm))
        layers += [LayerNorm(outputs, relu)] if layer_norm else []
        layers += [] if relu else [Tanh() if activation == "tanh" else Silu()]
    return layers


@vectorised
def _add_bias(outputs: Array, bias: Array, floor: np.float32) -> None:
    for n in range(len(outputs)):
        for j in range(len(bias)):
            value = outputs[n, j] + bias[j]
            outputs[n, j] = floor if value < floor else value


@vectorised
def _backward_bias(grad: Array, outputs: Array, floor: np.float32, gradient: Array) -> None:
    for j in range(len(gradient)):
        gradient[j] = 0
    for n in range(len(grad)):
        for j in range(len(gradient)):
            grad[n, j] = share = grad[n, j] * np.float32(outputs[n, j] > floor)
            gradient[j] += share


@vectorised
def _normalise(inputs: Array, gain: Array, standard: Array, scales: Array, outputs: Array) -> None:
    width = len(gain)
    for n in range(len(inputs)):
        mean = variance = np.float32(0)
        for j in range(width):
            mean += inputs[n, j]
        mean /= np.float32(width)
        for j in range(width):
            variance += (inputs[n, j] - mean) * (inputs[n, j] - mean)
        scales[n] = scale = np.float32(1 / math.sqrt(variance / width + _NORM_EPSILON))
        for j in range(width):
            standard[n, j] = (inputs[n, j] - mean) * scale
            outputs[n, j] = standard[n, j] * gain[j]


@vectorised
def _backward_norm(
    grad: Array, gain: Array, standard: Array, scales: Array, gradient: Array
) -> None:
    """Normalising takes out whatever part of a change would move the mean or the variance."""
    width = len(gain)
    for j in range(width):
        gradient[j] = 0
    for n in range(len(grad)):
        mean = along = np.float32(0)
        for j in range(width):
            gradient[j] += grad[n, j] * standard[n, j]
            mean += grad[n, j] * gain[j]
            along += grad[n, j] * gain[j] * standard[n, j]
        mean, along, scale = mean / np.float32(width), along / np.float32(width), scales[n]
        for j in range(width):
            grad[n, j] = scale * (grad[n, j] * gain[j] - mean - standard[n, j] * along)
