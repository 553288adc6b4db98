"""RL-Glue's values, made of ints, doubles and chars, and how they map to and from our spaces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from gluerl.errors import ProtocolError
from gluerl.spaces import Box, Discrete, Space
from gluerl.values import fresh_array, numbers

MOST_ITEMS = 1_000_000
"""Of each of the three kinds in one value, as in RL-Glue."""
MOST_COMBINATIONS = 2**24
"""Of several int dimensions that still count as one `Discrete`. A larger table would not fit in memory."""

Range: TypeAlias = tuple[float | None, float | None]
"""Both ends are included. An end may be infinite, or None where it is not stated."""


@dataclass(slots=True)
class Value:
    """An observation or an action as RL-Glue passes it."""

    ints: Sequence[int] = ()
    doubles: Sequence[float] = ()
    chars: bytes = b""


@dataclass(frozen=True)
class Layout:
    """The dimensions that a task spec declares for its observations or its actions.

    Bounded ints alone make a `Discrete`, numbered from the lows with the last dimension changing fastest.
    All else makes a `Box` of the ints, then the doubles, then the chars as numbers from 0 to 255.
    """

    ints: tuple[Range, ...] = ()
    doubles: tuple[Range, ...] = ()
    chars: int = 0

    @classmethod
    def of(cls, space: Space) -> "Layout":
        if isinstance(space, Discrete):
            return cls(ints=((0, space.n - 1),))
        return cls(doubles=tuple(zip(space.low.tolist(), space.high.tolist(), strict=True)))

    @cached_property
    def space(self) -> Space:
        if self._digits is not None:
            return Discrete(math.prod(size for _, size in self._digits))
        ranges = (*self.ints, *self.doubles, *[(0, 255)] * self.chars)
        lows = [-math.inf if low is None else float(low) for low, _ in ranges]
        return Box(lows, [math.inf if high is None else float(high) for _, high in ranges])

    @cached_property
    def _digits(self) -> list[tuple[int, int]] | None:
        """The low and the size of each dimension, if the values can be numbered."""
        if self.doubles or self.chars:
            return None
        digits, count = [], 1
        for low, high in self.ints:
            if low is None or high is None or math.isinf(high - low):
                return None
            digits.append((int(low), int(high - low) + 1))
            count *= digits[-1][1]
            if count > (2**62 if len(self.ints) == 1 else MOST_COMBINATIONS):
                return None
        return digits

    @cached_property
    def _span(self) -> range:
        """The ints of the commonest layout, one bounded int, which takes a short cut. Empty for any other."""
        low, size = self._digits[0] if self._digits and len(self._digits) == 1 else (0, 0)
        return range(low, low + size)

    def decode(self, value: Value, what: str = "Got the value") -> Any:
        """The member of `space` that stands for a value: an int or a new array. `what` begins the complaint."""
        ints, doubles, chars = value.ints, value.doubles, value.chars
        if len(ints) == 1 and (number := int(ints[0])) in self._span and not (len(doubles) or chars):
            return number - self._span.start
        if len(ints) != len(self.ints) or len(doubles) != len(self.doubles) or len(chars) > self.chars:
            raise ProtocolError(
                f"{what} with {len(ints)} int(s), {len(doubles)} double(s) and {len(chars)} char(s), "
                f"but the task spec declares {len(self.ints)}, {len(self.doubles)} and {self.chars}."
            )
        if self._digits is None:
            return fresh_array((*ints, *doubles, *chars.ljust(self.chars, b"\0")))
        index = 0
        for number, (low, size) in zip(ints, self._digits, strict=True):
            if not low <= number < low + size:
                raise ProtocolError(f"{what} {number}, but the task spec declares the range {low} to {low + size - 1}.")
            index = index * size + int(number) - low
        return index

    def decode_terminal(self, value: Value) -> Any:
        """As `decode`, but zeros stand in for what does not fit.

        No agent sees a terminal observation, so environments send empty ones, or states outside their own ranges.
        """
        try:
            member = self.decode(value)
            if np.isfinite(member).all():
                return member
        except ProtocolError:
            pass
        return 0 if isinstance(self.space, Discrete) else np.zeros(self.space.size)

    def encode(self, member: Any, what: str = "Got the value") -> Value:
        """The value that a member of `space` stands for. A `Box`'s ints and chars are rounded."""
        if type(member) is int and (number := self._span.start + member) in self._span:
            return Value((number,))
        if self._digits is not None:
            if member not in self.space:
                raise ProtocolError(f"{what} {member!r}, which is not in {self.space}.")
            index, ints = int(member), []
            for low, size in reversed(self._digits):
                index, digit = divmod(index, size)
                ints.append(low + digit)
            return Value(tuple(reversed(ints)))
        vector = numbers(member)
        first, last = len(self.ints), len(self.ints) + len(self.doubles)
        if len(vector) != last + self.chars:
            raise ProtocolError(f"{what} {member!r}, but the task spec declares {last + self.chars} number(s).")
        if not (first or self.chars):
            return Value((), vector)
        try:
            return Value(tuple(map(round, vector[:first])), vector[first:last], bytes(map(round, vector[last:])))
        except (ValueError, OverflowError):
            raise ProtocolError(f"{what} {member!r}, but ints must be finite, and chars from 0 to 255.") from None


class Undeclared(Layout):
    """The layout under an empty or private task spec, where plug-ins deal in `Value`s themselves."""

    def decode(self, value: Value, what: str = "Got the value") -> Value:
        return value

    def decode_terminal(self, value: Value) -> Value:
        return value

    def encode(self, member: Any, what: str = "Got the value") -> Value:
        if not isinstance(member, Value):
            raise ProtocolError(
                f"{what} {member!r}, but with no task spec to go by, it must be a Value(ints, doubles, chars)."
            )
        return member
