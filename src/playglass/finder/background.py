"""Tell the background from what moves over it.

A pixel is background if it lies in a large patch of one colour (the ground), if it has its usual
colour, or if it has stood still for long. The ground needs no learning, so flat scenery may scroll,
flash or change with the level. The other two deal with small scenery and with photographs.
"""

import numpy as np

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder.state import Known, Recall, Scratch

_GROUND_SHARE, _COMMON_SHARE = 0.012, 0.016  # of the picture
_WHOLE_LINE = 0.9  # a span across so much of the picture counts for enough to be ground
_SPECK_PIXELS = 15  # a smaller patch of a common colour may well be part of a sprite
_RESTLESS_SHARE = 0.03  # a colour is a sprite's if so many of its pixels are new in each frame
_CROWDED_STEPS, _QUIET_STEPS, _RESTLESS_STEPS = 4, 150, 600  # until a still pixel is scenery
_CROWD = 60  # so many blobs are more likely new scenery than sprites
_QUIET_VOTE, _RESTLESS_VOTE, _MOST_VOTES = 4, 32, 100  # steps between two votes, and their limit


@inline
def shade_of(colour: int) -> int:
    return (colour >> 3 & 0xF00) | (colour >> 2 & 0xF0) | (colour >> 1 & 0xF)


@inline
def root_of(spans: Array, index: int) -> int:
    while spans[index].parent != index:
        spans[index].parent = spans[spans[index].parent].parent
        index = spans[index].parent
    return index


@inline
def join(spans: Array, one: int, other: int) -> None:
    """The earlier root stays, so a parent always comes before its children."""
    one, other = root_of(spans, one), root_of(spans, other)
    spans[max(one, other)].parent = min(one, other)


@inline
def _add_span(spans: Array, count: int, y: int, left: int, right: int, colour: int) -> int:
    span = spans[count]
    span.y, span.left, span.right, span.colour = y, left, right, colour
    span.parent, span.area = count, 0
    return count + 1


@kernel
def find_patches(pixels: Array, colours: Array, spans: Array) -> int:
    """Cut packed BGRA [H, W] into spans, and give each the area of its patch of one colour."""
    height, width = pixels.shape
    count = above = 0
    for y in range(height):
        line, own, first, left = pixels[y], colours[y], count, 0
        for x in range(width):
            pixel = line[x]
            own[x] = (pixel >> 9 & 0x7C00) | (pixel >> 6 & 0x3E0) | (pixel >> 3 & 0x1F)
        while left < width:
            colour, right = own[np.uintp(left)], left + 1
            while right < width and own[np.uintp(right)] == colour:
                right += 1
            count = _add_span(spans, count, y, left, right, colour)
            while above < first:
                if spans[above].colour == colour and spans[above].right > left:
                    join(spans, above, count - 1)
                if spans[above].right > right:
                    break
                above += 1
                if spans[above - 1].right == right:
                    break
            left = right
        above = first
    for span in spans[:count]:
        span.parent = spans[span.parent].parent
        length = span.right - span.left
        spans[span.parent].area += length if length < _WHOLE_LINE * width else 8 * width
    for span in spans[:count]:
        span.area = spans[span.parent].area
    return count


@kernel
def subtract(
    known: Known,
    recall: Recall,
    n: int,
    scratch: Scratch,
    count: int,
    spared: tuple[float, float, float, float],
    learns: bool,
) -> int:
    """Fill `pieces` from so many spans, and return their number. Nothing within `spared`, the
    player's box, is taken for scenery, however long it stands."""
    steps, areas, pieces = known.totals[0].steps, scratch.areas, 0
    ground = _GROUND_SHARE * known.usual.size
    for shade in range(len(areas)):
        areas[shade] = 0
    for span in scratch.spans[:count]:
        areas[shade_of(span.colour)] += span.right - span.left
        if span.area < ground:
            pieces = _sift(known, recall, n, span, spared, learns, scratch.pieces, pieces)
            continue
        last = recall.last[n, span.y, span.left : span.right]
        scenery = recall.scenery[n, span.y, span.left : span.right]
        colour = span.colour
        known.shades[shade_of(colour)].ground += learns * len(last)
        for x in range(len(last)):
            last[x] = scenery[x] = colour
        if learns and _is_turn(steps, span.y, _QUIET_VOTE):
            usual = known.usual[span.y, span.left : span.right]
            votes = known.votes[span.y, span.left : span.right]
            for x in range(len(usual)):
                _vote(usual, votes, x, colour)
    return pieces


@inline
def _is_turn(steps: int, y: int, period: int) -> bool:
    """Lines vote in turn, and ever more seldom, so that what is usual settles down."""
    return (steps + y) & ((period << min(4, steps // 1500)) - 1) == 0


@inline
def _vote(usual: Array, votes: Array, x: int, colour: int) -> None:
    """Boyer and Moore's majority vote, with a limit so that it can change its mind."""
    usual[x] = colour if votes[x] == 0 else usual[x]
    votes[x] = min(votes[x] + 1, _MOST_VOTES) if usual[x] == colour else votes[x] - 1


@inline
def _sift(
    known: Known,
    recall: Recall,
    n: int,
    span: Record,
    spared: tuple[float, float, float, float],
    learns: bool,
    pieces: Array,
    count: int,
) -> int:
    y, colour, shade = span.y, span.colour, known.shades[shade_of(span.colour)]
    last, ages, scenery = recall.last[n, y], recall.ages[n, y], recall.scenery[n, y]
    restless = shade.moved > _RESTLESS_SHARE * shade.unusual
    patience = _RESTLESS_STEPS if restless else _QUIET_STEPS
    patience = _CROWDED_STEPS if recall.rows[n].crowd > _CROWD * (1 + 2 * restless) else patience
    left, top, right, bottom = spared
    free = y < top or y >= bottom or span.right <= left or span.left >= right
    votes = (
        learns
        and free
        and _is_turn(known.totals[0].steps, y, _RESTLESS_VOTE if restless else _QUIET_VOTE)
    )
    usual, start, unusual, moved, first = known.usual[y], -1, 0, 0, count
    for x in range(span.left, span.right):
        unusual += colour != usual[x]
        moved += colour != usual[x] and colour != last[x]
        ages[x] = min(ages[x] + 1, patience) if last[x] == colour else 0
        last[x] = colour
        if free and ages[x] >= patience:
            scenery[x] = colour
        if colour != usual[x] and colour != scenery[x]:
            start = x if start < 0 else start
        elif start >= 0:
            count, start = _add_span(pieces, count, y, start, x, colour), -1
        if votes:
            _vote(usual, known.votes[y], x, colour)
    if learns:
        shade.seen += span.right - span.left
        shade.unusual, shade.moved = shade.unusual + unusual, shade.moved + moved
    count = count if start < 0 else _add_span(pieces, count, y, start, span.right, colour)
    pixels = known.usual.size * known.totals[0].steps
    scenic = min(shade.ground, shade.unusual) > _GROUND_SHARE * pixels  # as a winding road is
    common = scenic or (shade.seen > _COMMON_SHARE * pixels and span.area > _SPECK_PIXELS)
    for piece in pieces[first:count]:
        piece.common = common
    return count
