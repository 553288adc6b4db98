"""Maps Gymnasium's spaces to ours, by laying out their numbers as RL-Glue's ints and doubles."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gluerl.errors import TaskError
from gluerl.protocol.layout import Layout, Range, Value
from gluerl.spaces import Box

Convert: TypeAlias = Callable[[Any], Any] | None
"""None where a value needs no conversion, which saves a call on each step."""


def layout_of(space: spaces.Space[Any]) -> Layout:
    ints: list[Range] = []
    doubles: list[Range] = []
    for leaf in _leaves(space):
        low, high = _bounds(leaf)
        (doubles if _is_real(leaf) else ints).extend(zip(low.ravel().tolist(), high.ravel().tolist(), strict=True))
    return Layout(tuple(ints), tuple(doubles))


def reader(space: spaces.Space[Any], layout: Layout, what: str) -> Convert:
    """Turns their members into ours. `what` begins a complaint."""
    if isinstance(space, spaces.Discrete) and space.start == 0:
        return None
    if isinstance(space, spaces.Box) and isinstance(layout.space, Box):
        return None if len(space.shape) == 1 else np.ravel
    if isinstance(space, spaces.Tuple) and all(isinstance(part, spaces.Discrete) for part in space):
        return lambda member: layout.decode(Value(member), what)

    def read(member: Any) -> Any:
        ints: list[int] = []
        doubles: list[float] = []
        for leaf, part in _parts(space, member):
            (doubles if _is_real(leaf) else ints).extend(np.ravel(part).tolist())
        return layout.decode(Value(ints, doubles), what)

    return read


def writer(space: spaces.Space[Any], layout: Layout, what: str) -> Convert:
    """Turns our members into theirs."""
    if isinstance(space, spaces.Discrete) and space.start == 0:
        return None
    if isinstance(space, spaces.Box) and _is_real(space):
        return lambda member: np.array(member, space.dtype).reshape(space.shape)

    def write(member: Any) -> Any:
        value = layout.encode(member, what)
        return _build(space, iter(value.ints), iter(value.doubles))

    return write


def _leaves(space: spaces.Space[Any]) -> Iterator[spaces.Space[Any]]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _leaves(part)
    else:
        yield space


def _parts(space: spaces.Space[Any], member: Any) -> Iterator[tuple[spaces.Space[Any], Any]]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _parts(part, member[key])
    else:
        yield space, member


def _build(space: spaces.Space[Any], ints: Iterator[int], doubles: Iterator[float]) -> Any:
    if isinstance(space, spaces.Tuple):
        return tuple(_build(part, ints, doubles) for part in space)
    if isinstance(space, spaces.Dict):
        return {key: _build(part, ints, doubles) for key, part in space.items()}
    if isinstance(space, spaces.Discrete):
        return next(ints)
    shape = space.shape or ()
    return np.array([*islice(doubles if _is_real(space) else ints, int(np.prod(shape)))], space.dtype).reshape(shape)


def _is_real(leaf: spaces.Space[Any]) -> bool:
    return np.dtype(leaf.dtype).kind == "f"


def _bounds(leaf: spaces.Space[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if isinstance(leaf, spaces.Discrete):
        return np.array(leaf.start), np.array(int(leaf.start) + int(leaf.n) - 1)
    if isinstance(leaf, spaces.MultiDiscrete):
        return leaf.start, leaf.start + (leaf.nvec - 1)
    if isinstance(leaf, spaces.MultiBinary):
        return np.zeros(leaf.shape, int), np.ones(leaf.shape, int)
    if isinstance(leaf, spaces.Box):
        kind = float if _is_real(leaf) else int
        low, high = leaf.low.astype(kind).astype(object), leaf.high.astype(kind).astype(object)
        huge = float(np.finfo(np.float32).max)  # Many environments write "unbounded" like this.
        low[~leaf.bounded_below | (low <= -huge)], high[~leaf.bounded_above | (high >= huge)] = -np.inf, np.inf
        return low, high
    raise TaskError(
        f"Gymnasium's {type(leaf).__name__} space has no fixed list of numbers. "
        "Wrap the environment in gymnasium.wrappers.TransformObservation or TransformAction to give it one."
    )
