"""How the built-in maps see observations: as points in a box. A Discrete state is a point on a line."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, Discrete, ProtocolError, TaskError, compiled
from gluerl.spaces import Floats, Space

UNBOUNDED = 1e37  # Some libraries write "unbounded" as the largest float32.
MOST_DENSE = 2**20
"""The limit on features that are all worked out at every step, or that each need a place in a table."""


@compiled
class Vectors:
    def point(self, observation: Any) -> Any:
        return observation


@compiled
class States:
    def point(self, observation: int) -> tuple[float]:
        return (float(observation),)


def reader(space: Space) -> States | Vectors:
    return States() if isinstance(space, Discrete) else Vectors()


@compiled(boundscheck=False, constants=("dimensions",))
class Inputs:
    """Reads observations as points, and maps the box's corners onto `start` and `start + length`."""

    def __init__(self, space: Space, box: Box | None = None, start: float = 0.0, length: float = 1.0) -> None:
        self.reader, self.dimensions = reader(space), dimensions(space)
        self.origin = np.zeros(self.dimensions) if box is None else box.low.copy()
        self.width = np.ones(self.dimensions) if box is None else widths(box)
        self.start, self.length = start, length
        self.point = np.zeros(self.dimensions)

    def read(self, observation: Any) -> Floats:
        """The point, in an array that the next call overwrites."""
        given, point = self.reader.point(observation), self.point
        if len(given) != self.dimensions:
            raise ProtocolError("This feature map encodes {} number(s); got {}.", self.dimensions, len(given))
        for axis in range(self.dimensions):
            if not math.isfinite(given[axis]):
                raise ProtocolError("A feature map cannot place {} on axis {}.", given[axis], axis)
            point[axis] = self.start + self.length * ((given[axis] - self.origin[axis]) / self.width[axis])
        return point


def dimensions(space: Space) -> int:
    return 1 if isinstance(space, Discrete) else space.size


def widths(box: Box) -> Floats:
    return np.where(box.high > box.low, box.high - box.low, 1.0)


def centre_and_radius(box: Box) -> tuple[Floats, Floats]:
    """What maps [−1, 1] onto each axis: 0 and 1 for one that is unbounded, or has no width."""
    bounded = (np.maximum(-box.low, box.high) < UNBOUNDED) & (box.low < box.high)
    low, high = np.where(bounded, box.low, -1.0), np.where(bounded, box.high, 1.0)
    return (low + high) / 2, (high - low) / 2


def ranges(features: Any, space: Space, margin: float = 0.0, needed: Any = True) -> Box:
    """The task's ranges, or the map's own `low` and `high`.

    Args:
        margin: How far a Discrete space reaches beyond its first and last state.
        needed: For each axis, whether it must be bounded.
    """
    name = type(features).__name__
    task = Box(-margin, space.n - 1 + margin) if isinstance(space, Discrete) else space
    box = Box(task.low if features.low is None else features.low, task.high if features.high is None else features.high)
    if box.size == 1:
        box = Box(box.low.repeat(task.size), box.high)
    if box.size != task.size:
        raise TaskError(f"{name} was given ranges for {box.size} axes, but the task has {task.size}.")
    if unbounded := np.flatnonzero((np.maximum(-box.low, box.high) > UNBOUNDED) & needed).tolist():
        raise TaskError(
            f"{name} cannot cover the unbounded axes {unbounded} of {box}. "
            f"Give it finite ranges: {name}(low=[...], high=[...])."
        )
    return box


def each_axis(features: object, name: str, value: ArrayLike, axes: int) -> Any:
    """A parameter that was given for all axes or for each, as a list with one entry an axis."""
    given = np.ravel(value)
    if len(given) not in (1, axes):
        raise TaskError(f"{type(features).__name__} was given {name} for {len(given)} axes, but the task has {axes}.")
    return np.broadcast_to(given, axes).tolist()


def entries(value: Any) -> list[Any]:
    """A parameter that is one thing or several, for checking each."""
    return list(np.ravel(np.array(value, dtype=object)))


def require_few(features: object, count: int, repair: str) -> int:
    if count > MOST_DENSE:
        raise TaskError(f"{type(features).__name__} would have over {MOST_DENSE:,} features, its limit. {repair}")
    return count


def lattice(features: object, counts: list[int], repair: str) -> Floats:
    """Every row of whole numbers below the counts, with the last axis changing fastest."""
    size = require_few(features, math.prod(counts), repair)
    return (np.arange(size)[:, None] // (size // np.cumprod(counts)) % counts).astype(np.float64)
