"""A table with a vector for each code. An observation is the sum of its codes' vectors, so a step
and an update touch only the rows in use."""

import math
from typing import NamedTuple

import numpy as np

from playglass.compiled import Array, vectorised

_MEMORY, _EPSILON = 0.01, 1e-5  # RMSProp's


@vectorised
def add_up(table: Array, codes: Array, counts: Array, sums: Array) -> None:
    for n in range(len(sums)):
        total, own, whole = sums[n], codes[n], counts[n] & ~3
        for j in range(len(total)):
            total[j] = 0
        for i in range(0, whole, 4):  # four at a time, so that their reads from memory overlap
            a, b, c, d = table[own[i]], table[own[i + 1]], table[own[i + 2]], table[own[i + 3]]
            for j in range(len(total)):
                total[j] += a[j] + b[j] + c[j] + d[j]
        for i in range(whole, counts[n]):
            a = table[own[i]]
            for j in range(len(total)):
                total[j] += a[j]


class Sparse(NamedTuple):
    """A table's gradient: each of a sample's codes has that sample's `grad`."""

    codes: Array
    counts: Array
    grad: Array


class SparseRmsProp:
    """RMSProp with one scale for each row, which changes only when the row is used."""

    def __init__(self, table: Array, batch: int, most_codes: int) -> None:
        self._table = table
        self.scales = np.zeros((len(table), 2), np.float32)
        """A running mean of the squared gradient, and the weight that this mean has gathered."""
        self._firsts = np.full(len(table), -1, np.int32)
        self._links = np.zeros((batch * most_codes, 2), np.int32)
        self._total = np.zeros(table.shape[1], np.float32)

    def descend(self, gradient: Sparse, rate: float, decay: float = 0.0) -> None:
        codes, counts, grad = gradient
        _link(codes, counts, self._firsts, self._links)
        _step(self._table, self.scales, self._firsts, self._links, grad, self._total, rate, decay)


@vectorised
def _link(codes: Array, counts: Array, firsts: Array, links: Array) -> None:
    """Chain, for each row of the table, the samples that use it."""
    used = 0
    for n in range(len(counts)):
        for code in codes[n, : counts[n]]:
            links[used, 0], links[used, 1] = n, firsts[code]
            firsts[code] = used
            used += 1


@vectorised
def _step(
    table: Array,
    scales: Array,
    firsts: Array,
    links: Array,
    grad: Array,
    total: Array,
    rate: float,
    decay: float,
) -> None:
    for code in range(len(table)):
        link, firsts[code] = firsts[code], -1
        if link < 0:
            continue
        own, link = grad[links[link, 0]], links[link, 1]
        if link >= 0:
            for j in range(len(total)):
                total[j] = own[j]
            while link >= 0:
                own, link = grad[links[link, 0]], links[link, 1]
                for j in range(len(total)):
                    total[j] += own[j]
            own = total
        square = np.float32(0)
        for j in range(len(own)):
            square += own[j] * own[j]
        scales[code, 0] += _MEMORY * (square / len(own) - scales[code, 0])
        scales[code, 1] += _MEMORY * (1 - scales[code, 1])
        size = np.float32(rate / (math.sqrt(scales[code, 0] / scales[code, 1]) + _EPSILON))
        row, keep = table[code], np.float32(1 - rate * decay)
        for j in range(len(own)):
            row[j] = keep * row[j] - size * own[j]
