"""From an observation, which may have a picture, to the vector that a network's layers take."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from playglass.compiled import Array
from playglass.learn.contract import Spaces, parts

PICTURE_WIDTH, SHIFT_PX = 64, 3


class Seen(NamedTuple):
    vector: Tensor
    """float32 [B, F]."""
    picture: Tensor | None = None
    """uint8 [B, frames × channels, H, W]."""

    def take(self, rows: Tensor) -> "Seen":
        picture = None if self.picture is None else self.picture.index_select(0, rows)
        return Seen(self.vector.index_select(0, rows), picture)


def as_seen(observations: Array, device: torch.device | str = "cpu") -> Seen:
    return Seen(
        *(
            torch.from_numpy(np.ascontiguousarray(part)).to(device)
            for part in parts(observations)
            if part is not None
        )
    )


def shifted(seen: Seen, rng: np.random.Generator) -> Seen:
    """Move each picture by up to SHIFT_PX, repeating its edge, as DrQ-v2 does (Yarats, 2021)."""
    if (picture := seen.picture) is None:
        return seen
    count, _, height, width = picture.shape
    padded = nn.functional.pad(picture, (SHIFT_PX,) * 4, mode="replicate")
    crops = padded.unfold(2, height, 1).unfold(3, width, 1)
    down, across = torch.from_numpy(rng.integers(2 * SHIFT_PX + 1, size=(2, count)))
    return Seen(seen.vector, crops[torch.arange(count), :, down, across])


class Encoder(nn.Module):
    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.width = spaces.observation_size
        if spaces.picture:
            self.width += PICTURE_WIDTH
            self.eye = nn.Sequential(
                *(nn.Conv2d(spaces.picture[0] * spaces.picture[1], 16, 6, 3, 2), nn.ReLU()),
                *(nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU()),
                *(nn.Conv2d(32, 32, 3, 2, 1), nn.ReLU(), nn.Flatten()),
            )
            blank = torch.zeros(1, spaces.picture[0] * spaces.picture[1], *spaces.picture[2:])
            self.eye.append(nn.Linear(self.eye(blank).shape[1], PICTURE_WIDTH))
            self.eye.extend([nn.LayerNorm(PICTURE_WIDTH), nn.Tanh()])

    def forward(self, seen: Seen) -> Tensor:
        if seen.picture is None:
            return seen.vector
        picture = seen.picture.contiguous(memory_format=torch.channels_last) / 255
        return torch.cat([seen.vector, self.eye(picture)], dim=1)
