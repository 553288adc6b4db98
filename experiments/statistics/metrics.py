"""What can be read from a sweep's runs, as a function of the step or the episode."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import ParameterError
from gluerl.experiments.sweeps.results import Results
from gluerl.parameters import choice
from gluerl.spaces import Floats

Unit: TypeAlias = Literal["step", "episode"]

CURVES = {"episode_returns": "return", "episode_lengths": "steps per episode", "reward_per_step": "reward per step"}
TOTALS = {"total_reward": "total reward", "episodes": "episodes", "steps": "steps"}


class Track(NamedTuple):
    """One run's values. A measurement was taken at its `ends`; any other value holds from the end before its own."""

    ends: NDArray[np.int64]
    values: Floats

    @property
    def extent(self) -> int:
        return int(self.ends[-1]) if len(self.ends) else 0


class Metric:
    """A metric of these results, with the defaults filled in."""

    def __init__(self, results: Results, name: str | None, by: Unit | None) -> None:
        if not isinstance(results, Results):
            raise ParameterError(f"This needs what sweep(...) or load(...) returns; got a {type(results).__name__}.")
        if not len(results):
            raise ParameterError("There are no runs here. Check the values given to results.where(...).")
        self.results, budget = results, results.budget
        if name is None:
            continuing = False in results.runs["episodic"].unique().to_pylist()
            name = "reward_per_step" if continuing else "episode_returns"
        self.name = choice("metric", name, [*CURVES, *TOTALS, *results.measurements])
        self.measured = name in results.measurements
        self.quantity = name if self.measured else (CURVES | TOTALS)[name]
        scheduled = budget.every_steps is not None or budget.every_episodes is not None
        self.has_curve = scheduled if self.measured else name in CURVES
        if self.measured and scheduled:
            in_steps = budget.every_steps is not None
        else:
            in_steps = budget.episodes is None or name == "reward_per_step"
        self.unit = ("step" if in_steps else "episode") if by is None else choice("by", by, ("step", "episode"))
        self.windowed = name == "reward_per_step" and self.unit == "step"
        self.status: NDArray[np.str_] = np.array(results.runs["status"].to_pylist())

    def tracks(self) -> Iterator[Track]:
        curves = self.results.curves
        if self.measured:
            return map(self._measurement, curves(f"measurement_{self.unit}s"), curves(self.name))
        records = map(curves, ("episode_lengths", "episode_returns", "episode_truncated"))
        episodes = map(self._episodes, self.status, *records)
        if self.windowed:
            return map(_finest, episodes, curves("window_lengths"), curves("window_rewards"))
        return episodes

    def grain(self) -> int:
        """The length of the windows that the tracks are made of, if they are. Points finer than that would repeat."""
        windows = self.results.curves("window_lengths") if self.windowed else ()
        return next((int(lengths[0]) for lengths in windows if len(lengths) > 1), 1)

    def _measurement(self, marks: NDArray[np.int64], values: Floats) -> Track:
        if values.size != len(values):
            raise ParameterError(
                f"Each measurement of {self.name!r} is an array of shape {values.shape[1:]}, not a number. "
                f"Read it with results.curves({self.name!r}), and pass an array with one row a run."
            )
        return Track(marks[: len(values)], values.ravel()[: len(marks)])

    def _episodes(self, status: str, lengths: NDArray[np.int64], returns: Floats, truncated: NDArray[Any]) -> Track:
        rate, budget = self.name == "reward_per_step", self.results.budget
        values = returns / lengths if rate else returns if self.name == "episode_returns" else lengths.astype(float)
        ends = np.cumsum(lengths) if self.unit == "step" else np.arange(1, len(lengths) + 1)
        if status != "ok":
            return Track(ends[:-1], values[:-1])
        if not rate and cut_short(lengths, truncated, budget.steps, budget.max_episode_steps):
            if self.unit == "episode":
                return Track(ends[:-1], values[:-1])
            if lengths[-1] < lengths[-2]:  # One that has already outlasted it shows that the agent may be stuck.
                values[-1] = values[-2]
        return Track(ends, values)


def cut_short(lengths: NDArray[np.int64], truncated: NDArray[Any], steps: int | None, limit: int | None) -> bool:
    """Whether the run's budget of steps stopped its last episode, and there is an earlier one to go by."""
    return bool(len(lengths) > 1 and truncated[-1] and lengths[-1] != limit and lengths.sum() == steps)


def _finest(episodes: Track, lengths: NDArray[np.int64], rewards: Floats) -> Track:
    return Track(np.cumsum(lengths), rewards / lengths) if len(lengths) else episodes
