"""Teaches Numba the `Container` types, whose methods and operators are plain Python in `idioms_dict` and its like.

Numba's typed.Dict would need its key and value types up front, and knows no defaults.
"""

import operator
from types import FunctionType
from typing import Any

from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.cpython.listobj import ListInstance
from numba.extending import NativeValue, box, lower_builtin, lower_getattr_generic, register_model, unbox

from gluerl.compilation import idioms_dict, idioms_sequences, units
from gluerl.compilation.kinds import Container, Kind, describe, is_open
from gluerl.compilation.objects import Method
from gluerl.compilation.refusals import UNORDERED, because
from gluerl.compilation.sources import source_of

FLAVOURS: dict[str, Any] = idioms_dict.FLAVOURS | idioms_sequences.FLAVOURS
OPERATORS: dict[Any, str] = {
    len: "__len__",
    bool: "__bool__",
    hash: "_hash",
    operator.not_: "_is_empty",
    operator.getitem: "__getitem__",
    operator.setitem: "__setitem__",
    operator.delitem: "__delitem__",
    operator.contains: "__contains__",
}


def _fields(kind: Container) -> dict[str, Kind]:
    """The first one is never rebound, so its address identifies the collection."""
    numbers = types.List(types.int64)
    if kind.flavour == "constant":
        return {"_items": types.UniTuple(kind.dtype, kind.detail), "_keys": types.UniTuple(kind.keys, kind.detail)}
    items = {"_items": types.List(kind.dtype)}
    if kind.flavour in idioms_sequences.FLAVOURS:
        return items if is_open(kind) else items | {"_state": numbers}
    return items | {"_keys": types.List(kind.keys), "_hashes": numbers, "_slots": numbers}


@register_model(Container)
class ContainerModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Container) -> None:
        super().__init__(manager, kind, [(name[1:], field) for name, field in _fields(kind).items()])


def _method(kind: Container, name: str) -> str:
    cls = FLAVOURS[kind.flavour]
    if not isinstance(getattr(cls, name, None), FunctionType):
        known = ", ".join(name for name in dir(cls) if name[0] != "_")
        if kind.flavour == "constant":
            raise because(f"a global dict cannot change, and has only {known}. Keep it in an attribute")
        raise because(
            f"`{name}` of {describe(kind)} does not compile. Write it with indexing, a loop, or {known or 'len'}"
        )
    return source_of(getattr(cls, name)).digest


@infer_getattr
class ContainerAttributes(AttributeTemplate):  # type: ignore[misc]
    key = Container

    def generic_resolve(self, kind: Container, name: str) -> Kind | None:
        if name in (fields := _fields(kind)):
            return fields[name]
        if isinstance(found := getattr(FLAVOURS[kind.flavour], name, None), property):
            return units.unit(source_of(found.fget).digest, (kind,)).signature.return_type
        return Method(_method(kind, name), kind)


@lower_getattr_generic(Container)
def _read(context: Any, builder: Any, kind: Container, value: Any, name: str) -> Any:
    if name in (fields := _fields(kind)):
        return impl_ret_borrowed(context, builder, fields[name], builder.extract_value(value, list(fields).index(name)))
    if isinstance(found := getattr(FLAVOURS[kind.flavour], name), property):
        return units.unit(source_of(found.fget).digest, (kind,)).call(context, builder, [value])
    return impl_ret_borrowed(context, builder, kind, value)


def _unit(function: Any, arguments: tuple[Kind, ...]) -> units.Unit | None:
    arguments = tuple(map(types.unliteral, arguments))
    if (
        function in idioms_sequences.PAIRED
        and any(map(is_open, arguments))
        and idioms_sequences.common_kind(*arguments)
    ):
        return units.unit(source_of(idioms_sequences.PAIRED[function]).digest, arguments)
    if function in OPERATORS and arguments and isinstance(arguments[0], Container):
        return units.unit(_method(arguments[0], OPERATORS[function]), arguments)
    return None


def _register(function: Any) -> None:
    @infer_global(function)
    class Operator(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            unit = _unit(function, arguments)
            return unit and unit.signature.replace(pysig=None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        unit = _unit(function, signature.args)
        return unit and unit.call(context, builder, arguments)

    lower_builtin(function, Container, types.VarArg(types.Any))(generate)
    if function in idioms_sequences.PAIRED:
        lower_builtin(function, types.BaseTuple, Container)(generate)


for _function in OPERATORS | idioms_sequences.PAIRED:
    _register(_function)


class Cursor(types.SimpleIteratorType):  # type: ignore[misc]
    """Goes through the positions that `_after` gives, and yields what `_at` finds there."""

    def __init__(self, kind: Container) -> None:
        if kind.flavour == "set":
            raise because(UNORDERED)
        self.kind = kind
        self.at = units.unit(_method(kind, "_at"), (kind, types.int64))
        super().__init__(f"cursor_{kind.name}", self.at.signature.return_type)


@register_model(Cursor)
class CursorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, cursor: Cursor) -> None:
        members = [("over", cursor.kind), ("length", types.int64), ("position", types.EphemeralPointer(types.int64))]
        super().__init__(manager, cursor, members)


@lower_builtin("getiter", Container)
def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.over, cursor.position = arguments[0], cgutils.alloca_once_value(builder, cgutils.intp_t(-1))
    cursor.length = units.unit(_method(signature.args[0], "__len__"), signature.args).call(context, builder, arguments)
    return impl_ret_borrowed(context, builder, signature.return_type, cursor._getvalue())


@lower_builtin("iternext", Cursor)
@iternext_impl(RefType.NEW)
def _advance(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    kind, cursor = signature.args[0].kind, context.make_helper(builder, signature.args[0], arguments[0])
    after = units.unit(_method(kind, "_after"), (kind, types.int64, types.int64))
    position = after.call(context, builder, [cursor.over, builder.load(cursor.position), cursor.length])
    result.set_valid(found := builder.icmp_signed(">=", position, cgutils.intp_t(0)))
    with builder.if_then(found):
        builder.store(position, cursor.position)
        result.yield_(signature.args[0].at.call(context, builder, [cursor.over, position]))


@box(Container)
def _box_tuple(kind: Container, value: Any, c: Any) -> Any:
    if not is_open(kind):
        raise because(f"{describe(kind)} cannot be printed, raised or returned to Python. Keep it in an attribute")
    items = c.box(types.List(kind.dtype), c.builder.extract_value(value, 0))
    result = c.pyapi.sequence_tuple(items)
    c.pyapi.decref(items)
    return result


@unbox(Container)
def _unbox_tuple(kind: Container, array: Any, c: Any) -> Any:
    """`conform` has made an array of it."""
    vector, made = types.Array(kind.dtype, 1, "C"), c.context.make_helper(c.builder, kind)
    native = c.unbox(vector, array)
    numbers = c.context.make_array(vector)(c.context, c.builder, native.value)
    allocated, items = ListInstance.allocate_ex(c.context, c.builder, types.List(kind.dtype), numbers.nitems)
    with c.builder.if_then(allocated, likely=True):
        items.size = numbers.nitems
        cgutils.memcpy(c.builder, items.data, numbers.data, numbers.nitems)
    made.items = items.value
    c.context.nrt.decref(c.builder, vector, native.value)
    return NativeValue(made._getvalue(), c.builder.or_(native.is_error, c.builder.not_(allocated)))
