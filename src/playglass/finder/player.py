"""Find the player: the object whose motion the controls explain best."""

import math

import numpy as np

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder.edges import Periods, shortest
from playglass.finder.state import INPUTS, MOTIONS, VISIT_PIXELS, Known

_MOST_FRAMES = 3000  # of a class. Later play follows the ball, which would then seem to obey
_LEAST_SAMPLES, _RATING_STEPS = 30, 16
_LEAST_AGENCY, _SHORT_LIFE = 0.02, 20
_KEY_WEIGHT = 0.25  # of a key that is not known to move the player that way
_LOYALTY, _LEAST_CLAIM, _CLAIM_RATE = 0.45, 0.22, 0.3
"""The last player's head start, the least that makes a player, and how fast a claim follows."""
_MISSED_COST = 0.3
_IDLE_STEPS, _DULLEST = 10, 0.25
"""A thing that ignores so many orders keeps only this share of its claim."""
_LEAST_MOVES, _LEAST_SIGHTINGS = 3, 300
_TURNING_FIT, _TURNING_FRAMES = 0.5, 200
_PRESENCE = 0.012  # what it counts to be one of a kind, on the move and always there
_PLAYED_RATE, _HOME_STEPS = 0.004, 2000


@kernel
def learn_agency(known: Known, tracks: Array, inputs: Array, sample: Array) -> None:
    """Note what each track did under the inputs ([2, INPUTS]) of the last two steps."""
    totals = known.totals[0]
    sample[0] = 1.0
    for i in range(INPUTS):
        sample[1 + i] = (inputs[0, i] + inputs[1, i]) / 2
    for track in tracks:
        kind = known.classes[track.kind]
        if track.changed and not track.missed:
            if track.is_player and totals.steps > _HOME_STEPS / 4:
                _note_home(known, track)
            kind.played += _PLAYED_RATE * (track.is_player - kind.played)
        if track.missed or kind.frames >= _MOST_FRAMES:
            continue
        kind.births += not track.age
        if not track.stirred or track.idle > 3 * _IDLE_STEPS:
            continue  # such as a spare life, which looks like the player
        kind.frames += kind.last != totals.steps
        kind.last = totals.steps
        sample[1 + INPUTS], sample[2 + INPUTS] = np.sign(track.dx), np.sign(track.dy)
        sample[3 + INPUTS], sample[4 + INPUTS] = track.changed, np.sign(track.turn)
        sums = known.moments[track.kind]
        for i in range(len(sample)):
            for j in range(len(sample)):
                sums[i, j] += sample[i] * sample[j]
    if totals.steps % _RATING_STEPS == 0:
        totals.agency = 0.0
        for index in range(totals.classes):
            kind = known.classes[index]
            kind.agency = _agency(kind, known.moments[index])
            totals.agency = max(totals.agency, kind.agency)
            totals.turns |= kind.frames >= _TURNING_FRAMES and _turns(known.moments[index])


@kernel
def choose_player(
    known: Known,
    tracks: Array,
    row: Record,
    inputs: Array,
    written: int,
    periods: Periods,
    unit: float,
) -> int:
    """Mark one track as the player, and return its index; -1 if the player is not in view."""
    best, most, goes_on = -1, _LEAST_CLAIM, False
    for track in tracks:
        goes_on |= track.is_player and not track.missed
    for index in range(len(tracks)):
        track = tracks[index]
        track.idle = 0 if track.changed else track.idle + (inputs[0, 0] != 0 or inputs[0, 1] != 0)
        lively = 1.0 if written else max(_DULLEST, 1 - track.idle / _IDLE_STEPS)
        like = 1.0 * (track.kind == written) if written else lively * _likeness(known, track)
        track.claim = track.claim + _CLAIM_RATE * (like - track.claim) if track.age > 1 else like
        claim = track.claim - (_LOYALTY + _MISSED_COST) * (track.missed > 0)
        claim -= 0.0 if written else _strayed(known, track, unit)
        if track.is_player:
            claim += _LOYALTY * (1 + lively) / 2
        elif not (goes_on or written):  # it is most likely where it was just now
            dx, dy = shortest(track.x - row.x, track.y - row.y, periods)
            claim -= (abs(dx) + abs(dy)) / unit / (70 + 20 * row.unseen)
        if claim > most:
            best, most = index, claim
    for index in range(len(tracks)):
        tracks[index].is_player = index == best
    row.unseen = row.unseen + 1 if best < 0 else 0
    if best >= 0:
        row.x, row.y = tracks[best].x, tracks[best].y
    return best


