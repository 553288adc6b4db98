"""Kernel ridge regression, which is also the mean of a Gaussian process."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError
from gluerl.agents.regression.base import Regressor, blocks
from gluerl.agents.regression.widths import width_parameter, widths_for
from gluerl.arrays import finite_array
from gluerl.parameters import real, require_function
from gluerl.spaces import Floats

SINGULAR = 1e-13
"""The least share of k(x, x) that a sample must add to those before it."""


class KernelRegression(Regressor):
    """ŷ(x) = k(x)ᵀ(K + εI)⁻¹y, with k(x, x′) = exp(−‖x − x′‖²/2ℓ²). Far from all samples it predicts 0.

    Args:
        width: ℓ, for all inputs or for each. Left out, it is each input's standard deviation.
        ridge: ε: the variance of the noise, relative to that of the function.
        kernel: Your own k: a function of two arrays of rows that returns the matrix of all their pairs.
    """

    most_samples = 10_000

    def __init__(
        self,
        width: ArrayLike | None = None,
        ridge: float = 1e-3,
        kernel: Callable[[Floats, Floats], ArrayLike] | None = None,
    ) -> None:
        self.width, self.ridge = width_parameter(width), real("ridge", ridge, 0)
        self.kernel = None if kernel is None else require_function("kernel", kernel, "rows", "others")
        if width is not None and kernel is not None:
            raise ParameterError("width belongs to the Gaussian kernel. With a kernel of your own, leave it out.")

    @property
    def weights(self) -> Floats:
        """(K + εI)⁻¹y, with a column for each target."""
        self.refresh()
        return self._weights

    def similarity(self, rows: Floats, others: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        if self.kernel is None:
            exponent = cdist(rows / self.widths, others / self.widths, "sqeuclidean")
            exponent *= -0.5
            return np.exp(exponent, out=exponent)
        matrix = finite_array("The kernel's values", self.kernel(rows, others))
        if matrix.shape != (len(rows), len(others)):
            raise ParameterError(f"The kernel must return the shape {len(rows), len(others)}; got {matrix.shape}.")
        return matrix.copy()

    def solve(self, known: int) -> None:
        """Extend the Cholesky factor L of K + εI by the new samples' rows."""
        from scipy.linalg import cho_solve, solve_triangular
        from scipy.linalg.lapack import dpotrf

        self.widths = widths_for(self.width, self.inputs, 1.0)
        if self.width is None and self.kernel is None:
            known = 0  # The widths have moved with the samples.
        new = self.inputs[known:]
        corner = self.similarity(new, new)
        corner[np.diag_indices(len(new))] += self.ridge
        least = SINGULAR * corner.diagonal()
        if known:
            side = solve_triangular(self._factor, self.similarity(self.inputs[:known], new), lower=True).T
            corner -= side @ side.T
        corner, failed = dpotrf(corner.T, lower=True, overwrite_a=True)
        if failed or (corner.diagonal() ** 2 <= least).any():
            raise ParameterError(
                f"The kernel matrix is singular with ridge={self.ridge:g}: some inputs are too alike"
                f"{', or the kernel is not positive definite' * (self.kernel is not None)}. Raise ridge."
            )
        self._factor: Floats = np.block([[self._factor, np.zeros(side.T.shape)], [side, corner]]) if known else corner
        self._weights: Floats = cho_solve((self._factor, True), self.targets, check_finite=False)

    def evaluate(self, queries: Floats) -> Floats:
        batches = blocks(len(queries), self.samples)
        return np.concatenate([self.similarity(queries[rows], self.inputs) @ self.weights for rows in batches])

    def held_out(self) -> Floats:
        """[(K + εI)⁻¹y]ᵢ / [(K + εI)⁻¹]ᵢᵢ."""
        from scipy.linalg.lapack import dtrtri

        inverse, _ = dtrtri(self._factor, lower=True)
        return np.asarray(self.weights / np.einsum("ji,ji->i", inverse, inverse)[:, None])
