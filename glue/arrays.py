"""Checks for the arrays that users hand in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import ParameterError
from gluerl.spaces import Floats

SLACK = 1e-6
"""How far from 1 probabilities may sum. They are then scaled to sum to 1."""


def finite_array(name: str, value: Any, most_axes: int | None = None, *, positive: bool = False) -> Floats:
    """The value as an array of floats, which may share its memory."""
    try:
        array = np.asarray(value)
        if value is None or array.dtype.kind in "SU":
            raise TypeError
        if array.dtype.kind != "c":
            array = np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise ParameterError(f"{name} must be an array of numbers, in equally long rows; got {value!r:.80}.") from None
    if array.dtype.kind == "c":
        raise ParameterError(f"{name} must be real, not complex. If its imaginary parts are rounding, pass its .real.")
    if most_axes is not None and array.ndim > most_axes:
        form = "a list" if most_axes == 1 else "a list, or of rows"
        raise ParameterError(f"{name} must have the form of {form}; got the shape {array.shape}.")
    if not (good := (array > 0) & (array < np.inf) if positive else np.isfinite(array)).all():
        place = np.argwhere(~good)[0].tolist()
        found = f"{array[tuple(place)]}{f' at {place}' * bool(place)}"
        raise ParameterError(f"{name} must be finite{' and above 0' * positive}; got {found}.")
    return array


def observation_rows(name: str, value: Any, size: int) -> Floats:
    """A sequence of observations of `size` numbers, as a new matrix."""
    expected = f"{name} must be a sequence of observations, each of {size} number{'s' * (size > 1)}"
    try:
        rows = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ParameterError(f"{expected}; {error}") from None
    if rows.ndim == 1 and (size == 1 or not rows.size):
        rows = rows.reshape(-1, size)
    if rows.shape[1:] != (size,):
        raise ParameterError(f"{expected}; got an array of shape {rows.shape}.")
    return rows


def indices(name: str, value: Any, count: int, dtype: type = np.int64) -> NDArray[Any]:
    """The value as an array of whole numbers from 0 to `count` − 1."""
    is_whole = isinstance(value, np.ndarray) and value.dtype.kind in "biu"
    if dtype is not np.bool_ and (is_whole or isinstance(value, list | tuple)) and np.asarray(value).dtype == np.bool_:
        raise ParameterError(f"{name} must hold numbers, not true and false. np.flatnonzero turns a mask into them.")
    array = value if is_whole else finite_array(name, value)
    if (bad := (array < 0) | (array >= count) | (False if is_whole else array % 1 != 0)).any():
        raise ParameterError(f"{name} must hold whole numbers from 0 to {count - 1:,}; got {array[bad][0]:g}.")
    return np.asarray(array, dtype)


def distributions(name: str, chances: Floats) -> Floats:
    """Probabilities along the last axis, scaled to sum to 1."""
    sums = chances.sum(axis=-1, keepdims=True)
    if (bad := (np.abs(sums[..., 0] - 1) > SLACK) | (chances < 0).any(axis=-1)).any():
        row = f"row {bad.argmax()} of " if bad.ndim else ""
        raise ParameterError(
            f"Probabilities are at least 0 and sum to 1, but {row}{name} sums to {sums[bad][0, 0]:.9g} "
            f"and its least is {chances[bad][0].min():g}."
        )
    return np.asarray(chances / sums)
