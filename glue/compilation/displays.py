"""Gives `{}`, `[]`, `set()`, `deque(...)` and `defaultdict(...)` the type of the place that they are stored in, and
makes constants of captured dicts."""

from collections import defaultdict, deque
from typing import Any

from numba.core import cgutils, ir, types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from gluerl.compilation.conversions import maker, stored, take_fresh
from gluerl.compilation.flow import INDEXING, Editor, assigned, operation
from gluerl.compilation.idioms_sequences import new_deque
from gluerl.compilation.kinds import FACTORIES, Container, Kind, conform, join, kind_of
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Unsupported, source_of

STORING = ("append", "appendleft", "insert", "setdefault", "get")


def rewrite(editor: Editor, own_methods: set[str]) -> None:
    editor.rewrite(lambda statement: _look_up_constant(editor, statement))
    editor.rewrite(lambda statement: _make(editor, statement, own_methods))
    editor.rewrite(lambda statement: _store(editor, statement, own_methods))


def _look_up_constant(editor: Editor, statement: Any) -> None:
    """`SETTINGS["alpha"]` compiles whatever else the dict holds."""
    value = assigned(statement)
    if operation(value) == "getitem" and isinstance(table := editor.constant(value.value), dict):
        if isinstance(key := editor.definition(value.index), ir.Const) and key.value in table:
            if isinstance(item := table[key.value], Unsupported):
                raise because(f"the value for {key.value!r} {item.reason}", statement.loc)
            statement.value = ir.Global("item", item, statement.loc)
            editor.function._definitions[statement.target.name] = [statement.value]


@intrinsic
def _constant(typing_context: Any, values: Kind, keys: Kind) -> Any:
    kind = Container("constant", values.dtype, keys.dtype, len(keys))
    return kind(values, keys), lambda context, builder, _, given: impl_ret_borrowed(
        context, builder, kind, cgutils.make_anonymous_struct(builder, given)
    )


def _make(editor: Editor, statement: Any, own_methods: set[str]) -> None:
    value = assigned(statement)
    callee = editor.callee(value)
    if isinstance(value, ir.Global) and isinstance(value.value, dict):
        if not editor.users(statement.target):
            statement.value = ir.Const(None, statement.loc)
        elif columns := _columns(editor, value.value):
            statement.value = editor.call("constant", _constant, *columns)
    elif callee is deque:
        value.func = editor.emit(ir.Global("deque", source_of(new_deque), statement.loc))
    elif callee is defaultdict:
        factory: Any = editor.constant(value.args[0]) if len(value.args) == 1 else None
        if not any(factory is known for known in FACTORIES.values()):
            raise because("only float, int, list, dict or set can be the factory here. Use .clear()", statement.loc)
        statement.value = editor.call("defaultdict", maker(Container("defaultdict", detail=factory.__name__)))
    elif (operation(value) == "build_map" and not value.items) or (callee in (dict, set) and not value.list_vars()[1:]):
        users = editor.users(statement.target)
        if users and all(_is_stored(editor, user, value, own_methods) for user in users):
            empty = kind_of(set() if callee is set else {})
            statement.value = editor.call("empty", maker(empty))


def _columns(editor: Editor, table: dict[Any, Any]) -> list[Any]:
    """Its values and its keys, if each can be a tuple of one type."""
    columns = list(table.values()), list(table)
    kinds = [join(*map(kind_of, column)) for column in columns]
    if any(kind is None or isinstance(kind, Container | types.Optional) for kind in kinds):
        return []
    tuples = [conform(column, types.UniTuple(kind, len(table))) for column, kind in zip(columns, kinds, strict=True)]
    return [editor.emit(ir.Global("column", column, editor.location)) for column in tuples]


def _is_stored(editor: Editor, user: Any, made: Any, own_methods: set[str]) -> bool:
    if isinstance(user, ir.SetAttr):
        return user.value.is_temp and editor.definition(user.value) is made
    if operation(assigned(user)) == "cast":  # As a defaultdict's factory returns it.
        return True
    _, item = _storing(editor, user, own_methods)
    return item is not None and item.is_temp and editor.definition(item) is made


def _storing(editor: Editor, statement: Any, own_methods: set[str]) -> tuple[Any, Any]:
    """The collection and the item, if the statement puts one into something that may belong to an attribute."""
    collection, name = editor.method(assigned(statement))
    if isinstance(statement, ir.SetItem):
        collection, item = statement.target, statement.value
    elif name in STORING and name not in own_methods and statement.value.args:
        item = statement.value.args[-1]
    else:
        return None, None
    origin = editor.definition(collection)
    held = (
        isinstance(origin, ir.Arg) or operation(origin) in ("getattr", *INDEXING) or editor.method(origin)[1] in STORING
    )
    return (collection, item) if held else (None, None)


def _store(editor: Editor, statement: Any, own_methods: set[str]) -> None:
    collection, item = _storing(editor, statement, own_methods)
    if item is None:
        return
    item, fresh = take_fresh(editor, item, own_methods)
    if fresh:
        item = editor.emit(editor.call("stored", stored, collection, item))
        if isinstance(statement, ir.SetItem):
            statement.value = item
        else:
            statement.value.args = [*statement.value.args[:-1], item]
