"""Describes objects as JSON and arrays. What is shared is described once, as a numbered node."""

import enum
import random
from collections import Counter, OrderedDict, defaultdict, deque
from functools import partial
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from gluerl.errors import StorageError
from gluerl.storage.archive import Arrays

MAPPINGS = {cls.__name__: cls for cls in (dict, defaultdict, OrderedDict, Counter)}
COLLECTIONS = {cls.__name__: cls for cls in (list, set, deque)}
CODE = (FunctionType, BuiltinFunctionType, partial, np.ufunc, type(np.sum), type, ModuleType)


def name_of(code: Any) -> str:
    if isinstance(code, partial):
        return f"partial of {name_of(code.func)}"
    return f"{getattr(code, '__module__', None) or ''}:{getattr(code, '__qualname__', code.__name__)}"


def attributes_of(instance: object) -> dict[str, Any]:
    slots = (n for cls in type(instance).__mro__ for n, v in vars(cls).items() if isinstance(v, MemberDescriptorType))
    in_slots = {name: getattr(instance, name) for name in slots if name[:2] != "__" and hasattr(instance, name)}
    return in_slots | getattr(instance, "__dict__", {})


def is_plain_instance(value: object) -> bool:
    """Whether its attributes are all its state, which is so when Python classes are all that it inherits from."""
    heap_type, immutable = 1 << 9, 1 << 8
    bases = type(value).__mro__[:-1]
    return type(value) is SimpleNamespace or all(c.__flags__ & (heap_type | immutable) == heap_type for c in bases)


class Encoder:
    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.arrays: Arrays = []
        self.seen: dict[int, tuple[int, object]] = {}  # Holding the object keeps its id from being reused.

    def encode(self, value: Any, where: str) -> Any:
        """`where` names the value in messages."""
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return {"number": value.item(), "dtype": value.dtype.str}
        if isinstance(value, enum.Enum):
            return {"member": value.name, "class": name_of(type(value))}
        if isinstance(value, float):
            return {"float": float(value), "class": name_of(type(value))}
        if isinstance(value, tuple | frozenset):
            return {"items": self.each(value, where), "class": name_of(type(value))}
        if isinstance(value, bytes):
            return {"bytes": value.hex()}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if isinstance(value, np.dtype) and value.fields is None:
            return {"dtype": value.str}
        if isinstance(value, MethodType):
            return {"method": value.__name__, "of": self.encode(value.__self__, where)}
        if isinstance(value, CODE) or hasattr(value, "py_func"):
            return {"code": name_of(value)}
        if id(value) not in self.seen:
            self.seen[id(value)] = len(self.nodes), value
            self.nodes.append(node := {})
            node.update(self.describe(value, where))
        return {"node": self.seen[id(value)][0]}

    def each(self, items: Any, where: str) -> list[Any]:
        return [self.encode(item, where) for item in items]

    def describe(self, value: Any, where: str) -> dict[str, Any]:
        kind = type(value).__name__
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return self.describe_array(value, where)
        if type(value) is COLLECTIONS.get(kind):
            return {"kind": kind, "items": self.each(value, f"{where}[...]"), "limit": getattr(value, "maxlen", None)}
        if type(value) is MAPPINGS.get(kind):
            factory = self.encode(getattr(value, "default_factory", None), where)
            keys, values = self.each(value, f"a key of {where}"), self.each(value.values(), f"{where}[...]")
            return {"kind": kind, "keys": keys, "values": values, "factory": factory}
        if isinstance(value, np.random.Generator):
            seeds = self.encode(value.bit_generator.seed_seq, where)
            return {"kind": "Generator", "state": self.encode(value.bit_generator.state, where), "seeds": seeds}
        if isinstance(value, np.random.RandomState):
            return {"kind": "RandomState", "state": self.encode(value.get_state(legacy=False), where)}
        if type(value) is random.Random:
            return {"kind": "Random", "state": self.encode(value.getstate(), where)}
        if isinstance(value, np.random.SeedSequence):
            return {"kind": "SeedSequence", "state": self.encode(value.state, where)}
        if is_plain_instance(value):
            attributes = {name: self.encode(item, f"{where}.{name}") for name, item in attributes_of(value).items()}
            return {"kind": "object", "class": name_of(type(value)), "attributes": attributes}
        raise StorageError(
            f"Cannot store {where}, a {kind}. Stored state is numbers, text, arrays, generators, "
            "and containers and plain objects of those."
        )

    def describe_array(self, array: Any, where: str) -> dict[str, Any]:
        base, writeable = array.base, array.flags.writeable
        if type(base) is np.ndarray and (base.flags.c_contiguous or base.flags.f_contiguous) and array.size:
            # A view must come back as a view, or writes to one array would stop showing in the other.
            offset = array.ctypes.data - base.ctypes.data
            layout = {"dtype": array.dtype.str, "shape": array.shape, "strides": array.strides, "offset": offset}
            if array.dtype.fields is None:
                return {"kind": "view", "of": self.encode(base, where), "writeable": writeable} | layout
        self.arrays.append(array)
        return {"kind": "array", "array": len(self.arrays) - 1, "writeable": writeable}
