"""Conversions of what plug-ins return. Compiled code knows each value's type, and uses `compilation.idioms`."""

from typing import Any

import numpy as np

from gluerl.errors import ProtocolError
from gluerl.spaces import Floats

NOT_A_STEP = "env_step must return Step(reward, observation, terminal), or a tuple in that order; got {!r}."
NOT_A_VECTOR = "A value in a Box must be a flat array, list or tuple of numbers; got {!r}."


def four_fields(step: Any) -> tuple[Any, Any, Any, Any]:
    """An environment's answer as (reward, observation, terminal, truncated)."""
    if isinstance(step, tuple):
        if len(step) == 4:
            return step
        if len(step) == 3:
            return (*step, False)
    raise ProtocolError(NOT_A_STEP, step)


def numbers(vector: Any) -> Any:
    """A vector as something that can be indexed for floats, as cheaply as possible. It may share memory."""
    values = vector.tolist() if isinstance(vector, np.ndarray | np.generic) else vector
    try:
        return tuple(map(float, values if isinstance(values, tuple | list) else [values]))
    except (TypeError, ValueError):
        raise ProtocolError(NOT_A_VECTOR, vector) from None


def fresh_array(vector: Any) -> Floats:
    """The result of `numbers` as an array that nothing else refers to."""
    return np.array(vector, dtype=np.float64)
