"""Take a mask of ink apart: into a line, and the line into groups of glyphs."""

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.vision.glyphs import pieces_of

LEAST_HEIGHT = 5
_TALL, _REACH = 0.5, 1.5  # of a line's height

Span = tuple[int, int]
"""A start and a stop."""


def rows_of(mask: Array) -> Span:
    rows = np.flatnonzero(mask.any(axis=1))
    return int(rows[0]), int(rows[-1]) + 1


def columns_of(mask: Array) -> Span:
    return rows_of(mask.T)


def within(mask: Array, columns: Span) -> Array:
    kept = np.zeros_like(mask)
    kept[:, max(0, columns[0]) : columns[1]] = mask[:, max(0, columns[0]) : columns[1]]
    return kept


def touching(mask: Array, rows: Span) -> Array:
    """Keep the connected parts that reach into these rows."""
    count, parts = cv2.connectedComponents(mask)
    kept, labels = np.zeros(count, np.uint8), parts.astype(np.intp)
    kept[labels[rows[0] : rows[1]]] = 1
    return kept[labels] & mask


def fits(piece: Array, rows: Span) -> bool:
    """Whether a mask begins and ends at about these rows, as a digit of that line would."""
    return bool(np.abs(np.subtract(rows_of(piece), rows)).max() <= 1 + (rows[1] - rows[0]) // 6)


def line_at(mask: Array, rows: Span) -> Array:
    """Return the ink of a line, without frames that cross it, and sprites that stand apart."""
    line, height = touching(mask, rows), rows[1] - rows[0]
    pieces = tall_pieces(line[slice(*rows)])
    glyphs = [piece for piece in pieces if fits(line[:, slice(*piece)], rows)]
    for start, stop in set(pieces) - set(glyphs) if glyphs else ():
        top, bottom = rows_of(line[:, start:stop])
        gap = min(max(start - right, left - stop) for left, right in glyphs)
        is_frame = top < rows[0] - 1 and bottom > rows[1] + 1 and stop - start < height / 3
        if (is_frame and line[top:bottom, start:stop].all()) or (
            gap > 0.6 * height and bottom - top > 1.3 * height
        ):
            line[:, start:stop] = 0
    return line


def main_rows(mask: Array) -> Span | None:
    """Return the rows of the line that has the most ink, heedless of specks and of frames."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    width, height = stats[:, 2], stats[:, 3]
    wanted: Array = (np.arange(len(stats)) > 0) & (width < max(0.9 * mask.shape[1], 6 * len(mask)))
    inner = wanted & (height < len(mask)) & (height >= LEAST_HEIGHT)
    if inner.any() and height[inner].max() < 0.9 * len(mask):
        wanted &= height < len(mask)
    if not wanted.any():
        return None
    wanted &= np.maximum(width, height) >= 0.3 * height[wanted].max()
    profile = wanted[parts.astype(np.intp)].sum(axis=1)
    lines: list[Span] = []
    for top, bottom in pieces_of(profile[None]):
        # The strokes of a seven-segment digit stand a little apart.
        joins = lines and top - lines[-1][1] <= (bottom - top + lines[-1][1] - lines[-1][0]) / 12
        lines.append((lines.pop()[0] if joins else top, bottom))
    middle = 1.5 - np.abs(np.linspace(-1, 1, len(mask)))
    top, bottom = max(lines, key=lambda line: (profile * middle)[slice(*line)].sum())
    return (top, bottom) if bottom - top >= LEAST_HEIGHT else None


def tall_pieces(band: Array) -> list[Span]:
    """Return the stretches of columns whose ink is about as high as the band, unlike a mark's."""
    if not len(pieces := np.array(pieces_of(band), int)):
        return []
    rows = np.maximum.reduceat(band, pieces[:, 0], axis=1)
    extent = len(band) - rows.argmax(axis=0) - rows[::-1].argmax(axis=0)
    tall = (extent >= _TALL * len(band)) & (rows.sum(axis=0) >= 0.25 * len(band))
    return [(start, stop) for start, stop in pieces[tall].tolist()]


def groups_of(band: Array, glyph_width: int = 0) -> list[Span]:
    """Return the stretches of glyphs that stand close enough together to be one number."""
    pieces, groups = tall_pieces(band), list[Span]()
    widths = [stop - start for start, stop in pieces if stop - start < 1.7 * len(band)]
    reach = _REACH * max([len(band), glyph_width, *widths])
    for start, stop in pieces:
        groups.append(
            (groups.pop()[0] if groups and start - groups[-1][1] <= reach else start, stop)
        )
    return groups
