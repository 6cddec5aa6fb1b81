"""A picture of a number with its digits' name, and the files that hold those that were taught."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array

TURNS = {"right": 0, "up": -1, "down": 1}
"""The quarter turns that set a number upright, for each way that it may read."""
_REST, _BESIDE, _NUMBER = 253, 254, 255  # of alpha, which an eye does not notice


class Sample(NamedTuple):
    name: str
    crop: Array
    """BGRA [H, W, 4], turned so that it reads to the right."""
    number: Array
    """The mask of the number's own ink."""
    beside: Array | None = None
    """That of the words round it. Only a sample of the whole region that we located has this."""

    def as_file(self, index: int, turns: int) -> tuple[Path, bytes]:
        """Return a name and a PNG, whose alpha says what is the number."""
        picture = self.crop.copy()
        picture[..., 3] = np.select(
            [self.number > 0, np.bool_(self.beside)], [_NUMBER, _BESIDE], _REST
        )
        data = cv2.imencode(".png", np.ascontiguousarray(np.rot90(picture, -turns)))[1].tobytes()
        return Path(f"{self.name} taught {index}.png"), data


def taught_sample(name: str, picture: Array) -> Sample | None:
    """Undo `as_file`. Return None for a picture that somebody else made."""
    if (alpha := picture[..., 3]).min() != _REST or alpha.max() != _NUMBER:
        return None
    return Sample(name, picture, *((alpha == each).astype(np.uint8) for each in (_NUMBER, _BESIDE)))
