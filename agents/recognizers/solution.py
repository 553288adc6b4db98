"""Solves an option's least-squares equations, once for as long as they stand."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, proxy

import numpy as np

from gluerl import DivergedError
from gluerl.agents.least_squares.solvers import factorise, iterate, unit_scale
from gluerl.agents.recognizers.least_squares import DURATION, LeastSquares
from gluerl.spaces import Floats

LARGEST_FACTORISED = 6000  # Unknowns. Beyond it the factors fill up, and a few columns are better iterated.
FEW_COLUMNS = 64

T = TypeVar("T")
_KEPT: "WeakKeyDictionary[LeastSquares, dict[int, Solution]]" = WeakKeyDictionary()  # Not on the agent: it is saved.


def solution(sums: LeastSquares, o: int, ridge: float, steps: int) -> "Solution":
    """The same one until the learner has taken more `steps`."""
    kept, stamp = _KEPT.setdefault(sums, {}), (ridge, steps)
    if o not in kept or kept[o].stamp != stamp:
        kept[o] = Solution(proxy(sums), o, ridge, stamp)
    return kept[o]


class Solution:
    """The weights of features that no recognized step has are 0."""

    def __init__(self, sums: LeastSquares, o: int, ridge: float, stamp: object) -> None:
        self.sums, self.o, self.ridge, self.stamp = sums, o, ridge, stamp
        self.known: dict[str, Any] = {}

    def once(self, name: str, work_out: Callable[[], T]) -> T:
        """Something else that holds for as long as the equations do."""
        if name not in self.known:
            self.known[name] = work_out()
        return cast(T, self.known[name])

    def equations(self) -> tuple[Any, Any]:
        """A + εI over the features that were seen, and their indices."""
        from scipy.sparse import eye_array

        a = self.sums.a.block(self.o)
        if not np.isfinite(a.data).all():
            raise DivergedError('The least-squares sums have overflowed. Use traces="truncated".')
        seen = np.flatnonzero(np.diff(a.indptr) | (self.sums.b[self.o, :, DURATION] != 0))
        if len(seen) <= LARGEST_FACTORISED:
            a = a[seen][:, seen]
        else:  # An empty row solves to 0 by itself, and a copy would be large.
            seen = np.arange(a.shape[0])
        return a + self.ridge * eye_array(len(seen), format="csr"), seen

    def solver(self, columns: int) -> Callable[[Floats], Floats]:
        """Multiplication by (A + εI)⁻¹, for about this many columns in all."""
        from scipy.linalg import lu_factor, lu_solve

        a, seen = self.equations()
        inverse: Callable[[Floats], Any]
        if len(seen) <= LARGEST_FACTORISED:
            factors = lu_factor(a.toarray(order="F"), overwrite_a=True)

            def inverse(b: Floats) -> Any:
                return lu_solve(factors, b, check_finite=False)
        else:
            inverse = factorise(a, strict=False) if columns > FEW_COLUMNS else _iterating(a)

        def solve(b: Floats) -> Floats:
            x = np.zeros(b.shape)
            x[seen] = inverse(b[seen])
            if not np.isfinite(x).all():
                raise DivergedError('The least-squares solution has diverged. Use traces="truncated".')
            return x

        return solve

    @cached_property
    def weights(self) -> Floats:
        """The columns REWARD, DURATION and ENDING."""
        weights = self.solver(3)(self.sums.b[self.o])
        weights.flags.writeable = False
        return weights


def _iterating(a: Any) -> Callable[[Floats], Floats]:
    """Multiplication by A⁻¹ with a Krylov method. It scales A, in place, to a unit diagonal."""
    scale = unit_scale(a.diagonal())
    a.data *= np.repeat(scale, np.diff(a.indptr))
    a.data *= scale[a.indices]

    def inverse(b: Floats) -> Any:
        b, columns = scale[:, None] * b, []
        for column in b.T:
            # With tiles the residual soon stalls, in directions that hardly change a prediction.
            x, _ = iterate(a, column, 1e-9, rounds=8)
            x, converged = iterate(a, column, 1e-4, start=x)
            if not converged:
                return scale[:, None] * factorise(a, strict=False)(b)
            columns.append(x)
        return scale[:, None] * np.column_stack(columns)

    return inverse
