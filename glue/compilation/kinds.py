"""The machine type of an attribute's value, and the conversions to it and back."""

from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numba import from_dtype
from numba.core import types
from numba.core.registry import cpu_target

from gluerl.compilation.sources import LONGEST_TUPLE, MISSING, is_python_function, source_of

Kind: TypeAlias = Any
"""A Numba type."""

EMPTY_LIST = types.List(types.none)
NUMBERS = (types.boolean, types.int64, types.float64)
SIMPLE = frozenset((float, bool, str, type(None), np.float64, np.int64, np.bool_))
NAMES = {
    types.none: "None",
    types.boolean: "bool",
    types.int64: "int",
    types.float64: "float",
    types.unicode_type: "str",
}


class RngType(types.NumPyRandomGeneratorType):  # type: ignore[misc]
    """A `numpy.random.Generator`, with the idioms that Numba's lacks."""

    def __init__(self) -> None:
        super().__init__("rng")
        self.name = "rng"


RNG = RngType()

FACTORIES = {cls.__name__: cls for cls in (float, int, bool, list, dict, set)}
"""What a `defaultdict` may call, besides a function that compiles."""


class Container(types.IterableType):  # type: ignore[misc]
    """A collection that is built of Numba's lists. `containers` gives it its methods.

    The flavours are "dict", "defaultdict", "set" and "deque"; "tuple", for one whose length is known only at run
    time; "constant", for a captured dict; and a dict's "keys", "values" and "items".
    Keys or items of type `none` are not known yet.
    """

    def __init__(self, flavour: str, dtype: Kind = types.none, keys: Kind = types.none, detail: Any = None) -> None:
        self.flavour, self.dtype, self.keys = flavour, dtype, keys
        self.detail = detail
        """The name or digest of a defaultdict's factory, or the length of a constant."""
        super().__init__(f"{flavour}[{keys}, {dtype}, {detail}]")
        import_module("gluerl.compilation.containers")

    def __reduce__(self) -> Any:
        return Container, self.key

    @property
    def key(self) -> tuple[Any, ...]:
        return self.flavour, self.dtype, self.keys, self.detail

    @property
    def iterator_type(self) -> Kind:
        return import_module("gluerl.compilation.containers").Cursor(self)


class Arrays(list[Any]):
    """What `isinstance` takes a list or tuple of arrays for, in our own compiled functions."""


class Unfilled:
    """Likewise, a collection whose item type is not known."""


def is_open(kind: Kind) -> bool:
    """Whether it is a tuple of any length."""
    return isinstance(kind, Container) and kind.flavour == "tuple"


def holds_open_tuples(kind: Kind) -> bool:
    return is_open(kind) or (isinstance(kind, types.BaseTuple) and any(map(holds_open_tuples, map(required, kind))))


def is_tuple(kind: Kind) -> bool:
    return isinstance(kind, types.BaseAnonymousTuple) or is_open(kind)


def is_mutable(kind: Kind) -> bool:
    """Whether its values are collections that have an identity, which must survive the way to Python and back."""
    return isinstance(kind, types.List) or (
        isinstance(kind, Container) and kind.flavour in ("dict", "defaultdict", "set", "deque")
    )


def holding(kind: Kind, dtype: Kind | None, keys: Kind | None = types.none) -> Kind | None:
    """The same sort of collection with other contents, if it can hold them."""
    if dtype is None or keys is None or isinstance(dtype, types.Optional) or isinstance(keys, types.Optional):
        return None
    return types.List(dtype) if isinstance(kind, types.List) else Container(kind.flavour, dtype, keys, kind.detail)


def keys_of(kind: Kind) -> Kind:
    return kind.keys if isinstance(kind, Container) else types.none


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
        if len(value) > LONGEST_TUPLE or any(kind is None or is_mutable(kind) for kind in kinds):
            return None
        if value and not isinstance(value, tuple):
            return None if (item := join(*kinds)) is None else types.UniTuple(item, len(kinds))
        return types.BaseTuple.from_types(kinds, type(value) if isinstance(value, tuple) else None)
    if type(value) is list:
        return holding(EMPTY_LIST, _common_kind(value))
    if type(value) is deque:
        return holding(Container("deque"), _common_kind(value))
    if type(value) is set:
        return holding(Container("set"), types.boolean, _common_kind(value))
    if type(value) is dict or type(value) is defaultdict:
        factory = getattr(value, "default_factory", None)
        if factory is None or (detail := factory_name(factory)):
            empty = Container("defaultdict", detail=detail) if factory else Container("dict")
            return holding(empty, _common_kind(value.values()), _common_kind(value))
    return None


