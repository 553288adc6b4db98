"""The compiled half of `twins`: builds a collection from its keys and items, and takes one apart."""

from typing import Any

from numba.core import types
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from gluerl.compilation.conversions import blank_value
from gluerl.compilation.kinds import Kind, is_mutable
from gluerl.compilation.slots import load, store


@intrinsic
def _blank(typing_context: Any, place: Kind) -> Any:
    return place.kind(place), lambda context, builder, *_: blank_value(context, builder, place.kind)


@intrinsic
def _arrived(typing_context: Any, items: Kind, given: Kind) -> Any:
    """An item for a list: the value given, or the collection at that address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[1]
        if is_mutable(items.dtype):
            address = builder.inttoptr(value, context.get_data_type(items.dtype).as_pointer())
            value = context.unpack_value(builder, items.dtype, address)
        context.nrt.incref(builder, items.dtype, value)
        return value

    return items.dtype(items, given), generate


@intrinsic
def _leaving(typing_context: Any, items: Kind, index: Kind) -> Any:
    """An item of a list, or its address if it is a collection."""
    nested = is_mutable(items.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        native = ListInstance(context, builder, items, arguments[0])
        if nested:
            return builder.ptrtoint(native._gep(arguments[1]), context.get_value_type(types.int64))
        native.incref_value(value := native.getitem(arguments[1]))
        return value

    return (types.int64 if nested else items.dtype)(items, types.int64), generate


def _items(collection: Any) -> Any:
    return collection if isinstance(collection, list) else collection._items


def _adopt(collection: Any, keys: Any) -> None:
    if not isinstance(collection, list):
        collection._adopt(keys)


def _tidy(collection: Any) -> Any:
    return () if isinstance(collection, list) else collection._tidy()


def fill(place: Any, keys: Any, given: Any) -> None:
    collection = _blank(place)
    items = _items(collection)
    for item in given:
        items.append(_arrived(items, item))
    _adopt(collection, keys)
    store(place, collection)


def contents(place: Any) -> Any:
    collection = load(place)
    keys, items = _tidy(collection), _items(collection)
    return keys, [_leaving(items, index) for index in range(len(items))]
