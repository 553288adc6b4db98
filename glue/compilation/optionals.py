"""Lets code use an attribute that may be None as the value that it holds, which Numba often will not.

Tests against None, assignments and calls of our own functions see it as it is. Every other use checks it first.
"""

import operator
from typing import Any

from numba.core import ir, ir_utils, types

from gluerl.compilation.attributes import present
from gluerl.compilation.flow import INDEXING, Editor, assigned, operation, statements, used
from gluerl.compilation.kinds import Kind, is_mutable, required
from gluerl.compilation.objects import objects_in
from gluerl.compilation.sources import CLOSURE, Source


def unwrap(editor: Editor, arguments: tuple[Kind, ...]) -> None:
    objects = frozenset().union(*map(objects_in, arguments))
    attributes = {name for o in objects for name, slot in o.slots.items() if isinstance(slot.kind, types.Optional)}
    methods = {name for o in objects for name in o.members}
    optional: set[str] = set()
    in_tuples = any(_has_optional_items(slot.kind) for o in objects for slot in o.slots.values())

    def may_be_none(value: Any) -> bool:
        if isinstance(value, ir.Arg):
            return isinstance(arguments[value.index], types.Optional)
        if isinstance(value, ir.Var):
            return value.name in optional
        if operation(value) == "static_getitem" and isinstance(whole := editor.definition(value.value), ir.Arg):
            captured = whole.name == CLOSURE
            return captured and isinstance(arguments[whole.index][value.index], types.Optional)
        if editor.method(value)[1] == "get":
            return len(value.args) == 1
        return operation(value) == "getattr" and value.attr in attributes

    assignments = [statement for statement in statements(editor.function) if isinstance(statement, ir.Assign)]
    while new := {a.target.name for a in assignments if may_be_none(a.value)} - optional:
        optional |= new

    def tolerates_none(value: Any) -> bool:
        if operation(value) == "binop":
            compared = value.fn in (operator.eq, operator.ne)
            return compared or value.fn in (operator.is_, operator.is_not)
        if operation(value) == "call":
            callee = editor.definition(value.func)
            if isinstance(callee, ir.Global):
                return callee.value is bool or isinstance(callee.value, Source)
            return operation(callee) == "getattr" and callee.attr in methods
        return isinstance(value, ir.Var)

    def visit(statement: Any) -> None:
        if isinstance(statement, ir.SetAttr) or tolerates_none(assigned(statement)):
            return
        checked = {
            v.name: editor.emit(editor.call("present", present, v)) for v in used(statement) if v.name in optional
        }
        if checked and isinstance(statement, ir.Assign):
            statement.value = ir_utils.replace_vars_inner(statement.value, checked)
        elif checked:
            ir_utils.replace_vars_stmt(statement, checked)

    def visit_item(statement: Any) -> None:
        """`after[0]`, where `after` came out of a stored transition."""
        value = assigned(statement)
        if operation(value) in (*INDEXING, "exhaust_iter"):
            if operation(editor.definition(value.value)) == "static_getitem":
                value.value = editor.emit(editor.call("present", present, value.value))

    if optional:
        editor.rewrite(visit)
    if in_tuples:
        editor.rewrite(visit_item)


def _has_optional_items(kind: Kind) -> bool:
    if isinstance(kind := required(kind), types.BaseTuple):
        return any(isinstance(item, types.Optional) or _has_optional_items(item) for item in kind)
    return is_mutable(kind) and _has_optional_items(kind.dtype)
