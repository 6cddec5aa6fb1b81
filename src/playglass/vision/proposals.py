"""Propose profile entries from a place that the user points at in a frame."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.errors import PlayglassError

_TOLERANCES, _GAPS, _REACH_PX, _SEEDS = (6, 12, 22, 36), (0, 2, 6, 12), 7, 8
_SIZE_RATIO, _ALIKE_RATIO, _LARGEST_SHARE, _SHORTLIST = 2.5, 1.5, 0.35, 16


class Proposal(NamedTuple):
    colour: str
    entry: dict[str, Any]
    """The rest of the entry."""


class _Candidate(NamedTuple):
    merit: float
    bgr: Array
    tolerance: int
    area: int
    gap: int


def swatch(bgr: Array, tolerance: int) -> str:
    return f"#{bytes(bgr[2::-1].tolist()).hex()} ~{tolerance}"


def propose_object(frame: Array, x: int, y: int, others: Sequence[Array], single: bool) -> Proposal:
    """Try colours near a click, and keep the one that shows most of this thing and little else.

    The best few are tried on other frames too, where a `single` thing should be found just once.
    """
    near = np.s_[
        max(0, y - _REACH_PX) : y + _REACH_PX + 1, max(0, x - _REACH_PX) : x + _REACH_PX + 1
    ]
    tried = []
    for seed in [frame[y, x], *_common_colours(frame[near], _SEEDS)]:
        for tolerance in _TOLERANCES:
            mask = _mask(frame, seed, tolerance)
            if found := _blob_at(mask, near):
                merit, area, gap = found
                # Of two that see the same, the wider tolerance bears a change of brightness.
                merit += 0.3 * mask[y, x] + 1e-3 * min(tolerance, 22)
                tried.append(_Candidate(merit, seed, tolerance, area, gap))
    if not tried:
        raise PlayglassError("That looks like the background. Click on the middle of an object.")

    def overall(each: _Candidate) -> float:
        masks = (_mask(other, each.bgr, each.tolerance) for other in [frame, *others])
        ratings = [_telling(_labelled(mask, each.gap)[1], each.area, single) for mask in masks]
        return each.merit + 2 * float(np.mean(ratings))

    best = max(sorted(tried, key=lambda each: -each.merit)[:_SHORTLIST], key=overall)
    entry = {"area": [max(1, int(best.area / _SIZE_RATIO)), int(best.area * _SIZE_RATIO)]}
    return Proposal(
        swatch(best.bgr, best.tolerance), entry | ({"merge_px": best.gap} if best.gap else {})
    )


def propose_ink(crop: Array, digits: int) -> str:
    """Return the colour in which a crop shows about so many separate marks, clear of its rim."""
    rim = np.ones(crop.shape[:2], bool)
    rim[1:-1, 1:-1] = False
    behind = np.median(crop[rim][:, :3], axis=0)

    def merit(seed: Array) -> float:
        mask = _mask(crop, seed, _ink_tolerance(seed, behind))
        marks = np.count_nonzero(np.diff(mask.any(axis=0), prepend=False)) / 2
        contrast = np.abs(seed[:3] - behind).max() / 255
        return float(
            contrast
            + 0.1 * math.log(mask.sum())
            - 0.1 * abs(marks - digits)
            - 10 * mask[rim].mean()
        )

    seed = max(_common_colours(crop, 40), key=merit)
    if np.abs(seed[:3] - behind).max() < _TOLERANCES[-1]:
        raise PlayglassError(
            "Nothing stands out in that box. Drag it round the number, with a margin."
        )
    return swatch(seed, _ink_tolerance(seed, behind))


def propose_bar(crop: Array) -> tuple[str, str | None, tuple[int, int, int, int], str]:
    """Return a bar's filled and empty colours, its box within a crop, and which way it fills."""
    upright = crop.shape[0] > crop.shape[1]
    line = crop[::-1, crop.shape[1] // 2] if upright else crop[len(crop) // 2]
    filled = _common_colours(line[None, : max(2, len(line) // 4)], 1)[0]
    rest = _common_colours(line[None, -max(2, len(line) // 10) :], 1)[0]
    gap = int(np.abs(filled[:3] - rest[:3].astype(int)).max())
    tolerance = _TOLERANCES[2] if gap <= _TOLERANCES[2] else min(_TOLERANCES[2], gap // 2 - 1)
    left, top, width, height = cv2.boundingRect(_mask(crop, filled, tolerance))
    if gap <= _TOLERANCES[2]:  # it is full
        return (
            swatch(filled, tolerance),
            None,
            (left, top, width, height),
            "up" if upright else "right",
        )
    length = 1 + int(np.flatnonzero(_mask(line[None].copy(), rest, _TOLERANCES[0]))[-1])
    box = (
        (left, len(crop) - length, width, top + height - len(crop) + length)
        if upright
        else (left, top, length - left, height)
    )
    return swatch(filled, tolerance), swatch(rest, tolerance), box, "up" if upright else "right"


def _ink_tolerance(seed: Array, behind: Array) -> int:
    return int(min(40, np.abs(seed[:3] - behind).max() / 4))


def _common_colours(picture: Array, count: int) -> list[Array]:
    """Return the commonest colour of each of the fullest coarse bins."""
    pixels = picture.reshape(-1, 4)
    bins = (pixels[:, :3] >> 4).astype(int) @ (256, 16, 1)
    found = []
    for fullest in np.argsort(-np.bincount(bins), kind="stable")[
        : min(count, len(set(bins.tolist())))
    ]:
        colours, counts = np.unique(pixels[bins == fullest], axis=0, return_counts=True)
        found.append(colours[counts.argmax()])
    return found


def _mask(picture: Array, bgr: Array, tolerance: int) -> Array:
    low, high = ((*(bgr[:3].astype(float) + way * tolerance), 255 * way) for way in (-1, 1))
    return np.minimum(cv2.inRange(np.ascontiguousarray(picture), np.array(low), np.array(high)), 1)


def _telling(areas: Array, area: int, single: bool) -> float:
    """Rate a colour by how much of it lies in blobs of about one size."""
    alike = areas[(areas >= area / _ALIKE_RATIO) & (areas <= area * _ALIKE_RATIO)]
    fitting = int(((areas >= area / _SIZE_RATIO) & (areas <= area * _SIZE_RATIO)).sum())
    purity = alike.sum() / areas.sum() if areas.sum() else 1
    return float(2 * purity - single * min(2, abs(fitting - 1)) - 0.1 * math.log1p(fitting))


def _blob_at(mask: Array, near: tuple[slice, slice]) -> tuple[float, int, int] | None:
    """Merge parts as far as that makes one thing whole. Returns its merit, its area and the gap."""
    best = None
    for gap in _GAPS if mask[near].any() and mask.mean() < _LARGEST_SHARE / 2 else ():
        labels, areas = _labelled(mask, gap)
        own = int(np.bincount(labels[near][mask[near] > 0]).argmax())
        if gap == 0:
            parts, part_areas = labels, areas
        inside = np.sort(part_areas[np.unique(parts[labels == own])])
        joins_its_like = len(inside) > 1 and inside[-2] >= max(20, 0.9 * inside[-1])
        _, _, width, height = cv2.boundingRect((labels == own).astype(np.uint8))
        if joins_its_like or max(width / mask.shape[1], height / mask.shape[0]) > _LARGEST_SHARE:
            break
        merit = 0.5 * math.log(areas[own]) + _telling(areas, areas[own], single=False)
        if best is None or merit > best[0] + 0.05:
            best = merit, int(areas[own]), gap
    return best


def _labelled(mask: Array, gap: int) -> tuple[Array, Array]:
    """Return each pixel's blob, and each blob's area."""
    grown = cv2.dilate(mask, np.ones((gap + 1, gap + 1), np.uint8))
    labels: Array = cv2.connectedComponents(grown)[1] * mask
    return labels, np.bincount(labels[mask > 0], minlength=1)