@inline
def has_player(known: Known) -> bool:
    return known.totals[0].agency > _LEAST_CLAIM * _LEAST_AGENCY


@inline
def _likeness(known: Known, track: Record) -> float:
    """A class is like the player if it obeys, or if the player's track has often turned into it."""
    kind = known.classes[track.kind]
    obeys = kind.agency / max(_LEAST_AGENCY, known.totals[0].agency)
    return max(min(1.0, 1.25 * obeys) ** 1.5, 0.8 * kind.played * has_player(known))


@inline
def _strayed(known: Known, track: Record, unit: float) -> float:
    """Return a cost for being far from where the player keeps to. A thing that stands where the
    player has never been is ruled out, as a spare life is."""
    totals = known.totals[0]
    if totals.sightings < _LEAST_SIGHTINGS:
        return 0.0
    y, x = _square(known.visits, track)
    if track.moves < _LEAST_MOVES and not known.visits[y, x]:
        return np.inf
    across = abs(track.x - totals.x) / (totals.spread_x + 4 * unit)
    down = abs(track.y - totals.y) / (totals.spread_y + 4 * unit)
    return min(0.5, 0.2 * max(0.0, max(across, down) - 2.5))


@inline
def _square(visits: Array, track: Record) -> tuple[int, int]:
    y, x = 1 + int(track.y / VISIT_PIXELS), 1 + int(track.x / VISIT_PIXELS)
    return min(max(1, y), visits.shape[0] - 2), min(max(1, x), visits.shape[1] - 2)


@inline
def _note_home(known: Known, track: Record) -> None:
    totals, (y, x) = known.totals[0], _square(known.visits, track)
    for cell in range(9 if track.moves >= _LEAST_MOVES else 0):
        known.visits[y - 1 + cell // 3, x - 1 + cell % 3] = True
    totals.sightings = min(totals.sightings + 1, _HOME_STEPS)
    totals.x += (track.x - totals.x) / totals.sightings
    totals.y += (track.y - totals.y) / totals.sightings
    totals.spread_x += (abs(track.x - totals.x) - totals.spread_x) / totals.sightings
    totals.spread_y += (abs(track.y - totals.y) - totals.spread_y) / totals.sightings


@inline
def _agency(kind: Record, sums: Array) -> float:
    """Return the share of a class's motion that the controls explain, less if it is seldom seen,
    if there are many of it, or if each is soon gone, as a guided shot is."""
    count = sums[0, 0]
    if count < _LEAST_SAMPLES:
        return 0.0
    chance, explained = 12 / count, 0.0  # keys are held for some steps, so chance explains more
    for axis in range(0 if _turns(sums) else 2):  # scenery scrolls against the controls
        fit = _correlation(sums, 1 + axis, 1 + INPUTS + axis)
        if fit < -0.1 and fit * fit > chance:
            return 0.0
    for motion in range(MOTIONS):
        best = 0.0
        for i in range(INPUTS):
            fit = _correlation(sums, 1 + i, 1 + INPUTS + motion)
            weight = 1.0 if i == motion % 3 and fit > 0 else _KEY_WEIGHT
            best = max(best, weight * (fit * fit - chance))
        explained += best
    moving = (sums[1 + INPUTS, 1 + INPUTS] + sums[2 + INPUTS, 2 + INPUTS]) / count
    explained += _PRESENCE * min(1.0, 3 * moving) * (not kind.common)
    lasting = count / (count + _SHORT_LIFE * kind.births)
    # The player with something in its hand may obey as well, but must not outrank its usual self.
    present = kind.frames / max(_MOST_FRAMES, kind.last)
    return explained * lasting * math.sqrt(present) * kind.frames / count


@inline
def _turns(sums: Array) -> bool:
    """Whether a class turns clockwise while the controls point right, and moves that way less."""
    turning = _correlation(sums, 1, 4 + INPUTS)
    return bool(turning > max(_TURNING_FIT, _correlation(sums, 1, 1 + INPUTS)))


@inline
def _correlation(sums: Array, a: int, b: int) -> float:
    count = sums[0, 0]
    mean_a, mean_b = sums[0, a] / count, sums[0, b] / count
    spreads = (sums[a, a] / count - mean_a**2 + 0.01) * (sums[b, b] / count - mean_b**2 + 0.02)
    return (sums[a, b] / count - mean_a * mean_b) / math.sqrt(spreads)
