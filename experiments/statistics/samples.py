"""A number or a curve from each of several runs, with what became of each run."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl.errors import ParameterError
from gluerl.result import Result
from gluerl.spaces import Floats


@dataclass(frozen=True)
class Sample:
    """One row of `values` a run. NumPy reads it as that array. A run that stopped is NaN from there on."""

    values: Floats
    status: NDArray[np.str_] = field(repr=False)
    """Each run's "ok", "diverged" or "failed". A value that is not finite counts as divergence."""
    quantity: str = ""
    x: Floats | None = field(default=None, repr=False)
    """The step or episode of each column of a curve."""
    unit: str = ""
    width: int = 1
    """How many steps or episodes each column averages."""
    settings: NDArray[np.int64] | None = field(default=None, repr=False)
    """Each run's setting, numbered from 0 in the order of `Results.settings`."""

    def __post_init__(self) -> None:
        finite = np.isfinite(self.values)
        unsound = ~finite.all(axis=tuple(range(1, finite.ndim)))
        object.__setattr__(self, "values", np.where(finite, self.values, np.nan))
        object.__setattr__(self, "status", np.where(unsound & (self.status == "ok"), "diverged", self.status))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def by_setting(self) -> list["Sample"]:
        if self.settings is None:
            return [self]
        groups = np.split(np.argsort(self.settings, kind="stable"), np.cumsum(np.bincount(self.settings))[:-1])
        return [replace(self, values=self.values[rows], status=self.status[rows], settings=None) for rows in groups]


def numbers(name: str, values: Any, expected: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise ParameterError(f"{name} must be {expected}; this {type(values).__name__} is not.") from None


def as_sample(runs: Sample | ArrayLike) -> Sample:
    """Runs that are repeats of one setting."""
    if isinstance(runs, Sample):
        if runs.settings is not None and runs.settings.any():
            raise ParameterError(
                f"These runs are of {runs.settings.max() + 1} settings, which cannot be pooled. Choose one with "
                "results.where(...), or use summary_table(results)."
            )
        return runs
    if hasattr(runs, "by_setting"):
        raise ParameterError("Say what to measure first: pass scores(results) or aligned(results).")
    if any(isinstance(each, Result) for each in (runs if isinstance(runs, list | tuple) else [runs])):
        raise ParameterError(
            "Say what to take from the result of run(...): pass result.episode_returns, say, "
            "or for several runs [result.episode_returns for result in results]."
        )
    values = numbers("The runs", runs, "numbers, or equally long rows of numbers")
    if not values.ndim or not len(values):
        raise ParameterError(f"Give a number or a row for each run, and at least one run; got {runs!r}.")
    return Sample(values, np.full(len(values), "ok"))


def rms(differences: ArrayLike) -> float:
    """The root of the mean square."""
    return math.sqrt(np.mean(np.square(np.asarray(differences, dtype=np.float64))))


def mean_and_error(runs: ArrayLike) -> tuple[Floats, Floats]:
    """The mean of independent runs, one a row, and its standard error."""
    rows = np.atleast_1d(np.asarray(runs, dtype=np.float64))
    if len(rows) < 2:
        raise ParameterError(f"A standard error needs at least 2 runs; got {len(rows)}.")
    return rows.mean(axis=0), rows.std(axis=0, ddof=1) / math.sqrt(len(rows))
