"""The actor-critic network, over one group of actions or a product of groups."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from playglass.compiled import Array
from playglass.profile.training import Network

_ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh}


class ActorCritic(nn.Module):
    def __init__(
        self, observation_size: int, action_sizes: Sequence[int], layout: Network, seed: int = 0
    ) -> None:
        super().__init__()
        self.observation_size, self.action_sizes = observation_size, list(action_sizes)
        activation = _ACTIVATIONS[layout.activation]
        trunk = (observation_size, *layout.shared)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.shared = _stack(trunk, activation, layout.layer_norm)
            self.actor = _head((trunk[-1], *layout.actor), activation, sum(action_sizes), 0.01)
            self.critic = _head((trunk[-1], *layout.critic), activation, 1, 1.0)

    def forward(self, observations: Tensor) -> tuple[list[Tensor], Tensor]:
        """From [B, F], return each group's log-probabilities [B, A] and the values [B]."""
        features = self.shared(observations)
        logits = self.actor(features).split(self.action_sizes, dim=1)
        return [each.log_softmax(dim=1) for each in logits], self.critic(features).squeeze(1)

    @torch.inference_mode()
    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        """`forward` on numpy arrays."""
        groups, values = self(torch.from_numpy(observations))
        return [each.numpy() for each in groups], values.numpy()

    def weights(self) -> dict[str, Array]:
        return {name: value.numpy().copy() for name, value in self.state_dict().items()}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})


def _linear(inputs: int, outputs: int, gain: float) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def _stack(widths: Sequence[int], activation: type[nn.Module], layer_norm: bool) -> nn.Sequential:
    stack = nn.Sequential()
    for inputs, outputs in pairwise(widths):
        stack.append(_linear(inputs, outputs, math.sqrt(2)))
        if layer_norm:
            stack.append(nn.LayerNorm(outputs))
        stack.append(activation())
    return stack


def _head(
    widths: Sequence[int], activation: type[nn.Module], outputs: int, gain: float
) -> nn.Sequential:
    return _stack(widths, activation, layer_norm=False).append(_linear(widths[-1], outputs, gain))
