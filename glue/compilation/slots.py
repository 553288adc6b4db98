"""Moves one value between Python and a place in native memory."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.extending import intrinsic, register_model, unbox

from gluerl.compilation.executables import Entry, executable
from gluerl.compilation.kinds import Kind, conform
from gluerl.compilation.objects import replace, unbox_address
from gluerl.compilation.sources import source_of

SCALARS: dict[Kind, Any] = {types.float64: ctypes.c_double, types.int64: ctypes.c_int64, types.boolean: ctypes.c_bool}


class Place(types.Type):  # type: ignore[misc]
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        super().__init__(f"place_of_{kind.name}")

    @property
    def key(self) -> object:
        return self.kind


register_model(Place)(models.OpaqueModel)
unbox(Place)(unbox_address)


def _address(context: Any, builder: Any, place: Place, pointer: Any) -> Any:
    return builder.bitcast(pointer, context.get_data_type(place.kind).as_pointer())


@intrinsic
def _store(typing_context: Any, place: Place, value: Kind) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = ir.Constant(context.get_value_type(place.kind), None) if value == types.none else arguments[1]
        replace(context, builder, place.kind, _address(context, builder, place, arguments[0]), given)
        return context.get_dummy_value()

    return types.none(place, value), generate


@intrinsic
def _load(typing_context: Any, place: Place) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.unpack_value(builder, place.kind, _address(context, builder, place, arguments[0]))
        context.nrt.incref(builder, place.kind, value)
        return value

    return place.kind(place), generate


def _put(place: Any, packed: Any) -> None:
    _store(place, packed[0])  # In a tuple, None is not mistaken for a missing value.


def _get(place: Any) -> Any:
    return _load(place)


def _copy(place: Any, other: Any) -> None:
    _store(place, _load(other))


@cache
def _accessor(function: Any, *arguments: Kind) -> Callable[..., Any]:
    return executable(Entry(source_of(function).digest, arguments))


@cache
def _place(kind: Kind) -> Place:
    return Place(kind)


@cache
def _packed(kind: Kind) -> Kind:
    return types.UniTuple(kind, 1)


def put(address: int, kind: Kind, value: Any) -> None:
    if scalar := SCALARS.get(kind):
        scalar.from_address(address).value = conform(value, kind)
    elif kind != types.none:
        _accessor(_put, _place(kind), _packed(kind))(address, (conform(value, kind),))


def get(address: int, kind: Kind) -> Any:
    if scalar := SCALARS.get(kind):
        return scalar.from_address(address).value
    return None if kind == types.none else _accessor(_get, _place(kind))(address)


def copy(address: int, kind: Kind, other: int) -> None:
    """Make one place refer to the same list as another."""
    _accessor(_copy, _place(kind), _place(kind))(address, other)


def releaser(address: int, kind: Kind) -> Callable[[], None]:
    """A function that lets go of what the place holds. It compiles nothing, so a finaliser may call it."""
    clear = _accessor(_put, _place(kind), _packed(types.none))
    return lambda: clear(address, (None,))


def pointers(address: int, count: int = 1) -> Any:
    """The place as raw addresses: those of objects, or the identity of a list."""
    return (ctypes.c_size_t * count).from_address(address)
