"""The everyday NumPy that Numba lacks: lists for arrays, `max(axis=...)`, `astype(int)`, `clip` of a number."""

import operator
from typing import Any

import numpy as np
from numba.core import ir

from gluerl.compilation.flow import Editor, assigned, operation
from gluerl.compilation.kinds import Container
from gluerl.compilation.sources import source_of

TAKE_ARRAYS = (
    np.argmax,
    np.argmin,
    np.argsort,
    np.max,
    np.min,
    np.mean,
    np.std,
    np.sum,
    np.cumsum,
    np.exp,
    np.linalg.norm,
    np.var,
    np.median,
    np.prod,
    np.abs,
    np.sqrt,
    np.log,
    np.flatnonzero,
    np.any,
    np.all,
)
JOIN_ARRAYS = (np.concatenate, np.hstack, np.vstack, np.stack)
MAKE_ARRAYS = (np.array, np.asarray, np.empty, np.full, np.ones, np.zeros, np.zeros_like, np.ones_like)
DTYPES = {int: np.int64, float: np.float64, bool: np.bool_}


def clip(a: Any, a_min: Any, a_max: Any, out: Any = None) -> Any:
    if isinstance(a, int | float):
        raised = a if a_min is None else max(a, a_min)
        return raised if a_max is None else min(raised, a_max)
    return np.clip(a, a_min, a_max, out)


def as_array(value: Any) -> Any:
    if isinstance(value, Container):
        return np.array(list(value))
    if isinstance(value, list | tuple):
        return np.array(value)
    return value


def as_row(value: Any) -> Any:
    return np.array([value]) if isinstance(value, int | float) else as_array(value)


def apart(target: Any, value: Any) -> Any:
    """The value, copied if it is an array that may lie in the target's memory."""
    if isinstance(target, np.ndarray) and isinstance(value, np.ndarray):
        if abs(int(target.ctypes.data) - int(value.ctypes.data)) <= _reach(target) + _reach(value):
            return value.copy()
    return value


def _reach(array: Any) -> int:
    reach = 0
    for axis in range(array.ndim):
        reach += abs(array.strides[axis]) * (array.shape[axis] - 1)
    return reach


def dot(a: Any, b: Any) -> Any:
    """Numba multiplies only floats of one type."""
    return np.dot(np.asarray(as_array(a), np.float64), np.asarray(as_array(b), np.float64))


def ravel_multi_index(multi_index: Any, dims: Any) -> int:
    if len(multi_index) != len(dims):
        raise ValueError("multi_index must have one entry for each of dims")
    index = 0
    for axis in range(len(dims)):
        if not 0 <= multi_index[axis] < dims[axis]:
            raise ValueError("invalid entry in coordinates array")
        index = index * dims[axis] + multi_index[axis]
    return index


def _rows(a: Any, axis: int) -> Any:
    """A matrix whose rows lie along the axis."""
    if not -2 <= axis < 2:
        raise ValueError("axis is out of bounds for array of dimension 2")
    flipped = axis % 2 == 0
    height, width = a.shape
    return (a.T.copy() if flipped else a.copy()).reshape((width, height) if flipped else (height, width))


def max_along(a: Any, axis: int) -> Any:
    return np.array([row.max() for row in _rows(a, axis)])


def min_along(a: Any, axis: int) -> Any:
    return np.array([row.min() for row in _rows(a, axis)])


def mean_along(a: Any, axis: int) -> Any:
    return np.array([row.mean() for row in _rows(a, axis)])


ALONG = {"max": max_along, "min": min_along, "mean": mean_along}


def rewrite_call(editor: Editor, statement: Any, own_methods: set[str]) -> None:
    if operation(call := assigned(statement)) == "binop" and call.fn is operator.matmul:
        statement.value = editor.call("dot", source_of(dot), call.lhs, call.rhs)
    if operation(call) != "call":
        return
    callee, function = editor.definition(call.func), editor.constant(call.func)
    method = callee.attr if operation(callee) == "getattr" and callee.attr not in own_methods else None

    def array(variable: Any) -> Any:
        return editor.emit(editor.call("as_array", source_of(as_row if function is np.hstack else as_array), variable))

    def dtype(variable: Any) -> Any:
        known = isinstance(cls := editor.constant(variable), type) and DTYPES.get(cls)
        return editor.emit(ir.Global("dtype", known, statement.loc)) if known else variable

    if call.args and any(function is known for known in TAKE_ARRAYS):
        call.args = [array(call.args[0]), *call.args[1:]]
    elif call.args and any(function is known for known in JOIN_ARRAYS):
        if (
            operation(parts := editor.definition(call.args[0])) in ("build_list", "build_tuple")
            and call.args[0].is_temp
        ):
            joined = editor.emit(ir.Expr.build_tuple([array(part) for part in parts.items], statement.loc))
            call.args, parts.op, parts.items = [joined, *call.args[1:]], "build_tuple", []
    elif method == "astype" or any(function is known for known in MAKE_ARRAYS):
        call.args, call.kws = list(map(dtype, call.args)), [(keyword, dtype(value)) for keyword, value in call.kws]

    name = method or next((name for name in ALONG if function is getattr(np, name)), None)
    if name in ALONG and [keyword for keyword, _ in call.kws] == ["axis"] and len(call.args) == (method is None):
        matrix = callee.value if method else call.args[0]
        statement.value = editor.call(name, source_of(ALONG[name]), matrix, call.kws[0][1])
