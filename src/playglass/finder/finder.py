"""The finder of a batch of rows."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from playglass import found
from playglass.compiled import Array
from playglass.finder.looking import look
from playglass.finder.state import SETTINGS, empty_known, empty_recall, empty_scratch
from playglass.profile.observing import FoundBlock
from playglass.profile.schema import Profile
from playglass.scene import Scene
from playglass.vision.frames import cut, packed

_LONGEST_SIDE = 320

Thing = dict[str, float]
"""An object's class, whether it is the player, its centre, its size, and its move in a step.
A player that the controls turn also has a heading."""


class Finder:
    """With what a policy's finder knew (`profile.known`), it learns nothing more."""

    def __init__(self, profile: Profile, rows: int) -> None:
        block = profile.features[str(profile.found_block)]
        assert isinstance(block, FoundBlock)
        self._region, self._game_size = block.region, profile.game.size
        left, top, right, bottom = profile.box(block.region)
        # By a whole factor, so that a sprite's colours blend in the same few ways wherever it is.
        factor = math.ceil(max(right - left, bottom - top) / _LONGEST_SIDE)
        self._size = max(1, int(right - left) // factor), max(1, int(bottom - top) // factor)
        shape = self._size[::-1]
        self.known, self.recall = empty_known(shape), empty_recall(rows, shape)
        self._scratch = empty_scratch(shape)
        self.values = np.zeros((rows, found.size_of(block.slots)), np.int16)
        """Each row's latest block."""
        self.settings = settings = np.zeros(1, SETTINGS)[0]
        settings.unit = math.sqrt(math.prod(shape) / found.SCREEN_UNITS)
        settings.left, settings.top = left, top
        settings.across, settings.down = shape[1] / (right - left), shape[0] / (bottom - top)
        if profile.tracking.player is not None:
            settings.player = 1 + list(profile.objects).index(profile.tracking.player)
        settings.settled, settings.learns = bool(profile.known), not profile.known
        if profile.known:
            self.take_up(profile.known)

    @property
    def knowledge(self) -> dict[str, Array]:
        """A copy of all that has been learned, as bytes."""
        return {k: np.frombuffer(a.tobytes(), np.uint8) for k, a in self.known._asdict().items()}

    def take_up(self, knowledge: Mapping[str, Array]) -> None:
        """Raises LookupError or ValueError if it is another finder's."""
        for name, array in self.known._asdict().items():
            array.reshape(-1).view(np.uint8)[...] = knowledge[name].reshape(array.nbytes)
        classes = self.known.totals["classes"]
        if not 0 < classes[0] <= len(self.known.classes):
            raise ValueError("the count of classes is out of range")

    def look(self, row: int, frame: Array, scene: Scene, begins: bool) -> None:
        """See BGRA [H, W, 4], and fill all of the row's `values` that the picture gives."""
        if self._region is not None:
            frame = cut(frame, self._region, self._game_size)
        if frame.shape[1::-1] != self._size:  # the mean of each square keeps thin lines
            frame = cv2.resize(frame, self._size, interpolation=cv2.INTER_AREA)
        pixels, values = packed(np.require(frame, requirements=["C", "W"])), self.values[row]
        values.fill(0)
        state = self.settings, self.known, self.recall, self._scratch
        look(*state, row, pixels, begins, (scene.objects[row], scene.counts[row]), values)

    def things(self, row: int) -> list[Thing]:
        """Return a row's player and other objects, in the profile's pixels."""
        settings, values = self.settings, self.values[row]
        count, heading = values[: found.ACTIONS_AT].view(found.HEAD)[["count", "heading"]][0].item()
        across, down = (
            settings.unit / found.PARTS / each for each in (settings.across, settings.down)
        )
        width, height = self._size[0] / settings.across, self._size[1] / settings.down
        return [
            {
                "class": int(each.kind),
                "is_player": index == 0,
                "x": float(settings.left + each.x * across % width),
                "y": float(settings.top + each.y * down % height),
                "width": float(each.width * across),
                "height": float(each.height * down),
                "vx": float(each.vx * across),
                "vy": float(each.vy * down),
            }
            | ({"heading_deg": heading} if heading and not index else {})
            for index, each in enumerate(values[found.THINGS_AT :].view(found.THING)[: 1 + count])
            if each.kind
        ]
