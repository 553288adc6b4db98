"""The native twins of Python's lists, dicts, sets and deques. One object has one twin, however many places hold it."""

import ctypes
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.core import types

from gluerl.compilation.kinds import FACTORIES, Container, Kind, conform, is_mutable
from gluerl.compilation.objects import size_of
from gluerl.compilation.slots import Column, Place, accessors, function_for, get_value, put_value
from gluerl.compilation.sources import SOURCES

SCALARS = (float, int, str, np.generic)
OVERHEAD = 32
"""A collection takes as long to move as this many more items would."""


class Carrier:
    """Moves the contents of one type of collection, as a list of keys and a list of items.

    An item that is itself a collection travels as the address of a place that holds it.
    """

    def __init__(self, kind: Kind) -> None:
        place, self.size, self.nested = Place(kind), size_of(kind), is_mutable(kind.dtype)
        self.release = accessors(kind, False).release
        keyed = isinstance(kind, Container) and kind.flavour != "deque"
        self.keys = Column(kind.keys if keyed else types.int64)
        self.items = Column(types.int64 if self.nested else kind.dtype)
        self.width = len(kind.dtype) if isinstance(kind.dtype, types.BaseTuple) else 1
        self.fill: Callable[..., None]
        self.contents: Callable[[int], tuple[list[Any], list[Any]]]
        if isinstance(kind, Container) or self.nested:
            from gluerl.compilation import idioms_twins

            self.fill = function_for(idioms_twins.fill, place, self.keys, self.items)
            self.contents = function_for(idioms_twins.contents, place)
        else:
            put, get = function_for(put_value, place, types.UniTuple(self.items, 1)), function_for(get_value, place)
            self.fill = lambda address, keys, items: put(address, (items,))
            self.contents = lambda address: ([], get(address))
        if self.nested:
            carrier(kind.dtype)


carrier = cache(Carrier)


class Twin(NamedTuple):
    original: Any
    kind: Kind
    only_appended: bool
    place: Any
    """Holds the twin, whatever compiled code rebinds."""


class Twins:
    def __init__(self) -> None:
        self.known: dict[int, Twin] = {}
        """By the id of the original."""
        self.frozen: set[int] = set()
        """The ids of collections that compiled code holds as tuples, and so must not change by another name."""
        self.extended: set[int] = set()
        """The ids of the lists that have been given what compiled code appended."""
        self.items = 0
        """A measure of the work of taking them all to machine code and back."""

    def place_of(self, original: Any, kind: Kind, only_appended: bool = False) -> int | None:
        """The address of its twin. None if it, or something in it, already has a twin of another type."""
        if (twin := self.known.get(id(original))) is None:
            moves = carrier(kind)
            keys, items = _columns([] if only_appended else original)
            self.items += OVERHEAD + len(keys) + len(items) * moves.width
            if moves.nested and None in (items := [self.place_of(item, kind.dtype) for item in items]):
                return None
            twin = self.known[id(original)] = Twin(
                original, kind, only_appended, ctypes.create_string_buffer(moves.size)
            )
            moves.fill(ctypes.addressof(twin.place), conform(keys, moves.keys), conform(items, moves.items))
        return ctypes.addressof(twin.place) if (twin.kind, twin.only_appended) == (kind, only_appended) else None

    def freeze(self, value: Any) -> bool:
        """Note the collections in a value that is held as a tuple, and tell whether there are any."""
        if not isinstance(value, tuple | list | set):
            return False
        inner = sum(map(self.freeze, value))
        self.items += len(value) if inner or not isinstance(value, tuple) else 0
        if not isinstance(value, tuple):
            self.frozen.add(id(value))
        return inner > 0 or not isinstance(value, tuple)

    def pull(self, owned: Callable[[Any], Any]) -> Callable[[int, Kind], Any]:
        """Bring the originals up to date. Returns a function that gives the Python object for what a place holds."""
        objects = {0: None} | {_identity(ctypes.addressof(twin.place)): twin.original for twin in self.known.values()}

        def update(original: Any, kind: Kind, address: int, only_appended: bool = False) -> None:
            keys, items = carrier(kind).contents(address)
            items = [value_at(item, kind.dtype) for item in items] if is_mutable(kind.dtype) else owned(items)
            if not only_appended:
                _refill(original, keys, items)
            elif id(original) not in self.extended:  # After Ctrl-C, all this is done again.
                self.extended.add(id(original))
                original += items

        def value_at(address: int, kind: Kind) -> Any:
            if (identity := _identity(address)) not in objects:
                objects[identity] = _empty(kind, address)
                update(objects[identity], kind, address)
            return objects[identity]

        for original, kind, only_appended, place in self.known.values():
            update(original, kind, ctypes.addressof(place), only_appended)
        return value_at

    def release(self) -> None:
        self.frozen.clear()
        self.extended.clear()
        self.items = 0
        while self.known:
            _, twin = self.known.popitem()
            carrier(twin.kind).release(ctypes.addressof(twin.place))


def _identity(address: int) -> int:
    """A collection starts with the address of its memory; None starts with zero."""
    return ctypes.c_size_t.from_address(address).value


def _columns(original: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(original, dict):
        return list(original), list(original.values())
    if isinstance(original, set):
        return list(original), [True] * len(original)
    if isinstance(original, deque):
        return [-1 if original.maxlen is None else original.maxlen], list(original)
    return [], original


def _empty(kind: Kind, address: int) -> Any:
    if isinstance(kind, types.List):
        return []
    if kind.flavour == "deque":
        (limit,), _ = carrier(kind).contents(address)
        return deque(maxlen=None if limit < 0 else limit)
    if kind.detail:
        return defaultdict(FACTORIES.get(kind.detail) or SOURCES[kind.detail].function)
    return {} if kind.flavour == "dict" else set()


def _refill(original: Any, keys: list[Any], items: list[Any]) -> None:
    """What is unchanged stays the object that it was: an int among floats, say, or an enum's member."""
    if isinstance(original, set):
        original -= original.difference(keys)
        original.update(keys)
    elif len(original) == len(items) and all(map(_same, _columns(original), (keys, items))):
        return
    elif isinstance(original, dict):
        before = {key: (key, item) for key, item in original.items()}
        original.clear()
        for key, item in zip(keys, items, strict=True):
            key, old = before.get(key, (key, item))
            original[key] = old if _unchanged(old, item) else item
    else:
        original.clear()
        original.extend(items)


def _same(old: Any, new: Any) -> bool:
    return len(old) == len(new) and all(map(_unchanged, old, new))


def _unchanged(old: Any, new: Any) -> bool:
    if isinstance(old, tuple):
        return new is not None and _same(old, new)
    return old is new or (isinstance(old, SCALARS) and bool(old == new))
