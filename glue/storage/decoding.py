"""Rebuilds what `encoding` described, in the objects that the caller supplies where there are any.

A file only names classes and functions. They come from the supplied objects, from the modules that define those,
or from GlueRL, so a file cannot have anything else imported or called.
"""

import importlib
import random
import sys
from collections import deque
from collections.abc import Callable
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from gluerl.errors import StorageError
from gluerl.storage.archive import Arrays
from gluerl.storage.encoding import COLLECTIONS, MAPPINGS, attributes_of, name_of

HARMLESS = [tuple, frozenset, list, dict, set, int, float, bool, SimpleNamespace, *set(np.sctypeDict.values())]
BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
SPARSE_ARRAYS = ("coo_array", "csc_array", "csr_array")
OUR_PACKAGES = ("gluerl.agents", "gluerl.environments")


class Decoder:
    """Nothing that was supplied changes until `commit`, so a file that cannot be read loses nothing."""

    def __init__(self, nodes: list[dict[str, Any]], arrays: Arrays) -> None:
        self.nodes, self.arrays = nodes, arrays
        self.built: dict[int, Any] = {}
        self.taken: set[int] = set()
        self.changes: list[Callable[[], object]] = []
        self.known: dict[str, Any] = {name_of(cls): cls for cls in HARMLESS}
        self.packages: set[str] = set()

    def commit(self) -> None:
        for change in self.changes:
            change()

    def trust(self, supplied: Any) -> None:
        for cls in type(supplied).__mro__[:-1]:
            self.known[name_of(cls)] = cls
            if (package := cls.__module__.partition(".")[0]) not in {*sys.stdlib_module_names, "numpy", "gluerl"}:
                self.packages.add(package)

    def find(self, name: str, where: str) -> Any:
        if name in self.known:
            return self.known[name]
        module, _, path = name.partition(":")
        package = module.partition(".")[0]
        if package == "scipy" and path in SPARSE_ARRAYS:
            return getattr(importlib.import_module("scipy.sparse"), path)
        for ours in OUR_PACKAGES if package == "gluerl" else ():
            importlib.import_module(ours)
        if package == "gluerl" or package in self.packages:
            found = reduce(lambda holder, part: getattr(holder, part, None), path.split("."), sys.modules.get(module))
            if callable(found) and name_of(found) == name and (package != "gluerl" or isinstance(found, type)):
                return found
        if where == path:
            raise StorageError(
                f"The saved agent is of your own class {path}, and files hold no code. "
                f"Build one as you did before, and load into that: load(path, into={path.rpartition('.')[2]}(...))."
            )
        raise StorageError(
            f"{where} is your own {path or module}, and files hold no code. "
            "Build an agent as you did before, and load into that: load(path, into=agent)."
        )

    def decode(self, value: Any, supplied: Any, where: str) -> Any:
        """`supplied` is what stands in the same place in the caller's objects, if anything does."""
        if not isinstance(value, dict):
            return value
        if "node" in value:
            number = value["node"]
            if number not in self.built:
                self.build(number, None if id(supplied) in self.taken else supplied, where)
            return self.built[number]
        if "code" in value:
            named = hasattr(supplied, "__name__") or isinstance(supplied, partial)
            return supplied if named and name_of(supplied) == value["code"] else self.find(value["code"], where)
        if "method" in value:
            owner = self.decode(value["of"], getattr(supplied, "__self__", None), where)
            return getattr(owner, value["method"])
        if "dtype" in value:
            return np.dtype(value["dtype"]).type(value["number"]) if "number" in value else np.dtype(value["dtype"])
        if "bytes" in value:
            return bytes.fromhex(value["bytes"])
        if "range" in value:
            return range(*value["range"])
        cls = self.class_of(value["class"], supplied, where)
        if "member" in value:
            return cls[value["member"]]
        if "float" in value:
            return float.__new__(cls, value["float"])
        items = self.each(value["items"], supplied, where)
        return frozenset(items) if cls is frozenset else tuple.__new__(cls, items)

    def class_of(self, name: str, supplied: Any, where: str) -> Any:
        # The script's own module is __main__ in one process and may be imported by name in the next.
        if name_of(type(supplied)).partition(":")[2] == name.partition(":")[2]:
            self.trust(supplied)
            return type(supplied)
        return self.find(name, where)

    def each(self, items: list[Any], supplied: Any, where: str) -> list[Any]:
        given = dict(enumerate(supplied)) if isinstance(supplied, list | tuple) else {}
        return [self.decode(item, given.get(index), f"{where}[...]") for index, item in enumerate(items)]

    def keep(self, number: int, built: Any) -> Any:
        self.built[number] = built
        self.taken.add(id(built))
        return built

    def build(self, number: int, supplied: Any, where: str) -> None:
        node = self.nodes[number]
        kind = node["kind"]
        if kind == "object":
            self.build_object(number, supplied, where)
        elif kind in ("array", "view"):
            self.build_array(number, supplied, where)
        elif kind in COLLECTIONS:
            same = type(supplied) is COLLECTIONS[kind] and getattr(supplied, "maxlen", None) == node["limit"]
            collection = supplied if same else deque(maxlen=node["limit"]) if kind == "deque" else COLLECTIONS[kind]()
            self.refill(self.keep(number, collection), self.each(node["items"], supplied, where))
        elif kind in MAPPINGS:
            mapping = self.keep(number, supplied if type(supplied) is MAPPINGS[kind] else MAPPINGS[kind]())
            if node["factory"]:
                factory = self.decode(node["factory"], getattr(supplied, "default_factory", None), where)
                self.changes.append(partial(setattr, mapping, "default_factory", factory))
            pairs = zip(self.each(node["keys"], None, where), node["values"], strict=True)
            self.refill(mapping, {key: self.decode(v, mapping.get(key), f"{where}[{key!r}]") for key, v in pairs})
        else:
            self.build_generator(number, supplied, where)

    def refill(self, container: Any, content: Any) -> None:
        self.changes += [container.clear, partial(getattr(container, "extend", None) or container.update, content)]

    def build_object(self, number: int, supplied: Any, where: str) -> None:
        cls = self.class_of(self.nodes[number]["class"], supplied, where)
        if type(supplied) is not cls:
            supplied = SimpleNamespace() if cls is SimpleNamespace else object.__new__(cls)
        given, stored = attributes_of(self.keep(number, supplied)), self.nodes[number]["attributes"]
        attributes = {name: self.decode(item, given.get(name), f"{where}.{name}") for name, item in stored.items()}
        if hasattr(supplied, "__dict__"):
            self.refill(vars(supplied), attributes)
        for name in attributes:
            if type(getattr(cls, name, None)).__name__ == "member_descriptor":
                self.changes.append(partial(object.__setattr__, supplied, name, attributes[name]))

    def build_array(self, number: int, supplied: Any, where: str) -> None:
        node = self.nodes[number]
        if node["kind"] == "view":
            base = self.decode(node["of"], getattr(supplied, "base", None), where)
            memory = base if base.flags.c_contiguous else base.T
            array = np.ndarray(node["shape"], _plain_dtype(node["dtype"]), memory, node["offset"], node["strides"])
        else:
            array = self.arrays[node["array"]]
            owned = type(supplied) is np.ndarray and supplied.flags.owndata and supplied.flags.writeable
            if owned and (supplied.shape, supplied.dtype, supplied.strides) == (
                array.shape,
                array.dtype,
                array.strides,
            ):
                self.changes.append(partial(np.copyto, supplied, array))  # The caller may hold it too.
                array = supplied
        if not node["writeable"]:
            self.changes.append(partial(array.setflags, write=False))
        self.keep(number, array)

    def build_generator(self, number: int, supplied: Any, where: str) -> None:
        node = self.nodes[number]
        state = read_alone(self.nodes, self.arrays, node["state"])
        if node["kind"] == "SeedSequence":
            self.keep(number, np.random.SeedSequence(**state))
        elif node["kind"] == "Random":
            self.keep(number, random.Random()).setstate(state)
        else:
            name = BIT_GENERATORS[BIT_GENERATORS.index(state["bit_generator"])]
            bits = getattr(np.random, name)(self.decode(node.get("seeds"), None, where))
            if node["kind"] == "RandomState":
                self.keep(number, np.random.RandomState(bits)).set_state(state)
            else:
                same = isinstance(supplied, np.random.Generator) and type(supplied.bit_generator) is type(bits)
                generator = self.keep(number, supplied if same else np.random.Generator(bits))  # A closure may hold it.
                self.changes.append(partial(setattr, generator.bit_generator, "state", state))


def read_alone(nodes: list[dict[str, Any]], arrays: Arrays, value: Any) -> Any:
    """One value, complete at once, and sharing nothing with what else is read."""
    decoder = Decoder(nodes, arrays)
    built = decoder.decode(value, None, "A part of it")
    decoder.commit()
    return built


def _plain_dtype(name: str) -> np.dtype[Any]:
    if (dtype := np.dtype(name)).hasobject:
        raise ValueError("an array of objects")
    return dtype
