"""Least squares and ridge regression (Hoerl & Kennard 1970) on any feature map."""

import math

import numpy as np

from gluerl import Box, ParameterError
from gluerl.agents.features.base import Features, feature_map
from gluerl.agents.regression.base import Regressor, blocks
from gluerl.blas import blas_threads
from gluerl.parameters import real
from gluerl.spaces import Floats, Space

MOST_FEATURES = 4096
MOST_HELD_OUT = 2**27
"""The limit on samples × features for leave-one-out, which alone needs all of Φ at once."""
WORTH_COMPILING, WORTH_A_CALL = 1_000_000, 300
"""Entries of Φ, in all and in one batch, beyond which machine code encodes them sooner."""
NEGLIGIBLE = 1e-13
"""Singular values below this share of the largest count as 0."""
FRAGILE = 1e-4
"""Below this, 1 − Hᵢᵢ has lost too many digits to the subtraction."""


class Ridge(Regressor):
    """ŷ(x) = φ(x)ᵀθ, with θ = (ΦᵀΦ + εI)⁻¹Φᵀy. Where that leaves θ open, it is the one of least norm.

    Args:
        features: A feature map, such as `Polynomial(3)` or `RadialBasis(10)`. Left out, φ(x) = (1, x).
        ridge: ε. It shrinks every weight, a constant term's too.
        space: The inputs' ranges, for the features. Left out, they are the samples', and so an `update` that widens
            them encodes all samples anew.

    Attributes:
        encoder: The copy of the features that is fitted to the ranges.
    """

    def __init__(self, features: Features | None = None, ridge: float = 0.0, space: Space | None = None) -> None:
        self.features = None if features is None else feature_map("features", features)
        self.ridge, self.space = real("ridge", ridge, 0), space
        if space is not None and (features is None or not isinstance(space, Space)):
            raise ParameterError(f"space must be a Box or a Discrete, and serves only to fit features; got {space!r}.")
        self.encoder: Features | None = None
        self._encoded = 0

    @property
    def weights(self) -> Floats:
        """θ, with a column for each target."""
        self.refresh()
        return self._weights

    @property
    def rank(self) -> int:
        """That of ΦᵀΦ + εI. It is `len(weights)` if the samples settle every weight."""
        self.refresh()
        return self._rank

    def design(self, inputs: Floats) -> Floats:
        """Φ."""
        if self.encoder is None:
            return np.concatenate([np.ones((len(inputs), 1)), inputs], axis=1)
        entries = len(inputs) * self.encoder.size
        self._encoded += entries
        repeated = self._encoded > WORTH_COMPILING and entries > WORTH_A_CALL  # As a planner's small batches are.
        return np.asarray(self.encoder.matrix(inputs, compile=repeated or None))

    @blas_threads(1)
    def solve(self, known: int) -> None:
        """Fold the new rows into the triangle R of the QR factorisation of [Φ | y], and solve with it."""
        from scipy.linalg.lapack import dtpqrt

        if self._fit_encoder(known) or not known:
            known, self._size = 0, 1 + self.inputs.shape[1] if self.encoder is None else self.encoder.size
            if self._size > MOST_FEATURES:
                raise ParameterError(f"Ridge takes at most {MOST_FEATURES:,} features; got {self._size:,}. Use fewer.")
            self._triangle = np.diag([math.sqrt(self.ridge)] * self._size + [0.0] * self.targets.shape[1])
        size, columns = self._size, len(self._triangle)
        for rows in blocks(self.samples, columns, known):
            block = np.hstack([self.design(self.inputs[rows]), self.targets[rows]])
            self._triangle = dtpqrt(0, min(32, columns), self._triangle, block)[0]
        triangle, targets = np.hsplit(self._triangle[:size], [size])
        self._weights, self._rank, self._units = _least_norm(triangle, targets, self.samples)

    def _fit_encoder(self, known: int) -> bool:
        """Whether the features have changed."""
        if self.features is None or (known and self.space is not None):
            return False
        seen = np.vstack([self._ends, self.inputs[known:]]) if known else self.inputs
        ends = np.array([seen.min(axis=0), seen.max(axis=0)])
        if known and np.array_equal(ends, self._ends):
            return False
        self._ends: Floats = ends
        margin = (ends[0] == ends[1]) / 2  # Features need a range to scale by.
        self.encoder = self.features.fitted(self.space or Box(ends[0] - margin, ends[1] + margin))
        return True

    def evaluate(self, queries: Floats) -> Floats:
        return np.concatenate([self.design(queries[rows]) @ self.weights for rows in blocks(len(queries), self._size)])

    def held_out(self) -> Floats:
        """(yᵢ − ŷᵢ)/(1 − Hᵢᵢ), where H = Φ(ΦᵀΦ + εI)⁻¹Φᵀ = UUᵀ."""
        count, size = self.samples, self._size
        if count * size > MOST_HELD_OUT:
            raise ParameterError(
                f"Leave-one-out takes at most {MOST_HELD_OUT:,} samples × features; got {count:,} × {size:,}. "
                "With so many, measure the error on samples that you set aside."
            )
        phi, y = self.design(self.inputs), self.targets
        if self.ridge:
            phi, y = np.vstack([phi, math.sqrt(self.ridge) * np.eye(size)]), np.pad(y, ((0, size), (0, 0)))
        u, s, _ = np.linalg.svd(phi / (_lengths(phi) if self.rank == size else self._units), full_matrices=False)
        u, s = u[:, : self.rank], s[: self.rank]
        fitted = u.T @ y
        residuals, slack = (y - u @ fitted)[:count], 1 - np.einsum("ij,ij->i", u, u)[:count]
        alone = []
        for i in np.flatnonzero(slack < FRAGILE):
            column = (np.arange(len(u)) == i) - u @ u[i]  # Of I − H, whose squared length is 1 − Hᵢᵢ.
            column -= u @ (u.T @ column)
            residuals[i], slack[i] = column @ y, column @ column
            if math.sqrt(slack[i]) < min(NEGLIGIBLE * s[0] / s[-1], 1e-9):
                alone.append(i)
        if alone:  # These settle a weight by themselves, so the formula is 0/0. Its limit as ε → 0 uses Φ⁺.
            inverse = np.linalg.pinv(phi / self._units, NEGLIGIBLE)[:, alone]
            residuals[alone], slack[alone] = (inverse.T * self._units) @ self.weights, np.square(inverse).sum(axis=0)
        return np.asarray(residuals / slack[:, None])


def _lengths(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=0)
    return np.where(lengths > 0, lengths, 1.0)


def _least_norm(triangle: Floats, targets: Floats, samples: int) -> tuple[Floats, int, Floats]:
    """θ, the rank, and the units in which its norm is least: the features' own, unless those would hide a column."""
    from scipy.linalg import solve_triangular
    from scipy.linalg.lapack import dtrcon

    lengths, ones = _lengths(triangle), np.ones(len(triangle))
    if dtrcon(triangle / lengths)[0] > NEGLIGIBLE:
        return solve_triangular(triangle, targets, check_finite=False), len(triangle), ones
    weights, _, rank, _ = np.linalg.lstsq(triangle, targets, NEGLIGIBLE)
    if rank < samples:
        scaled, _, scaled_rank, _ = np.linalg.lstsq(triangle / lengths, targets, NEGLIGIBLE)
        if scaled_rank > rank:
            return np.asarray(scaled / lengths[:, None]), int(scaled_rank), lengths
    return np.asarray(weights, np.float64), int(rank), ones
