"""Finds the attributes that are given values which their present types cannot hold.

`self.total = 0` is an int until the code is seen to add 0.5 to it; `self.last = None` and `self.seen = []` take
their types from what is later put into them.
"""

from typing import Any

from numba.core import ir, types

from gluerl.compilation.attributes import ASSIGNERS
from gluerl.compilation.flow import definition, operation, statements
from gluerl.compilation.kinds import Kind, describe, join, required
from gluerl.compilation.objects import Object, Widths, objects_in
from gluerl.compilation.refusals import because


def merge(wanted: Widths, more: Widths) -> None:
    for key, kind in more.items():
        wanted[key] = join(wanted.get(key, kind), kind) or wanted[key]


def gather(state: Any, wanted: Widths) -> None:
    """Add what a typed function needs to `wanted`."""

    def kind_of(variable: Any) -> Kind | None:
        kind = state.typemap.get(variable.name)
        return types.unliteral(kind) if kind is not None and kind.is_precise() and kind != types.unknown else None

    def put_item(container: Any, item: Kind | None, location: Any) -> None:
        if item is None or not isinstance(kind := required(state.typemap.get(container.name)), types.List):
            return
        origin = definition(state.func_ir, container)
        while operation(origin) == "call" and len(origin.args) == 1:  # Through the check for None.
            origin = definition(state.func_ir, origin.args[0])
        if operation(origin) == "getattr" and isinstance(this := kind_of(origin.value), Object):
            if origin.attr in this.slots:
                return _want(wanted, this, origin.attr, types.List(item), location)
        if kind.is_precise() and join(kind.dtype, item) != kind.dtype:
            raise because(f"{describe(item)} is put into a list of {kind.dtype}. Start it as [0.0, ...]", location)

    for statement in statements(state.func_ir):
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            item = kind_of(statement.value)
            put_item(statement.target, item.dtype if isinstance(item, types.List) else item, statement.loc)
        elif isinstance(statement, ir.Assign) and operation(call := statement.value) == "call" and call.args:
            callee, given = definition(state.func_ir, call.func), kind_of(call.args[-1])
            if isinstance(callee, ir.Global) and callee.name == "assign" and callee.value in ASSIGNERS:
                this, name = kind_of(call.args[0]), ASSIGNERS[callee.value]
                if given is not None and isinstance(this, Object) and name in this.slots:
                    _want(wanted, this, name, given, call.loc)
            elif operation(callee) == "getattr" and callee.attr in ("append", "insert", "extend"):
                put_item(callee.value, getattr(given, "dtype", None) if callee.attr == "extend" else given, call.loc)


def _want(wanted: Widths, this: Object, name: str, given: Kind, location: Any) -> None:
    held = this.slots[name].kind
    if given == held:
        return
    wider = join(wanted.get((this.shape, name), held), given)
    if wider is None or objects_in(required(wider)) or isinstance(required(wider), types.Callable):
        raise because(
            f"`{name}` holds {describe(held)} and is given {describe(given)}. Give it one type from the start", location
        )
    if isinstance(getattr(required(wider), "dtype", None), types.List):
        raise because(f"`{name}` is a list of lists, which does not compile. Use tuples or a NumPy array", location)
    if wider != held:
        wanted[this.shape, name] = wider
