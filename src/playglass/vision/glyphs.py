"""Learn the shapes of digits from masks of whole numbers, in which they may touch or lean."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.vision.marks import Line, mark_of

MAX_SHAPES = 6
"""For each digit. Smoothing and scaling draw one digit in several ways."""

_SLANTS = sorted(np.linspace(-0.4, 0.6, 21), key=abs)
_TELLING_DIGITS = 8
_MARK = 0.3  # a piece that is lower than this share of the line is a comma or a speck


class Glyph(NamedTuple):
    digit: int
    x: Array
    """Of each pixel, from the glyph's left side once it is upright."""
    y: Array
    upright: Array
    """Its mask with the slant taken out, trimmed."""

    @property
    def drawn(self) -> Array:
        """Its mask as the game draws it."""
        mask = np.zeros((self.y.max() + 1, np.ptp(self.x) + 1), np.uint8)
        mask[self.y, self.x - self.x.min()] = 1
        return mask


def learn_glyphs(samples: Sequence[tuple[str, Array]]) -> tuple[list[Glyph], float]:
    """Cut each (digits, uint8 mask) apart, the easiest first, so that its shapes guide the rest.

    Returns the glyphs, and how far they lean to the right for each pixel of height.
    """
    if not samples:
        return [], 0.0
    slant = _slant(samples)
    strips = [(label, *_upright(mask, slant)) for label, mask in samples]
    for label, strip, _ in strips:
        _drop_tall_marks(strip, len(label))
    width = float(np.median([strip.any(axis=0).sum() / len(label) for label, strip, _ in strips]))
    glyphs: list[Glyph] = []
    while strips:
        known = {str(glyph.digit) for glyph in glyphs}
        label, strip, shifts = strips.pop(
            min(range(len(strips)), key=lambda i: _difficulty(*strips[i][:2], known))
        )
        for digit, (start, stop) in zip(
            map(int, label), _cuts(label, strip, glyphs, width), strict=False
        ):
            y, x = np.nonzero(strip[:, start:stop])
            shape = _trimmed(strip[:, start:stop])
            glyph = Glyph(digit, x - x.min() + shifts[y] - shifts[y.max()], y - y.min(), shape)
            same = [each for each in glyphs if each.digit == digit]
            if len(same) < MAX_SHAPES and all(unlike(each.upright, shape) for each in same):
                glyphs.append(glyph)
    return glyphs, float(slant)


def cut_apart(mask: Array, label: str | None, glyphs: list[Glyph]) -> list[Array]:
    """Return the upright shape of each digit. With no label, it is cut at its gaps alone."""
    strip, _ = _upright(mask, _slant([(label, mask)]) if label else 0.0)
    _drop_tall_marks(strip, len(label or ""))
    width = strip.any(axis=0).sum() / len(label or "0")
    cuts = _cuts(label, strip, glyphs, width) if label else pieces_of(strip)
    return [_trimmed(strip[:, start:stop]) for start, stop in cuts]


def _slant(samples: Sequence[tuple[str, Array]]) -> float:
    """Return the slant at which strokes are sharpest, of those that run no digits together."""
    measures = np.array([_sheared(mask.tobytes(), mask.shape) for _, mask in samples])
    lengths = np.array([[len(label)] for label, _ in samples])
    sharpness, apart = measures[..., 0].sum(axis=0), np.minimum(measures[..., 1], lengths).sum(0)
    if apart[0] == lengths.sum() and len(set("".join(s[0] for s in samples))) < _TELLING_DIGITS:
        return 0.0  # a few 7s would pass for italics
    return float(_SLANTS[np.argmax(sharpness * (apart >= apart[0]))])


def _upright(mask: Array, slant: float) -> tuple[Array, Array]:
    """Return a mask with each line moved left, and by how much more than the lowest."""
    mask = _trimmed(mask)
    shifts = np.round(np.arange(len(mask))[::-1] * slant).astype(int)
    y, x = np.nonzero(mask)
    x = x - shifts[y]
    strip = np.zeros((len(mask), np.ptp(x) + 1), np.uint8)
    strip[y, x - x.min()] = 1
    for start, stop in pieces_of(strip):
        if strip[:, start:stop].any(axis=1).sum() < _MARK * len(strip):
            strip[:, start:stop] = 0
    return strip, shifts


