"""The finder's arrays. Places are in the pixels of the small picture on which it works."""

from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, record

MOST_BLOBS, MOST_CLASSES, WRITTEN_CLASSES = 256, 512, 64
"""The first WRITTEN_CLASSES after 0 are kept for the profile's own objects."""
VISIT_PIXELS = 8
SHADES = 4096
"""Colours at 4 bits a channel. A pixel's own colour has 5."""
INPUTS, MOTIONS, FIRST_KEY = 10, 4, 3
"""What may move the player: the way that the controls point, in x and in y; any change of keys;
and seven keys. What it may do in answer: move in x, move in y, change at all, or turn."""

SPAN = record(y="i2", left="i2", right="i2", colour="u2", parent="i4", area="i4", common="?")
"""Pixels of one colour in a line, up to but without `right`. `parent` joins spans to a group.
A `common` colour fills many small patches, as a row of windows does."""
BLOB = record(
    left="f4", top="f4", right="f4", bottom="f4", area="f4", x="f4", y="f4",
    red="f4", green="f4", blue="f4", chroma="f4", contrast="f4", colours="u8",
    kind="i4", track="i4", claims="i4", largest="f4", cost="f4", common="?",
    tip_x="f4", tip_y="f4", spread="f4", skew="f4", reach="f4", heading="f4",
)  # fmt: skip
"""`x` to `chroma` are sums over its pixels, and `contrast` is that of their squared brightness.
`colours` has a bit for each colour, by a hash. `tip_x` to `reach` are the moments from which its
`heading` is worked out, in radians."""
TRACK = record(
    x="f4", y="f4", vx="f4", vy="f4", width="f4", height="f4", area="f4",
    red="f4", green="f4", blue="f4", chroma="f4", contrast="f4", colours="u8",
    kind="i4", lean="i4", age="i4", missed="i4", joined="i4", blob="i4", cost="f4",
    dx="f4", dy="f4", claim="f4", changed="?", stirred="?", flickers="?", is_player="?",
    common="?", heading="f4", turn="f4", doubts="i4", idle="i4", moves="i4",
)  # fmt: skip
"""`missed` counts the frames since it was seen, and `joined` those in which it touched another.
`claim` is a running mean of how like the player its classes have been. `doubts` counts the
frames in a row whose heading was not believed, `idle` those in which the controls pointed
somewhere since it last changed, and `moves` those in which it moved."""
CLASS = record(
    red="f4",
    green="f4",
    blue="f4",
    chroma="f4",
    contrast="f4",
    area="f4",
    frames="f4",
    common="?",
    births="f4",
    last="i4",
    agency="f4",
    played="f4",
)
"""How it first looked, in how many frames it was seen, how often one appeared, how well the
controls explain it, and how often lately it was the player."""
SHADE = record(ground="f8", seen="f8", unusual="f8", moved="f8")
"""Pixels of that colour in the ground; those outside it; those of them that were not the usual
colour there; and those that were new in their place too."""
TOTALS = record(
    steps="i8",
    classes="i4",
    agency="f4",
    x="f4",
    y="f4",
    spread_x="f4",
    spread_y="f4",
    sightings="f4",
    turns="?",
)
"""The greatest agency of any class, where the player keeps to, and whether the controls turn it."""
EDGE = record(exits="f4", returns="f4", place="f4", square="f4", wraps="?")
"""For the sides, or the top and bottom: how often the player left there, how often it came back
at the other edge, and sums of where along it, and of the square of that."""
ROW = record(tracks="i4", crowd="i4", unseen="i4", x="f4", y="f4", pointer_x="f4", pointer_y="f4")
"""(x, y) is where the player was last seen, `unseen` frames ago. `crowd` counts the blobs."""
SETTINGS = record(
    unit="f4",
    left="f4",
    top="f4",
    across="f4",
    down="f4",
    player="i4",
    learns="?",
    settled="?",
)
"""`unit` is found.py's, in pixels. A place in the profile's pixels is (x − left) × across here.
`player` is the class of a written player, or 0."""


class Known(NamedTuple):
    """What has been learned about a game. It is stored with every checkpoint."""

    totals: Array
    """TOTALS [1]."""
    usual: Array
    """uint16 [H, W]: the colour that each pixel has most of the time."""
    votes: Array
    """uint8 [H, W]: how far that colour leads."""
    shades: Array
    """SHADE [SHADES]."""
    classes: Array
    """CLASS [MOST_CLASSES]. They are only ever added to, so none changes its meaning."""
    moments: Array
    """float32 [MOST_CLASSES, 1 + INPUTS + MOTIONS, the same]: sums of products of 1, the inputs
    and the motions."""
    edges: Array
    """EDGE [2]."""
    visits: Array
    """bool, for each square of VISIT_PIXELS: whether the player has moved in or beside it."""


class Recall(NamedTuple):
    """What each of N rows remembers of its episode."""

    rows: Array
    """ROW [N]."""
    last: Array
    """uint16 [N, H, W]: the last frame's colours."""
    ages: Array
    """uint16 [N, H, W]: for how many frames each has stood."""
    scenery: Array
    """uint16 [N, H, W]: the background as it is now."""
    tracks: Array
    """TRACK [N, MOST_BLOBS]."""
    inputs: Array
    """float32 [N, 2, INPUTS]: those of the last two steps."""


class Scratch(NamedTuple):
    colours: Array
    spans: Array
    pieces: Array
    """The parts of spans that are not background."""
    blobs: Array
    areas: Array
    """int32 [SHADES]: how much of this frame has each colour."""
    tally: Array
    """int32 [MOST_CLASSES]."""
    sample: Array
    """float32 [1 + INPUTS + MOTIONS]."""


def empty_known(shape: tuple[int, int]) -> Known:
    side = 1 + INPUTS + MOTIONS
    known = Known(
        np.zeros(1, TOTALS),
        np.zeros(shape, np.uint16),
        np.zeros(shape, np.uint8),
        np.zeros(SHADES, SHADE),
        np.zeros(MOST_CLASSES, CLASS),
        np.zeros((MOST_CLASSES, side, side), np.float32),
        np.zeros(2, EDGE),
        np.zeros([3 + each // VISIT_PIXELS for each in shape], bool),
    )
    known.totals["classes"] = 1 + WRITTEN_CLASSES
    return known


def empty_recall(rows: int, shape: tuple[int, int]) -> Recall:
    return Recall(
        np.zeros(rows, ROW),
        np.zeros((rows, *shape), np.uint16),
        np.zeros((rows, *shape), np.uint16),
        np.zeros((rows, *shape), np.uint16),
        np.zeros((rows, MOST_BLOBS), TRACK),
        np.zeros((rows, 2, INPUTS), np.float32),
    )


def empty_scratch(shape: tuple[int, int]) -> Scratch:
    pixels = shape[0] * shape[1]
    return Scratch(
        np.zeros(shape, np.uint16),
        np.zeros(pixels, SPAN),
        np.zeros(pixels, SPAN),
        np.zeros(2 * MOST_BLOBS, BLOB),
        np.zeros(SHADES, np.int32),
        np.zeros(MOST_CLASSES, np.int32),
        np.zeros(1 + INPUTS + MOTIONS, np.float32),
    )
