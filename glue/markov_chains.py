"""The Markov chain that a policy makes of a finite model: whether it ends, and its linear systems."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gluerl.blas import blas_threads
from gluerl.errors import TaskError
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from gluerl.finite_model import FiniteModel, Sparse

NARROW = 300
"""Models of up to this many states, and chains whose moves are no longer, are factorised as bands."""


def steps_to(targets: NDArray[np.bool_], moves: "Sparse") -> Floats:
    """The fewest moves from each state to a target, or infinity."""
    from scipy.sparse.csgraph import dijkstra

    if not targets.any():
        return np.full(len(targets), np.inf)
    return np.asarray(dijkstra(moves.T, indices=np.flatnonzero(targets), unweighted=True, min_only=True))


def idle_states(model: "FiniteModel", policy: Floats, moves: "Sparse", whose: str) -> NDArray[np.bool_]:
    """The states from which nothing more is paid. Without a discount, all others must lead to one or to an ending."""
    idle = np.isinf(steps_to((policy * model.rewards).sum(axis=1) != 0, moves))
    if (endless := np.isinf(steps_to(idle | (policy * model.endings).any(axis=1), moves))).any():
        raise TaskError(
            f"From state {endless.argmax()}, {whose} goes on collecting rewards and never ends, so with a discount "
            "of 1 the values are undefined: their system is singular. Give the model a discount below 1."
        )
    return np.asarray(idle)


def discounted_sum(moves: "Sparse", discount: float, terms: Floats) -> Floats:
    """x = Σ (γP)ᵗ b, the solution of (I − γP)x = b.

    Chains and small models are factorised as bands. Factors of other matrices can fill in until they are dense, so
    these are iterated first, which is quickest for just those that mix well.
    """
    from scipy.linalg import solve_banded
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import bicgstab, spsolve

    size = len(terms)
    below = np.repeat(np.arange(size, dtype=np.int32), np.diff(moves.indptr)) - moves.indices
    lower, upper = int(below.max(initial=0)), -int(below.min(initial=0))
    if lower + upper <= 2 * NARROW and (lower + upper) * size <= max(8 * moves.nnz, 2 * NARROW**2):
        bands = np.zeros((lower + upper + 1, size))
        below += upper
        bands[below, moves.indices] = moves.data
        bands *= -discount
        bands[upper] += 1
        return np.asarray(solve_banded((lower, upper), bands, terms, overwrite_ab=True), np.float64)
    matrix = eye_array(size, format="csr") - discount * moves
    x, residual = np.zeros(size), terms
    with np.errstate(all="ignore"), blas_threads(1):
        for _ in range(5):  # Each round solves for what the last one left.
            scale = np.abs(residual).max()
            if scale <= 1e-14 * np.abs(x).max():
                return x
            x = x + scale * bicgstab(matrix, residual / scale, x0=np.ones(size), rtol=1e-9, maxiter=200)[0]
            residual = terms - matrix @ x
    return np.asarray(spsolve(matrix.tocsc(), terms), np.float64)
