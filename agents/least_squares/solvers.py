"""Solves sparse linear equations A x = b, by iteration or by factors."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from gluerl import TaskError
from gluerl.blas import blas_threads
from gluerl.spaces import Floats

LARGEST_FACTORISED = 4096  # Unknowns that the samples touch.
LARGEST_FILLING = 2**20  # Entries of a sparse A that is worth factorising, however its factors fill up.
LARGEST_INVERSE = 1e12


def unit_scale(diagonal: Floats) -> Floats:
    """The D that gives DAD a unit diagonal. Then no pivot or tolerance depends on the features' units."""
    return 1 / np.sqrt(np.where(diagonal != 0, np.abs(diagonal), 1.0))


def iterate(a: Any, b: Floats, tolerance: float, rounds: int = 100, start: Floats | None = None) -> tuple[Floats, bool]:
    """A⁻¹b by a Krylov method, and whether the residual came within tolerance · ‖b‖."""
    from scipy.sparse.linalg import gcrotmk

    with blas_threads(1):
        x, stalled = gcrotmk(a, b, start, rtol=tolerance, maxiter=rounds, m=30)
    return x, not stalled


def factorise(a: Any, strict: bool) -> Callable[[Floats], Floats]:
    """Multiplication by A⁻¹."""
    from scipy.linalg import lapack, lu_solve
    from scipy.sparse.linalg import splu

    inverse: Callable[[Floats], Floats] | None = None
    if a.shape[0] <= LARGEST_FACTORISED:
        factors, pivots, zero_pivot = lapack.dgetrf(a.toarray(order="F"), overwrite_a=True)
        inverse = None if zero_pivot else partial(lu_solve, (factors, pivots), check_finite=False)
    elif a.nnz > max(LARGEST_FILLING, 16 * a.shape[0]):
        raise TaskError(
            f"The {a.shape[0]:,} least-squares equations are too near singular to solve by iteration, and too many to "
            "factorise. Give a larger ridge, such as 10, use fewer features, or collect more samples."
        )
    else:
        with suppress(RuntimeError):  # A zero pivot.
            inverse = splu(a.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.01, options={"SymmetricMode": True}).solve
    # Rounding hides most singularities from the pivots, but not from an arbitrary right-hand side.
    if inverse is None or (strict and not abs(inverse(np.sin(np.arange(a.shape[0]) + 1.0))).max() < LARGEST_INVERSE):
        raise TaskError(
            "The least-squares equations are singular: some features depend on the others in these samples. "
            "Leave ridge out or raise it, use fewer features, or collect more varied samples."
        )
    return inverse