def _common_kind(items: Iterable[Any]) -> Kind | None:
    kinds = set(map(kind_of, {_outline(item): item for item in items}.values()))
    return types.none if not kinds else None if types.none in kinds else join(*kinds)


def _outline(value: Any) -> object:
    """Values with the same outline have the same kind, which takes far longer to work out."""
    cls = type(value)
    if cls in SIMPLE or (cls is int and -(2**63) <= value < 2**63):
        return cls
    if cls is np.ndarray:
        return value.dtype.str, value.ndim, value.flags.num
    if isinstance(value, tuple):
        return cls, *map(_outline, value)
    return (cls, frozenset(map(_outline, value))) if cls is list else id(value)


def factory_name(factory: Any) -> str | None:
    if is_python_function(factory):
        return source_of(factory).digest
    return factory.__name__ if factory in FACTORIES.values() else None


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
    if is_mutable(first) or is_mutable(second):
        if not _same_sort(first, second):
            return None
        return holding(first, join_known(first.dtype, second.dtype), join_known(keys_of(first), keys_of(second)))
    if is_tuple(first) and is_tuple(second) and (is_open(first) or is_open(second) or len(first) != len(second)):
        fixed = {item for kind in (first, second) if not is_open(kind) for item in kind}
        item = join(*fixed, *(kind.dtype for kind in (first, second) if is_open(kind)))
        return Container("tuple", item) if len(fixed) <= 1 and item in NUMBERS else None
    if all(isinstance(kind, types.BaseTuple) for kind in (first, second)):
        cls = getattr(first, "instance_class", None)
        if len(first) != len(second) or cls is not getattr(second, "instance_class", None):
            return None
        items = [join(*pair) for pair in zip(first, second, strict=True)]
        return None if None in items else types.BaseTuple.from_types(items, cls)
    if all(isinstance(kind, types.Integer) for kind in (first, second)):
        return types.int64
    return cpu_target.typing_context.unify_pairs(first, second)


def _same_sort(first: Kind, second: Kind) -> bool:
    if isinstance(first, Container) and isinstance(second, Container):
        return (first.flavour, first.detail) == (second.flavour, second.detail)
    return isinstance(first, types.List) and isinstance(second, types.List)


def join_known(first: Kind, second: Kind) -> Kind | None:
    """For the contents of collections, where `none` stands for a type that is not known yet."""
    return second if first == types.none else first if second == types.none else join(first, second)


def shows_as(kind: Kind, wide: Kind) -> bool:
    """Whether a value of the wide type can look like this in Python, where empty collections have no item type."""
    if kind in (wide, types.none):
        return True
    if is_mutable(kind):
        return _same_sort(kind, wide) and shows_as(kind.dtype, wide.dtype) and shows_as(keys_of(kind), keys_of(wide))
    if isinstance(kind, types.BaseAnonymousTuple) and is_open(wide):
        return all(item == wide.dtype for item in kind)
    if isinstance(kind, types.BaseAnonymousTuple) and isinstance(wide, types.BaseAnonymousTuple):
        return len(kind) == len(wide) and types.none not in kind and all(map(shows_as, kind, wide))
    return False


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
    if is_open(kind):
        return np.array(value, str(kind.dtype))
    if isinstance(kind, types.List):  # A `Column`, which converts all else itself.
        return [conform(item, kind.dtype) for item in value] if holds_open_tuples(kind.dtype) else value
    return float(value) if isinstance(kind, types.Float) else int(value) if isinstance(kind, types.Integer) else value


def describe(kind: Kind) -> str:
    kind = required(types.unliteral(kind))
    if isinstance(kind, types.List | Container) and kind.dtype == keys_of(kind) == types.none:
        return f"an empty {getattr(kind, 'flavour', 'list')}"
    name = _name(kind)
    return name if kind == types.none else f"an {name}" if name[0] in "aeiou" else f"a {name}"


def _name(kind: Kind) -> str:
    """Much as an annotation would have it."""
    if isinstance(kind, types.Array):
        return f"{kind.ndim}-D array of {kind.dtype}"
    if isinstance(kind, types.List | Container):
        sort = getattr(kind, "flavour", "list")
        parts = [keys_of(kind), *[kind.dtype] * (sort != "set")]
        known = [_name(part) for part in parts if part != types.none] + ["..."] * is_open(kind)
        return f"{sort}[{', '.join(known)}]" if known else sort
    if isinstance(kind, types.BaseTuple):
        return f"tuple[{', '.join(map(_name, kind))}]" if len(kind) < 7 else f"tuple of {len(kind)}"
    return NAMES.get(kind) or str(getattr(kind, "label", kind))
