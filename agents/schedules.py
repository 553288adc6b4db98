"""Parameters that change with time.

A schedule is any function of the number of learning steps taken so far. Wrap it in `PerEpisode` to count episodes.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from gluerl import ParameterError, compiled
from gluerl.parameters import Configurable, real, whole

Schedule: TypeAlias = Callable[[int], float]
Scheduled: TypeAlias = float | Schedule


@compiled
class Linear(Configurable):
    """From `start` to `end` in a straight line over `duration`, then `end`."""

    def __init__(self, start: float, end: float, duration: int) -> None:
        self.start, self.end, self.duration = real("start", start), real("end", end), whole("duration", duration)

    def __call__(self, t: int) -> float:
        return self.end if t >= self.duration else self.start + (self.end - self.start) * (t / self.duration)


@compiled
class Exponential(Configurable):
    """end + (start − end) · decayᵗ."""

    def __init__(self, start: float, decay: float, end: float = 0.0) -> None:
        self.start, self.decay, self.end = real("start", start), real("decay", decay, 0, 1), real("end", end)

    def __call__(self, t: int) -> float:
        return float(self.end + (self.start - self.end) * self.decay ** float(t))


@compiled
class Harmonic(Configurable):
    """start / (1 + t / scale), which meets the Robbins-Monro conditions."""

    def __init__(self, start: float, scale: float = 1.0) -> None:
        self.start, self.scale = real("start", start), real("scale", scale, 0, above=True)

    def __call__(self, t: int) -> float:
        return self.start / (1.0 + t / self.scale)


@compiled
class Halving(Configurable):
    """Halves at t = first, 2 · first, 4 · first and so on, as in Frank & Precup."""

    def __init__(self, start: float, first: int = 100_000) -> None:
        self.start, self.first = real("start", start), whole("first", first)

    def __call__(self, t: int) -> float:
        value, edge = self.start, self.first
        while t >= edge:
            value, edge = 0.5 * value, 2 * edge
        return value


@compiled
class PerEpisode(Configurable):
    """Feeds a schedule the number of episodes that have gone before, in place of the steps."""

    def __init__(self, schedule: Schedule) -> None:
        if not callable(schedule):
            raise ParameterError(f"PerEpisode needs a schedule, such as Linear(1.0, 0.0, 100); got {schedule!r}.")
        self.schedule = schedule

    def __call__(self, t: int) -> float:
        return self.schedule(t)


def scheduled(name: str, value: Any, high: float) -> Scheduled:
    """Check a parameter that may be a number or a schedule."""
    if callable(value):
        real(f"The first value of {name}'s schedule", value(0), 0, high)
        return value  # type: ignore[no-any-return]
    return real(name, value, 0, high)


@compiled
class Clock:
    """An agent's learning time."""

    def __init__(self) -> None:
        self.steps = 0
        self.episodes = -1  # The number of the episode under way.

    def read(self, parameter: Any, high: float) -> float:
        """A parameter's value now."""
        if isinstance(parameter, float):
            return parameter
        value = float(parameter(self.episodes if isinstance(parameter, PerEpisode) else self.steps))
        if not 0.0 <= value <= high:
            raise ParameterError("A schedule gave {}, outside its parameter's range of 0 to {:g}.", value, high)
        return value
