"""Gives a collection that was just made the type of the place that it is stored in.

`[]` or `{a: 0}` has a narrower type than the attribute or dict that will hold it. Copying it is sound only because
nothing else refers to it yet.
"""

from functools import cache
from typing import Any

from numba.core import cgutils, types
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from gluerl.compilation import units
from gluerl.compilation.flow import Editor, assigned, operation
from gluerl.compilation.kinds import (
    EMPTY_LIST,
    FACTORIES,
    Container,
    Kind,
    describe,
    holds_open_tuples,
    is_mutable,
    is_open,
    join,
    kind_of,
    required,
)
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Source, source_of

HANDING_ON = {"max", "min", "next", "max_by", "min_by", "max_or", "min_or", "first", "present"}
HANDING_ON |= {"heappop", "heappushpop", "heapreplace"}
"""The functions whose result is a part of what they were given."""


def ours(kind: Kind) -> Kind:
    """The type that an attribute would have for one of Numba's own collections."""
    if isinstance(kind, types.DictType):
        return Container("dict", types.unliteral(kind.value_type), types.unliteral(kind.key_type))
    if isinstance(kind, types.Set):
        return Container("set", types.boolean, kind.dtype)
    # Numba takes `[]` for a list of Optional once it has seen an append.
    return types.List(ours(required(kind.dtype))) if isinstance(kind, types.List) else kind


def default_kind(table: Container) -> Kind:
    """The type of what a defaultdict's factory returns."""
    if table.detail in FACTORIES:
        return kind_of(FACTORIES[table.detail]())
    return ours(types.unliteral(units.unit(table.detail, ()).signature.return_type))


def take_fresh(editor: Editor, variable: Any, own_methods: set[str]) -> tuple[Any, bool]:
    """A value that is about to be stored, and whether nothing else can refer to it. `[]` gets a type."""
    made = editor.function._definitions[variable.name]
    if not variable.is_temp or len(made) != 1:
        return variable, False
    if operation(made[0]) == "build_list" and not made[0].items and not _is_built_up(editor, variable):
        made[0].op = "build_tuple"
        return editor.emit(editor.call("empty_list", empty_list)), True
    made = made[0]
    if operation(made) == "call":
        return variable, _makes_anew(editor, made, own_methods)
    return variable, operation(made) in ("build_list", "build_map", "build_set", "build_tuple", "binop")


def _makes_anew(editor: Editor, call: Any, own_methods: set[str]) -> bool:
    """`max(rows)` and `heappop(queue)`, for instance, do not."""
    if method := editor.method(call)[1]:
        return method in {"copy", "tolist"} - own_methods
    callee = editor.callee(call)
    if isinstance(callee, Source):
        return callee.built_in and callee.function.__name__ not in HANDING_ON
    if binding := editor.definition(call.func) if callee is None else None:
        inner = editor.constant(binding.args[0]) if operation(binding) == "call" and binding.args else None
        return isinstance(inner, Source) and inner.code.co_name.endswith("comp>")
    return callee is not None and getattr(callee, "__name__", "") not in HANDING_ON


def _is_built_up(editor: Editor, variable: Any) -> bool:
    """As a comprehension's list is."""
    return any(operation(assigned(user)) == "getattr" for user in editor.users(variable))


@intrinsic
def empty_list(typing_context: Any) -> Any:
    """`[]`, for a place whose item type is settled elsewhere."""
    return EMPTY_LIST(), lambda context, builder, *_: blank_value(context, builder, EMPTY_LIST)


def blank_value(context: Any, builder: Any, kind: Kind) -> Any:
    if isinstance(kind, types.List):
        return ListInstance.allocate(context, builder, kind, 0).value
    made, model = context.make_helper(builder, kind), context.data_model_manager[kind]
    for index in range(model.field_count):
        made[index] = blank_value(context, builder, model.get_type(index))
    return made._getvalue()


def convert(context: Any, builder: Any, value: Any, given: Kind, wanted: Kind) -> Any:
    """A new reference to the value as the wanted type. Numba's casts cannot do this, since they may not allocate."""
    if given != types.none and isinstance(wanted, types.Optional) and not isinstance(given, types.Optional):
        return context.cast(builder, convert(context, builder, value, given, wanted.type), wanted.type, wanted)
    if isinstance(given, types.Optional) and not isinstance(wanted, types.Optional):
        return convert(context, builder, context.cast(builder, value, given, given.type), given.type, wanted)
    if given != wanted and (is_mutable(wanted) or is_open(wanted)):
        return _copy(context, builder, value, given, wanted)
    if isinstance(given, types.BaseTuple) and holds_open_tuples(wanted):
        parts = zip(cgutils.unpack_tuple(builder, value), given, wanted, strict=True)
        return context.make_tuple(builder, wanted, [convert(context, builder, *part) for part in parts])
    context.nrt.incref(builder, wanted, result := context.cast(builder, value, given, wanted))
    return result


def _copy(context: Any, builder: Any, value: Any, given: Kind, wanted: Kind) -> Any:
    result = blank_value(context, builder, wanted)
    if isinstance(given, types.BaseTuple):
        if not len(given):
            return result
        value = context.cast(builder, value, given, given := types.UniTuple(wanted.dtype, len(given)))
    if isinstance(wanted, Container):
        from gluerl.compilation.containers import FLAVOURS

        if not is_mutable(wanted) or wanted.flavour == "deque" or ours(given).keys != types.none:
            copier = source_of(FLAVOURS[wanted.flavour]._copy_from)
            units.unit(copier.digest, (wanted, given)).call(context, builder, [result, value])
    elif is_mutable(given.dtype) and given.dtype != wanted.dtype:  # A copy would no longer share its rows.
        raise because(f"{describe(given)} is stored where {describe(wanted)} belongs. Keep to one type")
    elif given.dtype != types.none:
        source, target = ListInstance(context, builder, given, value), ListInstance(context, builder, wanted, result)
        target.resize(source.size)
        with cgutils.for_range(builder, source.size) as loop:
            item = context.cast(builder, source.getitem(loop.index), given.dtype, wanted.dtype)
            target.inititem(loop.index, item, incref=True)
    return result


def conversion(first: Kind, value: Kind, wanted: Kind) -> Any:
    """What an intrinsic returns in order to convert the second of its two arguments."""
    return wanted(first, value), lambda context, builder, _, given: convert(context, builder, given[1], value, wanted)


@intrinsic
def stored(typing_context: Any, collection: Kind, value: Kind) -> Any:
    """A fresh value, as an item of the collection."""
    wanted = required(collection).dtype if is_mutable(required(collection)) else None
    copied = (is_mutable(wanted) or holds_open_tuples(wanted)) and join(wanted, ours(value)) == wanted
    return conversion(collection, value, wanted if copied else value)


@intrinsic
def as_item(typing_context: Any, collection: Container, value: Kind) -> Any:
    """Any value, as an item of the collection."""
    return _exactly(collection, value, collection.dtype)


@intrinsic
def as_key(typing_context: Any, collection: Container, key: Kind) -> Any:
    return _exactly(collection, key, collection.keys)


def _exactly(collection: Container, value: Kind, wanted: Kind) -> Any:
    if value != wanted and (is_mutable(wanted) or join(wanted, value) != wanted):
        raise because(f"{describe(collection)} is given {describe(ours(value))}. Keep to one type")
    return conversion(collection, value, wanted)


@cache
def maker(kind: Container) -> Any:
    """A function that makes an empty one."""

    @intrinsic
    def make(typing_context: Any) -> Any:
        return kind(), lambda context, builder, *_: blank_value(context, builder, kind)

    return make
