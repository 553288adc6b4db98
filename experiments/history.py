"""A learner measured again and again over one run, which may end in divergence."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl import DivergedError, run
from gluerl.parameters import whole
from gluerl.result import Speed
from gluerl.spaces import Floats


@dataclass(frozen=True)
class History:
    """`history[name]` holds what was measured under that name, with one row for each of `steps`."""

    steps: NDArray[np.int64]
    measurements: list[Mapping[str, ArrayLike]]
    diverged_at: int | None
    """The step at which the learner diverged, if it did. The measurements stop before it."""
    speed: Speed
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> Floats:
        return np.array([measurement[name] for measurement in self.measurements], dtype=np.float64)

    def label(self, name: str) -> str:
        """The name for a legend, which says if it diverged."""
        return name if self.diverged_at is None else f"{name} (diverged at step {self.diverged_at:,})"

    def final(self, name: str) -> Floats | None:
        """The last measurement, or None if the learner diverged."""
        return None if self.diverged_at is not None else np.asarray(self.measurements[-1][name], dtype=np.float64)


def follow(
    agent: Any, environment: Any, measure: Callable[[Any], Mapping[str, ArrayLike]], at: Iterable[int], seed: int = 0
) -> History:
    """Run afresh until the last of the step counts `at`, calling `measure(agent)` at each of them."""
    marks, diverged_at = list(at), None
    try:
        steps = max(marks, default=None)
        result = run(agent, environment, steps=steps, seed=seed, callback=measure, every_steps=marks, progress=False)
    except DivergedError as error:
        if error.result is None:
            raise
        result, diverged_at = error.result, error.result.steps
    return History(result.measurement_steps, result.measurements, diverged_at, result.speed, result.notes)


def log_spaced(first: int, last: int, per_doubling: int = 2) -> list[int]:
    """Step counts for a logarithmic axis, from no less than `first`. They include `last`, its half, its quarter..."""
    first, per_doubling = whole("first", first), whole("per_doubling", per_doubling)
    last = whole("last", last, first)
    counts = (round(last / 2 ** (k / per_doubling)) for k in range(per_doubling * last.bit_length()))
    return sorted({count for count in counts if count >= first})
