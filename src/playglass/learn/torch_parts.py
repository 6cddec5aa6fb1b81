"""What the torch models and learners share."""

import copy
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from playglass.compiled import Array
from playglass.errors import PlayglassError
from playglass.learn.contract import Model, Spaces

ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}
_BETAS, _EPSILON = (0.9, 0.999), 1e-5


class TorchModel(nn.Module, Model):
    flat: Tensor
    """All the weights, end to end. A step of Adam is then six operations, however many layers."""

    def gather_weights(self) -> None:
        """Make each parameter a view of `flat`. Call it once the layers are made."""
        parameters = list(self.parameters())
        self.flat = torch.cat([each.detach().flatten() for each in parameters])
        parts = self.flat.split([each.numel() for each in parameters])
        for parameter, part in zip(parameters, parts, strict=True):
            parameter.data = part.view_as(parameter)
        if self.flat.is_cpu:
            self.arrays = {name: value.numpy() for name, value in self.state_dict().items()}


M = TypeVar("M", bound=TorchModel)


def twin(model: M, device: torch.device) -> M:
    made = copy.deepcopy(model).to(device)
    made.gather_weights()
    return made


def choose_device(name: str, spaces: Spaces) -> torch.device:
    """Only a convolutional network is large enough to gain from a GPU."""
    if name == "auto":
        found = torch.accelerator.current_accelerator(check_available=True)
        return found if found and spaces.picture else torch.device("cpu")
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError):
        raise PlayglassError(
            f"torch cannot use the device {name!r} here. Give --device cpu, or install a torch "
            "that is built for your GPU."
        ) from None
    return torch.device(name)


class Adam(Generic[M]):
    """Trains `network`, a twin of the model on some device, with a limit on the gradient's norm."""

    def __init__(self, model: M, max_norm: float, device: str) -> None:
        self.device = choose_device(device, model.spaces)
        self.network, self._model, self._max_norm = twin(model, self.device), model, max_norm
        self._parameters = list(self.network.parameters())
        self._moments = self.network.flat.new_zeros((2, len(model.flat)))
        self._steps = 0

    def publish(self, share: float = 1) -> None:
        """Move the model's weights that share of the way to the twin's."""
        self._model.flat.lerp_(self.network.flat.cpu(), share)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def descend(self, loss: Tensor, rate: float) -> None:
        gradient = torch.cat([g.flatten() for g in torch.autograd.grad(loss, self._parameters)])
        gradient *= min(1.0, self._max_norm / (gradient.norm().item() + 1e-6))
        self._steps += 1
        (mean, square), (first, second) = self._moments, (1 - b**self._steps for b in _BETAS)
        mean.lerp_(gradient, 1 - _BETAS[0])
        square.lerp_(gradient.square_(), 1 - _BETAS[1])
        spread = square.sqrt().add_(_EPSILON * math.sqrt(second))
        self.network.flat.addcdiv_(mean, spread, value=-rate * math.sqrt(second) / first)

    def state(self) -> dict[str, Array]:
        steps = torch.tensor([self._steps])
        held = {"moments": self._moments, "weights": self.network.flat, "steps": steps}
        return {f"adam.{name}": tensor.cpu().numpy() for name, tensor in held.items()}

    def set_state(self, arrays: Mapping[str, Array]) -> None:
        self._moments.copy_(torch.tensor(arrays["adam.moments"]))
        self.network.flat.copy_(torch.tensor(arrays["adam.weights"]))
        self._steps = int(arrays["adam.steps"][0])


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
