"""The features of many observations at once, from the same `encode` that agents call."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Discrete, ParameterError, compiled
from gluerl.agents.features.inputs import dimensions
from gluerl.arrays import observation_rows
from gluerl.compilation.calls import call
from gluerl.parameters import flag
from gluerl.spaces import Floats, Space

if TYPE_CHECKING:
    from gluerl.agents.features.base import Features

MOST_ENTRIES = 2**29  # 4 GB of floats.
WORTH_COMPILING = 50_000  # Entries. Fewer take less time in Python than loading the compiler does.
BATCH = 2**20  # Entries between two chances to hear Ctrl-C.


@compiled(boundscheck=False)
class Rows:
    """Encodes observations one by one, into the rows of a matrix."""

    def __init__(self, features: "Features") -> None:
        self.features, self.x = features, features.vector()

    def dense(self, observations: Any, matrix: Floats) -> None:
        x = self.x
        for row in range(len(observations)):
            self.features.encode(observations[row], x)
            for k in range(x.count):
                matrix[row, x.index(k)] += x.value(k)

    def sparse(self, observations: Any, counts: Any, indices: Any, values: Floats) -> None:
        x, entry = self.x, 0
        for row in range(len(observations)):
            self.features.encode(observations[row], x)
            counts[row] = x.count
            for k in range(x.count):
                indices[entry], values[entry] = x.index(k), x.value(k)
                entry += 1


def feature_matrix(features: "Features", space: Space, given: ArrayLike, sparse: bool, compile: bool | None) -> Any:
    observations, rows = _admitted(space, given), Rows(features)
    count, size, capacity = len(observations), rows.x.size, rows.x.capacity
    if count * (capacity if flag("sparse", sparse) else size) > MOST_ENTRIES:
        raise ParameterError(
            f"The matrix of {count:,} observations is too large for memory: the limit is {MOST_ENTRIES:,} entries. "
            f"Pass fewer at a time{'' if sparse else ', or sparse=True'}."
        )
    compile = count * capacity >= WORTH_COMPILING if compile is None else flag("compile", compile)
    length = max(1, BATCH // capacity)
    batches = [slice(start, start + length) for start in range(0, count, length)]
    if not sparse:
        matrix = np.zeros((count, size))
        for batch in batches:
            call(rows, "dense", observations[batch], matrix[batch], compile=compile)
        return matrix

    from scipy.sparse import csr_array

    indices, values = np.empty(count * capacity, np.int32), np.empty(count * capacity)
    counts, used = np.zeros(count, np.int32), 0
    for batch in batches:
        call(rows, "sparse", observations[batch], counts[batch], indices[used:], values[used:], compile=compile)
        used += int(counts[batch].sum())
    starts = np.insert(np.cumsum(counts, dtype=np.int32), 0, 0)
    result = csr_array((values[:used], indices[:used], starts), shape=(count, size))
    result.sum_duplicates()
    return result


def _admitted(space: Space, given: ArrayLike) -> Any:
    """A fresh array of the observations, in the form in which a run would deliver each."""
    states = isinstance(space, Discrete)
    rows = observation_rows("observations", given, dimensions(space))
    good = (rows == np.clip(rows.round(), 0, space.n - 1)) if isinstance(space, Discrete) else np.isfinite(rows)
    if not good.all():
        row, rule = int(np.argmin(good.all(axis=1))), f"a state of {space}" if states else "finite"
        raise ParameterError(f"Each observation must be {rule}; number {row} is {rows[row].squeeze().tolist()}.")
    return rows[:, 0].astype(np.int64) if states else rows
