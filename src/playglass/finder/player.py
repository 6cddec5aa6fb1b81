"""Find the player: the object whose motion the controls explain best."""

import math

import numpy as np

from playglass.compiled import Array, Record, inline, kernel
from playglass.finder.state import INPUTS, MOTIONS, Known

_MOST_FRAMES = 3000  # of a class. Later play follows the ball, which would then seem to obey
_LEAST_SAMPLES, _RATING_STEPS = 30, 16
_LEAST_AGENCY, _SHORT_LIFE = 0.02, 20
_KEY_WEIGHT = 0.25  # of a key that is not known to move the player that way
_LOYALTY, _LEAST_CLAIM, _CLAIM_RATE = 0.45, 0.22, 0.3
"""The last player's head start, the least that makes a player, and how fast a claim follows."""
_MISSED_COST = 0.3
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
        if track.is_player and totals.steps > _HOME_STEPS / 4:
            _note_home(totals, track)
        if track.stirred and not track.missed:
            kind.played += _PLAYED_RATE * (track.is_player - kind.played)
        if track.missed or kind.frames >= _MOST_FRAMES:
            continue
        kind.births += not track.age
        if not track.stirred:  # such as a spare life, which looks like the player
            continue
        kind.frames += kind.last != totals.steps
        kind.last = totals.steps
        sample[1 + INPUTS], sample[2 + INPUTS] = np.sign(track.dx), np.sign(track.dy)
        sample[3 + INPUTS] = track.changed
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


@kernel
def choose_player(known: Known, tracks: Array, row: Record, written: int, unit: float) -> int:
    """Mark one track as the player, and return its index; -1 if the player is not in view."""
    totals, best, most, goes_on = known.totals[0], -1, _LEAST_CLAIM, False
    for track in tracks:
        goes_on |= track.is_player and not track.missed
    for index in range(len(tracks)):
        track = tracks[index]
        like = 1.0 * (track.kind == written) if written else _likeness(known, track)
        track.claim = track.claim + _CLAIM_RATE * (like - track.claim) if track.age > 1 else like
        claim = track.claim - (_LOYALTY + _MISSED_COST) * (track.missed > 0)
        claim -= 0.0 if written else _strayed(totals, track, unit)
        if track.is_player:
            claim += _LOYALTY
        elif not (goes_on or written):  # it is most likely where it was just now
            claim -= (abs(track.x - row.x) + abs(track.y - row.y)) / unit / (70 + 20 * row.unseen)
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
    like = max(obeys, 0.8 * kind.played * has_player(known))
    return like * (1.0 if track.stirred or track.age < 4 else 0.4)


@inline
def _strayed(totals: Record, track: Record, unit: float) -> float:
    """Return a cost for being far from where the player keeps to."""
    if totals.sightings < _HOME_STEPS / 4:
        return 0.0
    across = abs(track.x - totals.x) / (totals.spread_x + 4 * unit)
    down = abs(track.y - totals.y) / (totals.spread_y + 4 * unit)
    return min(0.5, 0.2 * max(0.0, max(across, down) - 2.5))


@inline
def _note_home(totals: Record, track: Record) -> None:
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
    for axis in range(2):  # scenery scrolls against the controls
        fit = _correlation(sums, 1 + axis, 1 + INPUTS + axis)
        if fit < -0.1 and fit * fit > chance:
            return 0.0
    for motion in range(MOTIONS):
        best = 0.0
        for i in range(INPUTS):
            fit = _correlation(sums, 1 + i, 1 + INPUTS + motion)
            weight = 1.0 if i == motion and fit > 0 else _KEY_WEIGHT
            best = max(best, weight * (fit * fit - chance))
        explained += best
    lasting = count / (count + _SHORT_LIFE * kind.births)
    return explained * lasting * math.sqrt(kind.frames / _MOST_FRAMES) * kind.frames / count


@inline
def _correlation(sums: Array, a: int, b: int) -> float:
    count = sums[0, 0]
    mean_a, mean_b = sums[0, a] / count, sums[0, b] / count
    spreads = (sums[a, a] / count - mean_a**2 + 0.01) * (sums[b, b] / count - mean_b**2 + 0.02)
    return (sums[a, b] / count - mean_a * mean_b) / math.sqrt(spreads)
