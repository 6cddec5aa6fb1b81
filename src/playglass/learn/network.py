"""The actor-critic network, over one group of actions or a product of groups."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from playglass.compiled import Array
from playglass.learn.contract import Spaces
from playglass.learn.encoder import Encoder, Seen, as_seen
from playglass.learn.torch_parts import TorchModel, linear, stack
from playglass.profile.training import Network


class ActorCritic(TorchModel):
    def __init__(self, spaces: Spaces, layout: Any, seed: int = 0) -> None:
        super().__init__()
        self.spaces, shape = spaces, Network.model_validate(layout)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.encoder = Encoder(spaces)
            trunk, actions = (self.encoder.width, *shape.shared), sum(spaces.action_sizes)
            self.shared = stack(trunk, shape.activation, shape.layer_norm)
            self.actor = _head((trunk[-1], *shape.actor), shape.activation, actions, gain=0.01)
            self.critic = _head((trunk[-1], *shape.critic), shape.activation, 1, gain=1.0)
        self.gather_weights()

    def forward(self, seen: Seen) -> tuple[list[Tensor], Tensor]:
        """Return each group's log-probabilities [B, A] and the values [B]."""
        features = self.shared(self.encoder(seen))
        logits = self.actor(features).split(self.spaces.action_sizes, dim=1)
        return [each.log_softmax(dim=1) for each in logits], self.critic(features).squeeze(1)

    @torch.inference_mode()
    def assess(self, observations: Array) -> tuple[list[Array], Array]:
        groups, values = self(as_seen(observations))
        return [each.numpy() for each in groups], values.numpy()


def _head(widths: Sequence[int], activation: str, outputs: int, gain: float) -> nn.Sequential:
    return stack(widths, activation, layer_norm=False).append(linear(widths[-1], outputs, gain))
