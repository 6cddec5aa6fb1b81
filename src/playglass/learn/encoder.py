"""From an observation with a picture to a vector. This alone needs torch."""

import math

import numpy as np

from playglass.compiled import Array
from playglass.errors import PlayglassError, require_extra
from playglass.learn.contract import Spaces
from playglass.learn.layers import Backward, Chain, Fork, Layer, LayerNorm, Linear, Tanh

PICTURE_WIDTH, SHIFT_PX = 64, 3
_CONVOLUTIONS = ((16, 6, 3, 2), (32, 3, 2, 1), (32, 3, 2, 1))  # channels, side, stride, padding


def picture_encoder(spaces: Spaces, rng: np.random.Generator) -> Layer:
    """Return a layer that gives the observation's own vector, and PICTURE_WIDTH values more."""
    convolutions = Convolutions(spaces, rng)
    width = convolutions(spaces.blank(1))[0].shape[1]
    squeeze = Linear(_uniform((PICTURE_WIDTH, width), rng))
    return Fork(_Vector(), Chain(convolutions, squeeze, LayerNorm(PICTURE_WIDTH), Tanh()))


def shifted(observations: Array, rng: np.random.Generator) -> Array:
    """Move each picture by up to SHIFT_PX, repeating its edge, as DrQ-v2 does (Yarats, 2021)."""
    if not observations.dtype.names:
        return observations
    moved, (count, _, *size) = np.empty_like(observations), observations["picture"].shape
    padded = np.pad(observations["picture"], [(0, 0)] * 2 + [(SHIFT_PX, SHIFT_PX)] * 2, "edge")
    crops = np.lib.stride_tricks.sliding_window_view(padded, size, (2, 3))
    down, across = rng.integers(2 * SHIFT_PX + 1, size=(2, count))
    moved["vector"], moved["picture"] = observations["vector"], crops[range(count), :, down, across]
    return moved


def check_device(name: str) -> None:
    if name in ("auto", "cpu"):
        return
    require_extra("pictures", "--device", "torch")
    import torch

    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError):
        raise PlayglassError(
            f"torch cannot use the device {name!r} here. Give --device cpu, or install a torch "
            "that is built for your GPU."
        ) from None


class Convolutions(Layer):
    def __init__(self, spaces: Spaces, rng: np.random.Generator) -> None:
        require_extra("pictures", "Learning from a [picture]", "torch")
        super().__init__()
        self._device, inputs = "cpu", spaces.dtype["picture"].shape[0]
        for index, (channels, side, *_) in enumerate(_CONVOLUTIONS):
            self.weights[f"weight{index}"] = _uniform((channels, inputs, side, side), rng)
            self.weights[f"bias{index}"], inputs = np.zeros(channels, np.float32), channels

    def move_to(self, device: str) -> None:
        import torch

        found = torch.accelerator.current_accelerator(check_available=True)
        self._device = str(found or "cpu") if device == "auto" else device

    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        import torch

        weights = [
            torch.from_numpy(each).to(self._device).requires_grad_()
            for each in self.weights.values()
        ]
        seen = torch.from_numpy(np.ascontiguousarray(inputs["picture"])).to(self._device)
        with torch.enable_grad():
            seen = seen.contiguous(memory_format=torch.channels_last) / 255
            for index, (*_, stride, padding) in enumerate(_CONVOLUTIONS):
                weight, bias = weights[2 * index : 2 * index + 2]
                seen = torch.conv2d(seen, weight, bias, stride, padding).relu_()
            seen = seen.flatten(1)

        def backward(grad: Array, wanted: bool) -> None:
            found = torch.autograd.grad(seen, weights, torch.from_numpy(grad).to(self._device))
            for gradient, each in zip(self.gradients.values(), found, strict=True):
                gradient[...] = each.cpu().numpy()

        return seen.detach().cpu().numpy(), backward


class _Vector(Layer):
    def __call__(self, inputs: Array) -> tuple[Array, Backward]:
        return inputs["vector"], lambda grad, wanted: None


def _uniform(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    return (rng.uniform(-1, 1, shape) / math.sqrt(math.prod(shape[1:]))).astype(np.float32)