def _drop_tall_marks(strip: Array, digits: int) -> None:
    """Clear colons, slashes and plus signs, if there are more pieces than digits."""
    pieces = pieces_of(strip)
    line = Line(0, len(strip), len(strip) * 0.7, max(1, len(strip) / 8))
    for start, stop in pieces if len(pieces) > digits else ():
        y, x = np.nonzero(strip[:, start:stop])
        if mark_of(x, y, line) in (":", "/", "+"):
            strip[:, start:stop] = 0


@lru_cache(256)
def _sheared(data: bytes, shape: tuple[int, ...]) -> list[tuple[int, int]]:
    """For each slant, return how sharp the strokes are, and into how many pieces the mask falls."""
    mask = _trimmed(np.frombuffer(data, np.uint8).reshape(shape))
    strips = (_upright(mask, slant)[0] for slant in _SLANTS)
    return [((strip.sum(axis=0, dtype=int) ** 2).sum(), len(pieces_of(strip))) for strip in strips]


def _trimmed(mask: Array) -> Array:
    y, x = np.nonzero(mask)
    return mask[y.min() : y.max() + 1, x.min() : x.max() + 1]


def pieces_of(strip: Array) -> list[list[int]]:
    """Return the start and stop of each stretch of columns that have ink."""
    edges = np.flatnonzero(np.diff(strip.any(axis=0), prepend=False, append=False))
    return edges.reshape(-1, 2).tolist()


def _difficulty(label: str, strip: Array, known: set[str]) -> tuple[int, int, int]:
    return len(pieces_of(strip)) != len(label), len(set(label) - known), len(label)


def unlike(a: Array, b: Array) -> float:
    """Return the share of ink that differs, with the left or the right sides together."""
    shape = max(len(a), len(b)), max(a.shape[1], b.shape[1])
    least = np.inf
    for way in (1, -1):
        both = np.zeros(shape, np.uint8)
        both[: len(a), : a.shape[1]] = a[:, ::way]
        both[: len(b), : b.shape[1]] ^= b[:, ::way]
        least = min(least, float(both.sum()))
    return float(least / np.count_nonzero(a))


def _cuts(label: str, strip: Array, glyphs: list[Glyph], width: float) -> list[list[int]]:
    """Return each digit's columns, such that known digits fit and little ink is cut through."""
    if len(pieces := pieces_of(strip)) == len(label):
        return pieces
    inked = np.flatnonzero(strip.any(axis=0)).tolist()
    padded = np.pad(strip, ((0, 0), (0, 1)))
    through = (padded[:, :-1] & padded[:, 1:]).sum(axis=0) / len(strip)

    @cache
    def cost(digit: int, start: int, stop: int) -> float:
        shapes = [each.upright for each in glyphs if each.digit == digit]
        if not shapes:
            return 0.5 * ((stop - start) / width - 1) ** 2 + 0.5 * through[stop - 1]
        shapes = [each for each in shapes if abs(each.shape[1] - stop + start) <= 2 + width / 4]
        piece = _trimmed(strip[:, start:stop])
        return min((2 * unlike(each, piece) for each in shapes), default=5.0)

    @cache
    def best(done: int, first: int) -> tuple[float, list[list[int]]]:
        if done == len(label) or first == len(inked):
            return (0.0 if (done, first) == (len(label), len(inked)) else np.inf), []
        choices = []
        for last in range(first, min(len(inked), first + round(2 * width) + 1)):
            rest, cuts = best(done + 1, last + 1)
            columns = [inked[first], inked[last] + 1]
            own = cost(int(label[done]), *columns) if rest < np.inf else 0.0
            choices.append((own + rest, [columns, *cuts] if rest < np.inf else []))
        return min(choices)

    return best(0, 0)[1]
