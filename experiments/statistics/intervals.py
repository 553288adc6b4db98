"""Means over runs, with confidence or tolerance intervals. On curves, each point has an interval of its own."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gluerl.errors import ParameterError
from gluerl.experiments.statistics.samples import Sample, as_sample, mean_and_error
from gluerl.notebooks import ShownAsText
from gluerl.parameters import choice, real
from gluerl.spaces import Floats

Stopped: TypeAlias = Literal["void", "omit"] | float
Band: TypeAlias = Literal["bootstrap", "t", "tolerance"] | None

BOOTSTRAPPED = range(10, 1001)
"""Resamples of fewer runs cover the mean too seldom. With more, Student's interval is as good and costs nothing."""
RESAMPLES = 2000
MOST_AT_ONCE = 4_000_000  # Resampled numbers in memory.


@dataclass(frozen=True)
class Estimate(ShownAsText):
    """A mean and its interval: floats, or arrays for curves. Each is NaN where there is none."""

    mean: Any
    low: Any
    high: Any
    band: str
    """What the interval is, with its level. Empty if there is none."""
    runs: int
    """How many runs there were, those that stopped included."""
    diverged: int
    failed: int
    stopped: Stopped

    @property
    def losses(self) -> str:
        """Such as "2 diverged, 1 failed", or "" if every run finished."""
        return losses(self.diverged, self.failed, self.stopped)

    def __str__(self) -> str:
        notes = "; ".join(filter(None, [self.band, plural(self.runs, "run"), self.losses]))
        if np.ndim(self.mean):
            return f"means of {plural(np.size(self.mean), 'point')} ({notes})"
        if math.isnan(self.mean):
            return f"no mean ({notes})"
        return f"{figure(self.mean)}{f' [{figure(self.low)}, {figure(self.high)}]' * bool(self.band)} ({notes})"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def figure(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:#.{digits}g}".rstrip(".")


def losses(diverged: int, failed: int, stopped: Stopped = "void") -> str:
    text = ", ".join(f"{count:,} {word}" for count, word in ((diverged, "diverged"), (failed, "failed")) if count)
    if not text or stopped == "void":
        return text
    return f"{text}, left out" if stopped == "omit" else f"{text}, counted as {stopped:g}"


def confidence_interval(
    runs: Sample | ArrayLike,
    level: float = 0.95,
    *,
    method: Literal["bootstrap", "t"] = "bootstrap",
    stopped: Stopped = "void",
) -> Estimate:
    """Where the mean of endlessly many runs lies. One run gets no interval.

    Args:
        runs: A number or a row for each run. A run with a value that is not finite counts as diverged.
        method: "bootstrap" serves for 10 to 1,000 runs, and Student's "t" for any other number. `band` says which.
        stopped: What a run that diverged or failed does to the mean: "void" leaves none, "omit" averages the other
            runs, and a number stands in for what it lacks. It is counted in every case.
    """
    choice("method", method, ("bootstrap", "t"))
    return estimate(runs, method, level, stopped=stopped)


def tolerance_interval(
    runs: Sample | ArrayLike, proportion: float = 0.8, level: float = 0.95, *, stopped: Stopped = "void"
) -> Estimate:
    """Where single runs fall: with probability `level`, it holds at least this proportion of all possible runs."""
    return estimate(runs, "tolerance", level, proportion, stopped)


def estimate(
    runs: Sample | ArrayLike,
    band: Band = "bootstrap",
    level: float = 0.95,
    proportion: float = 0.8,
    stopped: Stopped = "void",
) -> Estimate:
    sample = as_sample(runs)
    if band is not None:
        choice("band", band, ("bootstrap", "t", "tolerance"))
    level, proportion = _fraction("level", level), _fraction("proportion", proportion)
    values = _treated(sample, stopped)
    columns = values.reshape(len(values), math.prod(values.shape[1:]))
    known = ~np.isnan(columns).any(axis=0) & (len(values) > 0)
    found, name = np.full((3, columns.shape[1]), np.nan), ""
    if known.any():
        # Runs on their way to divergence have squares that would overflow. A power of two changes no digit.
        scale = np.ldexp(1.0, np.frexp(np.abs(columns[:, known]).max(axis=0))[1] - 1)
        scaled = columns[:, known] / scale
        found[0, known] = scaled.mean(axis=0) * scale
        if band and len(values) > 1:
            limits, name = _interval(scaled, band, level, proportion)
            found[1:, known] = limits * scale
    mean, low, high = (row.reshape(values.shape[1:]) if values.ndim > 1 else row.item() for row in found)
    diverged, failed = (int(np.sum(sample.status == status)) for status in ("diverged", "failed"))
    return Estimate(mean, low, high, name, len(sample), diverged, failed, stopped)


def _fraction(name: str, value: float) -> float:
    if not 0 < real(name, value) < 1:
        raise ParameterError(f"{name} must lie between 0 and 1, as 0.95 does; got {value!r}.")
    return float(value)


def _treated(sample: Sample, stopped: Stopped) -> Floats:
    if not isinstance(stopped, str):
        return np.where(np.isnan(sample.values), real("stopped", stopped), sample.values)
    omit = choice("stopped", stopped, ("void", "omit")) == "omit"
    return sample.values[sample.status == "ok"] if omit else sample.values


def _interval(columns: Floats, band: Band, level: float, proportion: float) -> tuple[Floats, str]:
    percent = f"{100 * level:g}%"
    if band == "tolerance":
        return _order_statistics(columns, proportion, level), (
            f"tolerance interval for {100 * proportion:g}% of runs at {percent} confidence"
        )
    if band == "bootstrap" and len(columns) in BOOTSTRAPPED:
        return _bootstrap(columns, level), f"{percent} bootstrap confidence interval"
    mean, error = mean_and_error(columns)
    reach = _student(len(columns), level) * error
    return np.array([mean - reach, mean + reach]), f"{percent} Student-t confidence interval"


def _student(runs: int, level: float) -> float:
    from scipy import stats

    return float(stats.t.ppf((1 + level) / 2, runs - 1))


def _bootstrap(columns: Floats, level: float) -> Floats:
    """The expanded percentile interval (Hesterberg 2015, "What teachers should know about the bootstrap").

    The plain percentiles are too narrow by the factor that separates z·σ̂ from t·s, so these lie that much further out.
    """
    from scipy import stats

    runs = len(columns)
    expanded = 2 * stats.norm.cdf(math.sqrt(runs / (runs - 1)) * _student(runs, level)) - 1
    found = stats.bootstrap(
        (np.ascontiguousarray(columns.T),),
        np.mean,
        axis=-1,
        n_resamples=max(RESAMPLES, round(100 / (1 - level))),
        batch=max(1, MOST_AT_ONCE // columns.size),
        confidence_level=float(expanded),
        method="percentile",
        rng=np.random.default_rng(0),  # The same runs always give the same interval.
    )
    return np.array([found.confidence_interval.low, found.confidence_interval.high])


def _order_statistics(columns: Floats, proportion: float, level: float) -> Floats:
    """From the r-th lowest run to the r-th highest, for the largest r that will do (Wilks 1941).

    Whatever the distribution, they enclose the proportion p with a probability of at least P(Binomial(n, p) ≤ n − 2r).
    """
    from scipy import stats

    runs = len(columns)
    r = (runs - int(stats.binom.ppf(level, runs, proportion))) // 2
    if r < 1:
        needed = int(stats.nbinom.ppf(level, 2, 1 - proportion)) + 2
        possible = math.floor(100 * stats.beta.ppf(1 - level, runs - 1, 2)) / 100
        raise ParameterError(
            f"A tolerance interval for {100 * proportion:g}% of runs at {100 * level:g}% confidence needs {needed:,} "
            f"runs; got {runs}. Add seeds, or ask for proportion={possible:g} or less."
        )
    return np.sort(columns, axis=0)[[r - 1, -r]]
