"""Moves a value other than a number between Python and a place in native memory."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.cpython.listobj import ListInstance
from numba.extending import NativeValue, intrinsic, register_model, unbox

from gluerl.compilation.executables import Entry, executable
from gluerl.compilation.kinds import Container, Kind, conform, is_mutable, required
from gluerl.compilation.objects import replace, unbox_address
from gluerl.compilation.sources import source_of


class Place(types.Type):  # type: ignore[misc]
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        super().__init__(f"place_of_{kind.name}")

    @property
    def key(self) -> object:
        return self.kind


register_model(Place)(models.OpaqueModel)
unbox(Place)(unbox_address)


class Column(types.List):  # type: ignore[misc]
    """A list on its way from Python. Numba's own would look up each item's type, and insist that they are the same."""

    def __init__(self, dtype: Kind) -> None:
        super().__init__(dtype)
        self.name = f"column_of_{dtype.name}"


register_model(Column)(models.ListModel)


@unbox(Column)
def _unbox_column(kind: Column, given: Any, c: Any) -> Any:
    size = c.pyapi.list_size(given)
    allocated, items = ListInstance.allocate_ex(c.context, c.builder, kind, size)
    failed = cgutils.alloca_once_value(c.builder, c.builder.not_(allocated))
    with c.builder.if_then(allocated, likely=True):
        items.size = size
        with cgutils.for_range(c.builder, size) as loop:
            item = c.unbox(kind.dtype, c.pyapi.list_getitem(given, loop.index))
            with c.builder.if_then(item.is_error, likely=False):
                c.builder.store(cgutils.true_bit, failed)
                loop.do_break()
            items.inititem(loop.index, item.value, incref=False)
    return NativeValue(items.value, c.builder.load(failed))


def _address(context: Any, builder: Any, place: Place, pointer: Any) -> Any:
    return builder.bitcast(pointer, context.get_data_type(place.kind).as_pointer())


@intrinsic
def store(typing_context: Any, place: Place, value: Kind) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = ir.Constant(context.get_value_type(place.kind), None)
        if value != types.none:
            given = context.cast(builder, arguments[1], value, place.kind)
        replace(context, builder, place.kind, _address(context, builder, place, arguments[0]), given)
        return context.get_dummy_value()

    return types.none(place, value), generate


@intrinsic
def load(typing_context: Any, place: Place) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.unpack_value(builder, place.kind, _address(context, builder, place, arguments[0]))
        context.nrt.incref(builder, place.kind, value)
        return value

    return place.kind(place), generate


def put_value(place: Any, packed: Any) -> None:
    store(place, packed[0])  # In a tuple, None is not mistaken for a missing value.


def get_value(place: Any) -> Any:
    return load(place)


def _copy(place: Any, other: Any) -> None:
    store(place, load(other))


def _clear(place: Any) -> None:
    store(place, None)


class Accessors:
    """All are compiled at once, so that none compiles later, in a finaliser or with an exception under way."""

    def __init__(self, kind: Kind, changes: bool) -> None:
        place, self.kind = Place(kind), kind
        self.release = function_for(_clear, place)
        if is_mutable(required(kind)):
            self.copy = function_for(_copy, place, Place(required(kind)))
            """Makes one place refer to the same collection as another. `twins` moves its contents."""
            return
        self.converts = isinstance(kind, types.BaseTuple | Container | types.Optional)
        self._store = function_for(put_value, place, types.UniTuple(kind, 1))
        if changes:
            self.get = function_for(get_value, place)

    def put(self, address: int, value: Any) -> None:
        self._store(address, (conform(value, self.kind) if self.converts else value,))


def function_for(function: Any, *arguments: Kind) -> Callable[..., Any]:
    return executable(Entry(source_of(function).digest, arguments))


accessors = cache(Accessors)
