"""Tell an object that is described wrongly from one that play has not happened to meet."""

from typing import NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.profile.schema import Profile
from playglass.profile.seeing import ObjectClass
from playglass.vision.frames import packed
from playglass.vision.view import Palette

_USUALLY, _LEAST_PX, _MARGIN_PX, _JOINED_PX = 0.7, 30, 4, 5


class Glimpse(NamedTuple):
    """A frame of play, in the profile's pixels, with the objects that were found in it."""

    frame: Array
    objects: Array


def fault_of(name: str, profile: Profile, palette: Palette, glimpses: list[Glimpse]) -> str | None:
    """Say why an object that was never seen should have been, if anything shows that."""
    wanted = profile.objects[name]
    if name in _needed(profile):
        return "and the profile cannot play without it"
    if wanted.rare or not glimpses:
        return None
    if not any(len(each.objects) > bool(profile.tracking.player) for each in glimpses):
        return "nor was anything else that the agent could act on"
    if wanted.colour and not wanted.foreground:
        masks = [palette.mask(each.frame, wanted.colour) for each in glimpses]
        if blob := _usual_blob(masks, glimpses, profile, None):
            return f"yet its colour usually shows outside every object, as {blob}"
    frames = np.stack([packed(each.frame) for each in glimpses])
    usual = np.sort(frames, axis=0)[len(frames) // 2, ..., None].view(np.uint8)
    masks = [_strangers(each.frame, usual, palette) for each in glimpses]
    if blob := _usual_blob(masks, glimpses, profile, wanted):
        return f"yet something of its size moves that no object covers, as {blob}"
    return None


def _needed(profile: Profile) -> set[str | None]:
    actions = [action for group in profile.actions.values() for action in group.values()]
    return {profile.tracking.player, *(action.onto for action in actions)}


def _strangers(frame: Array, usual: Array, palette: Palette) -> Array:
    """Mark where a frame differs from the usual picture, in colours that the profile lacks."""
    mask = (packed(frame) != packed(usual)).astype(np.uint8)
    for colour in palette.bits:
        mask &= ~(palette.mask(frame, colour) | palette.mask(usual, colour))
    return mask


def _usual_blob(
    masks: list[Array], glimpses: list[Glimpse], profile: Profile, like: ObjectClass | None
) -> str | None:
    blobs = [_largest(*each, profile, like) for each in zip(masks, glimpses, strict=True)]
    found = sorted(filter(None, blobs))
    if len(found) < _USUALLY * len(blobs):
        return None
    area, x, y, width, height = found[len(found) // 2]
    return f"{area} pixels in the box [{x}, {y}, {width}, {height}]"


def _largest(
    mask: Array, glimpse: Glimpse, profile: Profile, like: ObjectClass | None
) -> tuple[int, ...] | None:
    """Return the area and box of the largest blob that is no object and no number."""
    numbers = [each.digits or each.bar for each in profile.readings.values()]
    boxes = [profile.box(each.region) for each in numbers if each]
    for x, y, width, height, *_ in glimpse.objects.tolist():
        across, down = width / 2 + _MARGIN_PX, height / 2 + _MARGIN_PX
        boxes.append((x - across, y - down, x + across, y + down))
    for left, top, right, bottom in np.maximum(0, np.round(boxes)).astype(int):
        mask[top:bottom, left:right] = 0
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((_JOINED_PX,) * 2, np.uint8))
    blobs = cv2.connectedComponentsWithStats(joined)[2][1:]
    fits = blobs[:, 4] >= _LEAST_PX
    if like is not None:
        for size, (least, most) in zip(
            blobs.T[2:], (like.width, like.height, like.area), strict=True
        ):
            fits &= (least <= size) & (size <= 2 * most)
    return max(((area, *box) for *box, area in blobs[fits].tolist()), default=None)
