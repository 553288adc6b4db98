"""The least-squares form of the recognizer update, after LSTD(λ) (Boyan 2002)."""

from typing import Any

import numpy as np

from gluerl import compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.least_squares.system import EMPTY, LinearSystem
from gluerl.agents.recognizers.census import unsigned
from gluerl.agents.recognizers.listed_traces import ListedTraces

MOST_DENSE = 2**25  # Entries: 256 MB, of which only the touched pages are used.
CHUNK = 2**21
REWARD, DURATION, ENDING = 0, 1, 2


@compiled(boundscheck=False, constants=("dense", "lanes"))
class Matrices(LinearSystem):
    """Square matrices in the table of a `LinearSystem`. Dense ones lie side by side, and so share cache lines."""

    def __init__(self, size: int, count: int) -> None:
        self.size, self.dense, self.filled = size, count * size * size <= MOST_DENSE, 0
        # Strides that are large powers of two would crowd one step's cells into a few of the cache's sets.
        self.lanes = count + 8 * (count > 16)
        self.row = (size + 5) * self.lanes
        self.cells = np.zeros(size * self.row * self.dense)  # Apart from the table, since that grows and moves.
        self.entries = np.zeros(0 if self.dense else 2**16)
        self.keys = np.full(len(self.entries), EMPTY, np.int64)

    def add(self, matrix: int, row: int, weight: float, y: FeatureVector) -> None:
        """M[row] += weight · y."""
        if self.dense:
            cells, first = self.cells, unsigned(row * self.row + matrix)
            for k in range(y.count):
                cells[first + y.index(k) * self.lanes] += weight * y.value(k)
            return
        first = (matrix * self.size + row) * self.size
        while 4 * (self.filled + y.count) > 3 * len(self.keys):
            self.grow()
        for k in range(y.count):
            self.entries[self.slot(first + y.index(k))] += weight * y.value(k)

    def block(self, matrix: int) -> Any:
        """A sparse copy of one. It is gathered in pieces, since whole index arrays would outweigh the table."""
        from scipy.sparse import csr_array

        shape, first, end = (self.size, self.size), matrix * self.size**2, (matrix + 1) * self.size**2
        if self.dense:
            return csr_array(self.cells.reshape(self.size, -1, self.lanes)[:, : self.size, matrix])
        total: Any = csr_array(shape)
        for start in range(0, len(self.keys), step := max(CHUNK, len(self.keys) // 16)):
            keys = self.keys[start : start + step]
            places = np.flatnonzero((first <= keys) & (keys < end))
            rows, columns = np.array(np.divmod(keys[places] - first, self.size), np.int32)
            total += csr_array((self.entries[start + places], (rows, columns)), shape=shape)
        return total


@compiled(boundscheck=False, constants=("full",))
class LeastSquares:
    """For each option, A += ρe(φ − γ′φ′)ᵀ. Every part of its model is (A + εI)⁻¹ times a sum of ρe times a signal:

    the reward, r;   the duration, 1;   the chance of ending, 1 − γ′;   the features at termination, γβ(s′)φ′ᵀ.
    """

    def __init__(self, x: FeatureVector, options: int, full: bool) -> None:
        size, self.traces = x.size, ListedTraces(x.size, options, x.capacity)
        self.a, self.stops, self.full = Matrices(size, options), Matrices(size, options * full), full
        self.b = np.zeros((options, size, 3))
        self.end_batches()

    def end_batches(self) -> None:
        self.batch = -1  # From 0 on, the data are being read again, to sum each batch's ρδe at the solution `theta`.
        self.theta, self.residuals = np.zeros((0, 0)), np.zeros((0, 0, 0))

    def accumulate(
        self, o: int, rho: float, reward: float, x: FeatureVector, gamma: float, stop: float, x_next: FeatureVector
    ) -> None:
        traces = self.traces
        if self.batch >= 0:
            delta = rho * (reward + gamma * x_next.dot(self.theta[o]) - x.dot(self.theta[o]))
            for n in range(traces.lengths[o]):
                i, trace = traces.entry(o, n)
                self.residuals[o, i, self.batch] += delta * trace
        elif traces.lengths[o] == x.count:  # As most are. With tiles the count is a constant, and this loop unrolls.
            for n in range(x.count):
                self.add_row(o, n, rho, reward, x, gamma, stop, x_next)
        else:
            for n in range(traces.lengths[o]):
                self.add_row(o, n, rho, reward, x, gamma, stop, x_next)

    def add_row(
        self, o: int, n: int, rho: float, r: float, x: FeatureVector, gamma: float, stop: float, x_next: FeatureVector
    ) -> None:
        i, trace = self.traces.entry(o, n)
        weight = rho * trace
        self.b[o, i, REWARD] += weight * r
        self.b[o, i, DURATION] += weight
        self.b[o, i, ENDING] += weight * (1.0 - gamma)
        self.a.add(o, i, weight, x)
        if gamma > 0.0:
            self.a.add(o, i, -weight * gamma, x_next)
        if self.full and stop > 0.0:
            self.stops.add(o, i, weight * stop, x_next)
