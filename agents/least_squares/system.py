"""The equations A w = b that least-squares methods sum from samples. A is dense while it is small, else sparse."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl import DivergedError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS
from gluerl.agents.features.vector import FeatureVector
from gluerl.agents.least_squares.solvers import LARGEST_FACTORISED, factorise, iterate, unit_scale
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LARGEST_DENSE = 2048  # Unknowns: 32 MB.
MOST_ENTRIES = 2**27  # 4 GB as a hash table.
EMPTY = -1
LEAST_RIDGE = 1e-9  # Of each diagonal entry: above the rounding of long sums, and below anything that they mean.


@compiled(boundscheck=False)
class LinearSystem:
    """A and b. Its memory depends on which entries of A are non-zero, and not on the number of samples.

    A sparse A is a hash table with linear probing: `keys` holds row · size + column, and `entries` the values.
    """

    def __init__(self, size: int) -> None:
        if size > MOST_WEIGHTS:
            raise TaskError(f"{size:,} weights are too many for memory: the limit is {MOST_WEIGHTS:,}.")
        self.size, self.dense = size, size <= LARGEST_DENSE
        self.b = np.zeros(size)
        self.entries = np.zeros(size * size if self.dense else 2**16)
        self.keys = np.full(0 if self.dense else len(self.entries), EMPTY, np.int64)
        self.filled = 0

    def add_row(self, row: int, weight: float, y: FeatureVector, offset: int = 0) -> None:
        """A[row, offset + j] += weight · yⱼ."""
        if not (0 <= row < self.size and 0 <= offset <= self.size - y.size):
            raise IndexError("The row or the features lie outside the system.")
        first = row * self.size + offset
        if self.dense:
            entries = self.entries
            for k in range(y.count):
                entries[first + y.index(k)] += weight * y.value(k)
        else:
            while 2 * (self.filled + y.count) > len(self.keys):
                self.grow()
            for k in range(y.count):
                self.entries[self.slot(first + y.index(k))] += weight * y.value(k)

    def add_outer(self, weight: float, x: FeatureVector, x_offset: int, y: FeatureVector, y_offset: int) -> None:
        """A += weight · x yᵀ, where the offsets shift each vector to its action's copy of the features."""
        for k in range(x.count):
            self.add_row(x_offset + x.index(k), weight * x.value(k), y, y_offset)

    def add_to_b(self, weight: float, x: FeatureVector, offset: int = 0) -> None:
        """b += weight · x."""
        if not 0 <= offset <= self.size - x.size:
            raise IndexError("The features lie outside the system.")
        for k in range(x.count):
            self.b[offset + x.index(k)] += weight * x.value(k)

    def slot(self, key: int) -> int:
        """Where an entry is kept. It is made if it is new."""
        keys, mask = self.keys, len(self.keys) - 1
        mixed = (key & 0x7FFFFFFF) * 0x4F1BBCDD + (key >> 31) * 0x2545F491  # Below 2⁶³, so it never wraps.
        slot = (mixed ^ (mixed >> 31)) & mask
        while keys[slot] != key:
            if keys[slot] == EMPTY:
                keys[slot] = key
                self.filled += 1
            else:
                slot = (slot + 1) & mask
        return slot

    def grow(self) -> None:
        keys, entries = self.keys, self.entries
        if len(keys) > MOST_ENTRIES:
            raise TaskError("The least-squares matrix has passed {:,} entries. Use fewer features.", MOST_ENTRIES)
        self.keys, self.entries, self.filled = np.full(2 * len(keys), EMPTY, np.int64), np.zeros(2 * len(keys)), 0
        for old in range(len(keys)):
            if keys[old] != EMPTY:
                self.entries[self.slot(int(keys[old]))] = entries[old]

    def clear(self) -> None:
        """A ← 0;   b ← 0."""
        self.entries[:], self.b[:] = 0.0, 0.0

    def matrix(self) -> "csr_array[np.float64]":
        """A copy of A."""
        from scipy.sparse import csr_array

        places = np.flatnonzero(self.entries)
        keys = places if self.dense else self.keys[places]
        return csr_array((self.entries[places], np.divmod(keys, self.size)), shape=(self.size, self.size))

    def solve(self, ridge: float | None = None) -> tuple[Floats, bool]:
        """w, and whether it solves the equations. The weights of features that no sample has are 0.

        Args:
            ridge: ε in (A + εI) w = b. With 0, a singular A is an error. With None, the features may be dependent,
                as tiles are; where A w = b has no solution, the w returned is the huge one of a tiny ridge.
        """
        from scipy.sparse import diags_array

        a, w = self.matrix(), np.zeros(self.size)
        if not (np.isfinite(a.data).all() and np.isfinite(self.b).all()):
            raise DivergedError("The least-squares sums have overflowed. Scale the features or the rewards down.")
        seen = np.flatnonzero(np.diff(a.indptr) | (self.b != 0))
        if not len(seen):
            return w, True
        scale = unit_scale(np.abs(a.diagonal()[seen]) + (ridge or 0.0))
        a, b = (diags_array(scale) @ a[seen][:, seen] @ diags_array(scale)).tocsr(), scale * self.b[seen]
        shift = np.full(len(seen), LEAST_RIDGE) if ridge is None else ridge * scale**2
        shifted = a + diags_array(shift)
        x = _iterate(shifted, b) if len(seen) > LARGEST_FACTORISED and ridge != 0 else None
        if x is None:
            inverse = factorise(shifted, strict=ridge == 0)
            x = inverse(b)
            if ridge is None:
                x += inverse(b - a @ x)  # Takes out the bias of the least ridge.
        w[seen] = scale * x
        return w, ridge is not None or bool(np.linalg.norm(b - a @ x) <= 1e-3 * np.linalg.norm(b))


def _iterate(a: Any, b: Floats) -> Floats | None:
    """A⁻¹b, unless iteration stalls. The factors of overlapping features fill up, and take far longer."""
    x, _ = iterate(a, b, 1e-8)
    return x if np.linalg.norm(b - a @ x) <= 1e-6 * np.linalg.norm(b) else None


def require_solved(solved: bool) -> None:
    if not solved:
        raise TaskError(
            "The least-squares equations are singular, and no weights solve them. That happens when gamma is 1 and "
            "the policy's episodes do not end in the samples. Lower gamma, collect more samples, or give a ridge."
        )
