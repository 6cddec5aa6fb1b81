"""One look at one frame, from pixels to the values of a `found` block."""

import math

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder import background, blobs, edges, heading, listing, player, tracks
from playglass.finder.state import INPUTS, Known, Recall, Scratch
from playglass.found import ACTIONS_AT, HEAD


@kernel
def look(
    settings: Record,
    known: Known,
    recall: Recall,
    scratch: Scratch,
    n: int,
    pixels: Array,
    begins: bool,
    written: tuple[Array, Array],
    values: Array,
) -> None:
    """See packed BGRA [H, W] for row n, whose `inputs` are those of the step before it.

    `written` holds that row's objects and counts from the Scene.
    """
    row, own, unit, learns = recall.rows[n], recall.tracks[n], settings.unit, settings.learns
    size = pixels.shape[1], pixels.shape[0]
    periods = edges.periods(known.edges, size)
    spans = background.find_patches(pixels, scratch.colours, scratch.spans)
    if learns and not known.totals[0].steps:
        _copy(known.usual, scratch.colours)
    if begins:
        _begin(known, recall, n, scratch.colours)
    spared = _player_box(own[: row.tracks])
    pieces = background.subtract(known, recall, n, scratch, spans, spared, learns)
    count, row.crowd = blobs.gather(scratch.pieces[:pieces], scratch.blobs)
    count = blobs.part(scratch.pieces[:pieces], scratch.blobs, count, own[: row.tracks])
    heading.measure_headings(scratch.pieces[:pieces], scratch.blobs[:count])
    count = _add_written(settings, scratch.blobs, count, written[0], written[1])
    row.tracks = tracks.follow(known, own, row.tracks, scratch.blobs[:count], periods, unit, learns)
    chosen = player.choose_player(
        known, own[: row.tracks], row, recall.inputs[n], settings.player, periods, unit
    )
    seen = chosen >= 0
    if row.pointer_x >= 0 and not (seen or settings.player or player.has_player(known)):
        row.x, row.y = row.pointer_x, row.pointer_y
    if learns:
        known.totals[0].steps += 1
        player.learn_agency(known, own[: row.tracks], recall.inputs[n], scratch.sample)
        edges.learn_edges(known.edges, own[: row.tracks], size, unit)
    listing.list_things(own[: row.tracks], row, periods, unit, scratch.tally, values)
    listing.list_terrain(scratch, pieces, recall.scenery[n], row, unit, values)
    listing.list_marks(scratch.colours, known.usual, row, unit, values)
    head = values[:ACTIONS_AT].view(HEAD)[0]
    head.width, head.height = round(pixels.shape[1] / unit), round(pixels.shape[0] / unit)
    head.settled = settings.settled
    if seen:
        head.pose = listing.pose_of(own[chosen], scratch.pieces[:pieces], scratch.tally)
        head.heading = known.totals[0].turns * (
            1 + int(math.degrees(own[chosen].heading) - 0.5) % 360
        )


@inline
def _copy(to: Array, given: Array) -> None:
    for y in range(to.shape[0]):
        for x in range(to.shape[1]):
            to[y, x] = given[y, x]


@inline
def _begin(known: Known, recall: Recall, n: int, colours: Array) -> None:
    """Forget the last episode, so that this one goes the same way in whichever row it is played."""
    row, ages = recall.rows[n], recall.ages[n]
    row.tracks, row.crowd, row.unseen = 0, 0, 1000
    row.x, row.y, row.pointer_x = colours.shape[1] / 2, colours.shape[0] / 2, -1.0
    _copy(recall.last[n], colours)
    _copy(recall.scenery[n], known.usual)
    for y in range(ages.shape[0]):
        for x in range(ages.shape[1]):
            ages[y, x] = 0
    for i in range(INPUTS):
        recall.inputs[n, 0, i] = 0.0


@inline
def _player_box(own: Array) -> tuple[float, float, float, float]:
    for track in own:
        if track.is_player:
            across, down = track.width / 2 + 1.0, track.height / 2 + 1.0
            return track.x - across, track.y - down, track.x + across, track.y + down
    return 0.0, 0.0, 0.0, 0.0


@inline
def _add_written(settings: Record, found: Array, count: int, objects: Array, counts: Array) -> int:
    for kind in range(len(counts)):
        for each in objects[kind, : counts[kind]]:
            x, y = (
                (each.x - settings.left) * settings.across,
                (each.y - settings.top) * settings.down,
            )
            across = max(0.5, each.width * settings.across / 2.0)
            down = max(0.5, each.height * settings.down / 2.0)
            box = x - across, y - down, x + across, y + down
            count = blobs.add_written(found, count, 1 + kind, box, each.heading)
    return count
