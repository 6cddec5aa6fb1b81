"""One frame, with what every part of vision needs of it."""

from functools import cached_property

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.fields import Region
from playglass.profile.schema import Profile
from playglass.vision.frames import cut, frame_box, packed, resized
from playglass.vision.scan import Box, new_lookup, paint_mask, rule_table


class Palette:
    """A profile's colour classes."""

    def __init__(self, profile: Profile) -> None:
        self.colours = profile.colours
        self.bits = {name: 1 << index for index, name in enumerate(profile.colours)}
        self.rules, self.lookup = rule_table(list(profile.colours.values())), new_lookup()

    def mask(self, picture: Array, colour: str) -> Array:
        """Return uint8 [H, W], which is 1 where a contiguous BGRA picture has the colour."""
        mask = np.empty(picture.shape[:2], np.uint8)
        paint_mask(packed(picture), self.rules, self.lookup, self.bits[colour], mask)
        return mask


class View:
    def __init__(self, frame: Array, size: tuple[int, int], runs: Array) -> None:
        self.frame, self.size, self.runs = frame, size, runs
        self.scale = frame.shape[1] / size[0], frame.shape[0] / size[1]

    def box(self, region: Region | None) -> Box:
        return frame_box(region, self.size, self.frame)

    def crop(self, region: Region | None) -> Array:
        """Return a region in the profile's own pixels."""
        return resized(cut(self.frame, region, self.size), *(region or (0, 0, *self.size))[2:])

    @cached_property
    def native(self) -> Array:
        """The whole frame in the profile's own pixels."""
        return resized(self.frame, *self.size)

    @cached_property
    def rgb(self) -> Array:
        """What a hook is given."""
        return cv2.cvtColor(self.native, cv2.COLOR_BGRA2RGB)
