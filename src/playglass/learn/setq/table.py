"""A table with a vector for each code, of which a step and an update touch only the rows in use.

An object's vector is the sum of its codes' rows. The objects are then pooled by the greatest value
in each column, so that one that matters is not drowned by many that do not.
"""

import math
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, vectorised

_MEMORY, _EPSILON = 0.01, 1e-5  # RMSProp's


class Codes(NamedTuple):
    rows: Array
    """int32 [B, most]: each sample's codes."""
    owners: Array
    """The same shape: the object that each belongs to, in rising order. Those of 0 are not pooled,
    but added to the result."""
    counts: Array
    winners: Array
    """int32 [B, width]: the object that gave each column its greatest value; 0 if none passed 0."""


def empty_codes(samples: int, most: int, width: int) -> Codes:
    rows, owners = np.empty((2, samples, most), np.int32)
    return Codes(rows, owners, np.empty(samples, np.int32), np.empty((samples, width), np.int32))


def pool(table: Array, codes: Codes) -> Array:
    """Return each sample's vector [B, width], and fill `winners`."""
    pooled = np.zeros(codes.winners.shape, np.float32)
    _pool(table, *codes, pooled, *np.empty((2, table.shape[1]), np.float32))
    return pooled


@vectorised
def _pool(
    table: Array,
    rows: Array,
    owners: Array,
    counts: Array,
    winners: Array,
    pooled: Array,
    own: Array,
    best: Array,
) -> None:
    for n in range(len(pooled)):
        total, won, i = pooled[n], winners[n], 0
        for j in range(len(own)):
            best[j], won[j] = 0, 0
        while i < counts[n]:
            owner, first = owners[n, i], table[rows[n, i]]
            for j in range(len(own)):
                own[j] = first[j]
            i += 1
            while i < counts[n] and owners[n, i] == owner:
                row = table[rows[n, i]]
                for j in range(len(own)):
                    own[j] += row[j]
                i += 1
            if not owner:
                for j in range(len(own)):
                    total[j] = own[j]
                continue
            for j in range(len(own)):
                leads = own[j] > best[j]
                best[j], won[j] = own[j] if leads else best[j], owner if leads else won[j]
        for j in range(len(own)):
            total[j] += best[j]


class Sparse(NamedTuple):
    """A table's gradient, as that of each sample's pooled vector."""

    codes: Codes
    grad: Array


class SparseRmsProp:
    """RMSProp with one scale for each row, which changes only when the row is used."""

    def __init__(self, table: Array, batch: int, most_codes: int) -> None:
        self._table = table
        self.scales = np.zeros((len(table), 2), np.float32)
        """A running mean of the squared gradient, and the weight that this mean has gathered."""
        self._firsts = np.full(len(table), -1, np.int32)
        self._links = np.zeros((batch * most_codes, 3), np.int32)
        self._total = np.zeros(table.shape[1], np.float32)

    def descend(self, gradient: Sparse, rate: float, decay: float = 0.0) -> None:
        (rows, owners, counts, winners), grad = gradient
        _link(rows, owners, counts, self._firsts, self._links)
        own = self._table, self.scales, self._firsts, self._links, self._total
        _step(*own, winners, grad, rate, decay)


@vectorised
def _link(rows: Array, owners: Array, counts: Array, firsts: Array, links: Array) -> None:
    """Chain, for each row of the table, the samples and objects that use it."""
    used = 0
    for n in range(len(counts)):
        for i in range(counts[n]):
            links[used, 0], links[used, 1], links[used, 2] = n, owners[n, i], firsts[rows[n, i]]
            firsts[rows[n, i]] = used
            used += 1


@vectorised
def _step(
    table: Array,
    scales: Array,
    firsts: Array,
    links: Array,
    own: Array,
    winners: Array,
    grad: Array,
    rate: float,
    decay: float,
) -> None:
    for code in range(len(table)):
        link, firsts[code] = firsts[code], -1
        if link < 0:
            continue
        for j in range(len(own)):
            own[j] = 0
        while link >= 0:
            given, won, owner = grad[links[link, 0]], winners[links[link, 0]], links[link, 1]
            for j in range(len(own)):
                own[j] += given[j] * np.float32((won[j] == owner) | (owner == 0))
            link = links[link, 2]
        square = np.float32(0)
        for j in range(len(own)):
            square += own[j] * own[j]
        scales[code, 0] += _MEMORY * (square / len(own) - scales[code, 0])
        scales[code, 1] += _MEMORY * (1 - scales[code, 1])
        size = np.float32(rate / (math.sqrt(scales[code, 0] / scales[code, 1]) + _EPSILON))
        row, keep = table[code], np.float32(1 - rate * decay)
        for j in range(len(own)):
            row[j] = keep * row[j] - size * own[j]
