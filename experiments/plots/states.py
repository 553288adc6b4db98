"""Asks an agent or a function about every state of a line, a grid or a plane."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.statistics.samples import numbers
from gluerl.initialisation import initialisation
from gluerl.parameters import whole
from gluerl.spaces import Box, Discrete, Floats, Space

RESOLUTION = 60
MOST_STATES = 1_000_000


class States:
    """The states to draw: all of a `Discrete` space, or the centres of equal cells along one or two axes of a `Box`."""

    def __init__(self, source: Any, space: Space | None, at: Sequence[float | None] | None) -> None:
        if space is None and (note := initialisation(source)) is not None:
            space = note.task.observations
        if not isinstance(space, Box | Discrete | None):
            raise ParameterError(f"space must be a Box or a Discrete; got {space!r}.")
        self.source, self.space, self.at = source, space, at
        self.free: list[int] = []
        self.ranges: list[tuple[float, float]] = []
        if isinstance(space, Box):
            self.free = [axis for axis in range(space.size) if at is None or (axis < len(at) and at[axis] is None)]
            if len(self.free) not in (1, 2) or (at is not None and len(at) != space.size):
                raise ParameterError(
                    f"A plot shows 1 or 2 of the {space.size} state variables. Give at=[...] with a number for each "
                    "variable to hold fixed, and None for each to show."
                )
            self.ranges = [(space.low[axis], space.high[axis]) for axis in self.free]
            if not np.isfinite(self.ranges).all():
                raise ParameterError("The observations are unbounded. Say which to show, with space=Box(low, high).")
        elif at is not None:
            raise ParameterError("at applies to observations in a Box.")

    def centres(self, counts: Sequence[int]) -> list[Floats]:
        pairs = zip(self.ranges, counts, strict=True)
        return [low + (np.arange(count) + 0.5) * (high - low) / count for (low, high), count in pairs]

    def names(self, given: Sequence[str] | None, count: int) -> Sequence[str]:
        if given is not None and (isinstance(given, str) or len(given) != count):
            raise ParameterError(f"names must list a name for each of the {count} axes; got {given!r}.")
        return given or [f"observation[{axis}]" for axis in self.free] or (["state"] if count == 1 else ["", ""])

    def table(
        self, function: Callable[[Any], Any] | None, shape: tuple[int, int] | None, resolution: int | None
    ) -> Floats:
        """The function's answers, or else the source's own numbers, with y along the first axis and x the second."""
        if resolution is not None and (function is None or not self.ranges):
            raise ParameterError("resolution applies to an agent or a function on a Box.")
        if function is None:
            table = numbers("The first argument", self.source, "an agent, a function of the observation or an array")
        elif isinstance(self.space, Discrete):
            table = _answers(function, range(whole("The number of states", self.space.n, 1, MOST_STATES)))
        elif self.space is None:
            raise ParameterError("Run the agent first, or say which states to show, with space=Box(low, high).")
        else:
            counts = [whole("resolution", RESOLUTION if resolution is None else resolution, 2, 1000)] * len(self.free)
            fixed = [0.0 if each is None else each for each in ([None] * len(counts) if self.at is None else self.at)]
            points = np.tile(np.array(fixed, dtype=np.float64), (int(np.prod(counts)), 1))
            points[:, self.free] = np.stack(np.meshgrid(*self.centres(counts)), axis=-1).reshape(len(points), -1)
            table = _answers(function, points)
            table = table.reshape(*counts, *table.shape[1:])
        if shape is None:
            return table
        if self.ranges or np.shape(shape) != (2,) or table.shape[:1] != (np.prod(shape),):
            raise ParameterError(f"shape must be the (rows, columns) of a grid, one cell a state; got {shape}.")
        return table.reshape(*shape, *table.shape[1:])


def _answers(function: Callable[[Any], Any], states: Any) -> Floats:
    return numbers("The answers", [function(state) for state in states], "numbers, or equally many for each state")


def question(source: Any, *methods: str) -> Callable[[Any], Any] | None:
    """The first of these methods that the source has, or the source if it is a function. None for an array."""
    for method in methods:
        if hasattr(source, method):
            return getattr(source, method)  # type: ignore[no-any-return]
    if hasattr(source, "agent_step"):
        wanted = " or ".join(f"{method}(observation)" for method in methods)
        raise ParameterError(f"{type(source).__name__} has no {wanted}. Pass a function of the observation instead.")
    return source if callable(source) else None


def state_values(
    source: Any,
    space: Space | None = None,
    *,
    at: Sequence[float | None] | None = None,
    shape: tuple[int, int] | None = None,
    resolution: int | None = None,
) -> Floats:
    """The array that `plot_values` draws for these arguments: an agent's `value`, or its highest `action_values`."""
    ask = question(source, "value", "action_values")
    return States(source, space, at).table(None if ask is None else lambda s: np.max(ask(s)), shape, resolution)
