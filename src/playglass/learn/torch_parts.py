"""What the torch models and learners share."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from playglass.compiled import Array

ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}


def arrays_of(module: nn.Module) -> dict[str, Array]:
    return {name: value.numpy() for name, value in module.state_dict().items()}


class Adam:
    """Adam with a limit on the gradient's norm, and state that is plain arrays."""

    def __init__(self, model: nn.Module, max_norm: float) -> None:
        self._parameters, self._max_norm = list(model.parameters()), max_norm
        self._optimizer = torch.optim.Adam(self._parameters, eps=1e-5, fused=True)

    def descend(self, loss: Tensor, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, self._max_norm, foreach=True)
        self._optimizer.step()

    def state(self) -> dict[str, Array]:
        return {
            f"adam.{index}.{name}": value.numpy()
            for index, state in self._optimizer.state_dict()["state"].items()
            for name, value in state.items()
        }

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        whole = self._optimizer.state_dict()
        for key in (key for key in arrays if key.startswith("adam.")):
            _, index, name = key.split(".")
            whole["state"].setdefault(int(index), {})[name] = torch.tensor(arrays[key])
        self._optimizer.load_state_dict(whole)


def decayed(rate: float, halving_steps: int | None, steps: int) -> float:
    """Go by steps, not by the budget, so that a resumed run equals an unbroken one."""
    return rate / (1 + steps / (halving_steps or math.inf))


def linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def stack(widths: Sequence[int], activation: str, layer_norm: bool) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        layers.append(linear(inputs, outputs, math.sqrt(2)))
        if layer_norm:
            layers.append(nn.LayerNorm(outputs))
        layers.append(ACTIVATIONS[activation]())
    return layers
