"""Locally weighted regression (Cleveland 1979; Atkeson, Moore & Schaal 1997)."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError
from gluerl.agents.regression.base import Regressor, blocks
from gluerl.agents.regression.widths import width_parameter, widths_for
from gluerl.finite_model import Ints
from gluerl.parameters import choice, whole
from gluerl.spaces import Floats

UNINDEXED = 256
"""How many new samples are searched one by one, before the tree is rebuilt."""
FLAT = 1e-12
"""A direction with less than this share of the neighbours' variance has no slope."""

_trees: WeakKeyDictionary[object, tuple[Floats, Any]] = WeakKeyDictionary()  # Kept apart, so that agents can be saved.


class LocallyWeighted(Regressor):
    """For each query, fits a line to the samples, weighted by their nearness, and returns its height there.

    The line is level in any direction in which the neighbours do not vary: for a single one, it is their mean.

    Args:
        width: ℓ, for all inputs or for each. Left out, it is Scott's rule: n^(−1/(d + 4)) standard deviations.
        kernel: "gaussian" weighs by exp(−‖x − x_q‖²/2ℓ²). "box" weighs by 1 within ℓ, and 0 beyond.
        degree: 1 fits a line. 0 fits a constant, which is the Nadaraya-Watson smoother.
        neighbours: Use only this many of the nearest samples, found by a k-d tree.
    """

    def __init__(
        self, width: ArrayLike | None = None, kernel: str = "gaussian", degree: int = 1, neighbours: int | None = None
    ) -> None:
        self.width, self.kernel = width_parameter(width), choice("kernel", kernel, ("gaussian", "box"))
        self.degree = whole("degree", degree, 0, 1)
        self.neighbours = None if neighbours is None else whole("neighbours", neighbours)

    def solve(self, known: int) -> None:
        count, size = self.inputs.shape
        if not known or self.width is None or count - len(self._indexed) > UNINDEXED:
            self.widths = widths_for(self.width, self.inputs, count ** (-1 / (size + 4)))
            self._indexed: Floats = self.inputs / self.widths
            self._indexed.flags.writeable = False

    def evaluate(self, queries: Floats, leave_out: bool = False) -> Floats:
        count = self._candidate_count(queries, leave_out)
        cost = (count + self.samples - len(self._indexed)) * (queries.shape[1] + self.targets.shape[1])
        predictions = np.empty((len(queries), self.targets.shape[1]))
        for rows in blocks(len(queries), cost):
            near = self._candidates(queries[rows], count)
            offsets = (self.inputs[near] - queries[rows, None]) / self.widths
            squares = np.einsum("qnd,qnd->qn", offsets, offsets)
            if leave_out:
                squares[near == np.arange(rows.start, rows.stop)[:, None]] = np.inf
            predictions[rows] = self._height(offsets, self.targets[near], self._weights(squares, queries[rows]))
        return predictions

    def held_out(self) -> Floats:
        return self.targets - self.evaluate(self.inputs, leave_out=True)

    def _weights(self, squares: Floats, queries: Floats) -> Floats:
        """Rows that sum to 1, from squared distances in widths."""
        if self.neighbours is not None and self.neighbours < squares.shape[1]:
            np.put_along_axis(squares, squares.argpartition(self.neighbours)[:, self.neighbours :], np.inf, axis=1)
        if self.kernel == "box":
            weights = (squares <= 1 + 1e-12).astype(np.float64)
        else:  # Relative to the nearest, or they would all round to 0 for a distant query.
            weights = np.exp(-0.5 * (squares - squares.min(axis=1, keepdims=True)))
        totals = weights.sum(axis=1, keepdims=True)
        if not totals.all():
            raise ParameterError(
                f"No sample lies within the width of {queries[totals.argmin()].tolist()}. "
                'Raise width, or use kernel="gaussian".'
            )
        return np.asarray(weights / totals)

    def _height(self, offsets: Floats, targets: Floats, weights: Floats) -> Floats:
        """The weighted least-squares line at offset 0. It passes through the weighted means."""
        mean = weights[:, None] @ targets
        if self.degree == 1:
            # Measured from the heaviest sample, an input that does not vary is exactly 0.
            anchor = offsets[np.arange(len(offsets)), weights.argmax(axis=1), None]
            centre = weights[:, None] @ (spread := offsets - anchor)
            weighted = (weights[..., None] * (spread := spread - centre)).mT
            covariance = weighted @ spread + FLAT**2 * np.eye(offsets.shape[2])
            slope = np.linalg.pinv(covariance, FLAT, hermitian=True) @ (weighted @ (targets - mean))
            mean = mean - (anchor + centre) @ slope
        return mean[:, 0]

    def _candidate_count(self, queries: Floats, leave_out: bool) -> int:
        """How many of the indexed samples can matter to a query."""
        if self.neighbours is not None:
            return min(self.neighbours + leave_out, len(self._indexed))
        if self.kernel == "box":
            return max(1, int(self._tree().query_ball_point(queries / self.widths, 1.001, return_length=True).max()))
        return len(self._indexed)

    def _candidates(self, queries: Floats, count: int) -> Ints:
        """For each query, the nearest `count` indexed samples and all the others. One row if that is all of them."""
        if count == len(self._indexed):
            return np.arange(self.samples)[None]
        nearest = self._tree().query(queries / self.widths, count)[1].reshape(len(queries), count)
        return np.hstack([nearest, np.tile(np.arange(len(self._indexed), self.samples), (len(queries), 1))])

    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        if self not in _trees or _trees[self][0] is not self._indexed:
            _trees[self] = self._indexed, KDTree(self._indexed)
        return _trees[self][1]
