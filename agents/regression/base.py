"""What every regressor does: check and keep its samples, and answer in the shape in which it was asked."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gluerl import GlueError, ParameterError
from gluerl.arrays import finite_array
from gluerl.parameters import Configurable
from gluerl.spaces import Floats

BLOCK = 2**21
"""How many numbers a temporary array holds."""
LARGEST = 1e150
"""Squares of larger numbers overflow."""


class Regressor(Configurable, ABC):
    """Fits targets y to inputs x. Both are arrays with a number, or a row of numbers, for each sample.

    A subclass defines `solve`, `evaluate` and `held_out`, in which inputs and targets always have two axes.

    Attributes:
        samples: How many it has been given.
    """

    samples = 0
    most_samples = 2**62

    @abstractmethod
    def solve(self, known: int) -> None:
        """Fit `self.inputs` to `self.targets`. The last call had the first `known` of them."""

    @abstractmethod
    def evaluate(self, queries: Floats) -> Floats:
        """A row of predictions for each row of queries."""

    @abstractmethod
    def held_out(self) -> Floats:
        """Each target, less its prediction from all the other samples."""

    @property
    def inputs(self) -> Floats:
        return self._table[: self.samples, : self._width]

    @property
    def targets(self) -> Floats:
        return self._table[: self.samples, self._width :]

    def fit(self, inputs: ArrayLike, targets: ArrayLike) -> Self:
        """Forget all earlier samples, and fit these. If they are refused, the earlier fit stays."""
        before = dict(vars(self))
        try:
            self.forget().update(inputs, targets).refresh()
        except GlueError:
            self.__dict__ = before
            raise
        return self

    def forget(self) -> Self:
        self.samples = 0
        return self

    def update(self, inputs: ArrayLike, targets: ArrayLike) -> Self:
        """Add samples. The result is that of `fit` on all of them, and is worked out when it is next needed."""
        x, y = numbers("inputs", inputs), numbers("targets", targets)
        if not x.ndim or not y.ndim or len(x) != len(y):
            raise ParameterError(
                f"inputs and targets need one row for each sample; got the shapes {x.shape} and {y.shape}. "
                "Write a single sample as [x], [y]."
            )
        if not x.size or not y.size:
            raise ParameterError("There are no samples. Give at least one input and its target.")
        rows, total = np.column_stack([x, y]), self.samples + len(x)
        if total > self.most_samples:
            raise ParameterError(
                f"{type(self).__name__} takes at most {self.most_samples:,} samples; got {total:,}. "
                "Use fewer, or Ridge or LocallyWeighted."
            )
        if not self.samples:
            self._table, self._width, self._target_shape, self._known = rows, x[0].size, y.shape[1:], 0
        elif (x[0].size, rows.shape[1]) != (self._width, self._table.shape[1]):
            raise ParameterError(
                f"Earlier samples had {self._width} input(s) and {self.targets.shape[1]} target(s); these have "
                f"{x[0].size} and {y[0].size}. Use fit to start afresh."
            )
        else:
            if total > len(self._table):
                self._table = np.pad(self._table, ((0, total), (0, 0)))
            self._table[self.samples : total] = rows
        self.samples = total
        return self

    def refresh(self) -> None:
        """Bring the fit up to date with the samples."""
        if not self.samples:
            raise ParameterError(f"{type(self).__name__} has no samples yet. Call fit(inputs, targets) first.")
        if self._known < self.samples:
            known, self._known = self._known, 0  # Should it be interrupted, the next attempt starts afresh.
            self.solve(known)
            self._known = self.samples

    def predict(self, inputs: ArrayLike) -> Floats:
        """The prediction for each of many inputs, or for a single one."""
        self.refresh()
        x = numbers("inputs", inputs)
        listed = x.ndim == 1 and self._width == 1
        if not listed and (x.shape[-1] if x.ndim else 1) != self._width:
            raise ParameterError(f"Each input needs {self._width} number(s), as in the fit; got the shape {x.shape}.")
        shape = (x.shape if listed else x.shape[:-1]) + self._target_shape
        return self.evaluate(x.reshape(-1, self._width)).reshape(shape)[()] if x.size else np.zeros(shape)

    def leave_one_out_residuals(self) -> Floats:
        """Each target, less what a fit without that sample predicts for it."""
        self.refresh()
        if self.samples < 2:
            raise ParameterError("Leaving one sample out needs at least two.")
        return self.held_out().reshape(self.samples, *self._target_shape)

    def leave_one_out(self) -> float:
        """The mean of the squared leave-one-out residuals."""
        return float(np.mean(self.leave_one_out_residuals() ** 2))


def numbers(name: str, value: Any) -> Floats:
    array = finite_array(name, value, 2)
    if np.abs(array).max(initial=0) > LARGEST:
        raise ParameterError(f"{name} must lie within ±{LARGEST:g}; got {np.abs(array).max():g}. Rescale them.")
    return array


def blocks(stop: int, cost: int, start: int = 0) -> Iterator[slice]:
    """Rows in batches that keep temporary arrays small, when each row needs `cost` numbers."""
    size = max(1, BLOCK // cost)
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))
