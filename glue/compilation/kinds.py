"""The machine type of an attribute's value, and the conversions to it and back."""

from functools import cache
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numba import from_dtype
from numba.core import types
from numba.core.registry import cpu_target

from gluerl.compilation.sources import LONGEST_TUPLE, MISSING

Kind: TypeAlias = Any
"""A Numba type."""

EMPTY_LIST = types.List(types.none)


class RngType(types.NumPyRandomGeneratorType):  # type: ignore[misc]
    """A `numpy.random.Generator`, with the idioms that Numba's lacks."""

    def __init__(self) -> None:
        super().__init__("rng")
        self.name = "rng"


RNG = RngType()


def kind_of(value: Any, frozen: bool = False) -> Kind | None:
    """None if the value is not plain data. With `frozen`, lists and sets count as tuples, which cannot change."""
    if value is None or value is MISSING:
        return types.none
    if isinstance(value, bool | np.bool_):
        return types.boolean
    if isinstance(value, int | np.integer):
        return types.int64 if -(2**63) <= int(value) < 2**63 else None
    if isinstance(value, float | np.floating):
        return types.float64
    if type(value) is np.ndarray:
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return _array_kind(value.dtype, value.ndim, layout, not flags.writeable)
    if isinstance(value, str):
        return types.unicode_type
    if isinstance(value, np.random.Generator):
        return RNG
    if isinstance(value, tuple) or (frozen and isinstance(value, list | set | frozenset)):
        kinds = [kind_of(item, frozen) for item in islice(value, LONGEST_TUPLE + 1)]
        if len(value) > LONGEST_TUPLE or any(kind is None or isinstance(kind, types.List) for kind in kinds):
            return None
        if value and not isinstance(value, tuple):
            return None if (item := join(*kinds)) is None else types.UniTuple(item, len(kinds))
        return types.BaseTuple.from_types(kinds, type(value) if isinstance(value, tuple) else None)
    if type(value) is list:
        item = join(*{kind_of(item) for item in value}) if value else types.none
        if item is not None and not isinstance(item, types.List | types.Optional) and (item != types.none or not value):
            return types.List(item)
    return None


@cache
def _array_kind(dtype: np.dtype[Any], ndim: int, layout: str, readonly: bool) -> Kind | None:
    if dtype.kind in "biufc" and dtype.isnative and dtype != np.float16:
        return types.Array(from_dtype(dtype), ndim, layout, readonly=readonly)
    return None


def join(*kinds: Kind | None) -> Kind | None:
    """The narrowest type that holds them all, if there is one."""
    if not kinds or None in kinds:
        return None
    joined = kinds[0]
    for kind in kinds[1:]:
        if joined is not None and kind != joined:
            joined = _join_pair(joined, kind)
    return joined


def _join_pair(first: Kind, second: Kind) -> Kind | None:
    if types.none in (first, second) or any(isinstance(kind, types.Optional) for kind in (first, second)):
        joined = join(*(required(kind) for kind in (first, second) if kind != types.none))
        return None if joined is None else types.Optional(joined)
    if isinstance(first, types.List) and isinstance(second, types.List):
        item = join(*(kind.dtype for kind in (first, second) if kind != EMPTY_LIST))
        return None if item is None else types.List(item)
    if all(isinstance(kind, types.BaseTuple) for kind in (first, second)):
        cls = getattr(first, "instance_class", None)
        if len(first) != len(second) or cls is not getattr(second, "instance_class", None):
            return None
        items = [join(*pair) for pair in zip(first, second, strict=True)]
        return None if None in items else types.BaseTuple.from_types(items, cls)
    if all(isinstance(kind, types.Integer) for kind in (first, second)):
        return types.int64
    return cpu_target.typing_context.unify_pairs(first, second)


def required(kind: Kind) -> Kind:
    return kind.type if isinstance(kind, types.Optional) else kind


def conform(value: Any, kind: Kind) -> Any:
    """The value in exactly the form that Numba unboxes as this type."""
    if value is None or value is MISSING:
        return None
    kind = required(kind)
    if isinstance(kind, types.BaseTuple):
        items = [conform(item, item_kind) for item, item_kind in zip(value, kind, strict=True)]
        return (
            getattr(kind, "instance_class", tuple)(*items) if isinstance(kind, types.BaseNamedTuple) else tuple(items)
        )
    if isinstance(kind, types.List):
        return [conform(item, kind.dtype) for item in value]
    return float(value) if isinstance(kind, types.Float) else int(value) if isinstance(kind, types.Integer) else value


def describe(kind: Kind) -> str:
    kind = required(types.unliteral(kind))
    if isinstance(kind, types.Array):
        return f"a {kind.ndim}-D array of {kind.dtype}"
    if isinstance(kind, types.List):
        return f"a list of {kind.dtype}"
    if isinstance(kind, types.BaseTuple):
        return f"a tuple of {len(kind)}"
    names = {types.none: "None", types.int64: "an int", types.float64: "a float", types.unicode_type: "a string"}
    return names.get(kind) or f"a {getattr(kind, 'label', kind)}"
