"""Ranges, angles and line segments, in arithmetic that rounds the same compiled and plain."""

import math
from typing import TypeAlias

from gluerl.spaces import Floats

Range: TypeAlias = tuple[float, float]
Point: TypeAlias = tuple[float, float]


def clip(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value


def along(limits: Range, fraction: float) -> float:
    """The number that lies this fraction of the way through a range."""
    low, high = limits
    return low + (high - low) * fraction


def row(vectors: Floats, index: int) -> Point:
    """One vector of a table, as Python floats."""
    return float(vectors[index, 0]), float(vectors[index, 1])


def wrap(angle: float) -> float:
    """The same direction in [−π, π), for an angle less than a turn outside it."""
    if angle >= math.pi:
        return angle - math.tau
    return angle + math.tau if angle < -math.pi else angle


def segments_meet(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the segments ab and cd share a point."""
    return (
        overlap(a[0], b[0], c[0], d[0])
        and overlap(a[1], b[1], c[1], d[1])
        and side(a, b, c) * side(a, b, d) <= 0.0
        and side(c, d, a) * side(c, d, b) <= 0.0
    )


def overlap(a: float, b: float, c: float, d: float) -> bool:
    """Whether some number lies both between a and b and between c and d."""
    return max(a, b) >= min(c, d) and max(c, d) >= min(a, b)


def side(a: Point, b: Point, point: Point) -> float:
    """Positive for a point to the left of the line from a to b, negative to its right, and zero on it."""
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
