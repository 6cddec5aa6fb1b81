"""Give a sample's digits back their exact colour, which JPEG and its like have smeared."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playglass.profile.colours import parse_colour

_LUMA = np.array([0.299, 0.587, 0.114])
_CHROMA_WEIGHT = 0.2  # these formats keep brightness far better than hue
_NEAR_SHARE, _NOISE = 0.4, 48.0


def is_lossy(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(16)
    return head.startswith(b"\xff\xd8") or (
        head[8:12] in (b"WEBP", b"avif") and head[12:] != b"VP8L"
    )


def restored(picture: NDArray[np.uint8], rules: Sequence[str]) -> NDArray[np.uint8]:
    """Move each pixel of BGRA that lies within the noise of a colour class into that class."""
    rgb = picture[..., 2::-1].astype(float)
    nearest = np.stack([_nearest(rgb, rule) for rule in rules])
    luma = (nearest - rgb) @ _LUMA
    away = np.hypot(luma, _CHROMA_WEIGHT * np.linalg.norm(nearest - rgb - luma[..., None], axis=-1))
    best = np.take_along_axis(nearest, away.argmin(axis=0)[None, ..., None], axis=0)[0]
    ink = (away := away.min(axis=0)) <= min(_NOISE, _NEAR_SHARE * float(np.median(away)))
    result = picture.copy()
    result[ink, :3] = best[ink, ::-1]
    return result


def _nearest(rgb: NDArray[np.float64], rule: str) -> NDArray[np.float64]:
    """Step over each of the rule's bounds in turn, which ends inside them all."""
    for *factors, constant in 4 * parse_colour(rule):
        normal = np.array(factors)
        short = np.maximum(0, -(rgb @ normal + constant)) / max(np.abs(normal).sum(), 1e-9)
        rgb = (rgb + np.ceil(short)[..., None] * np.sign(normal)).clip(0, 255)
    return rgb
