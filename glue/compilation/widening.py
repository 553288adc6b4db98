"""Finds the attributes that are given values which their present types cannot hold.

`self.total = 0` is an int until the code is seen to add 0.5 to it; `self.last = None` and `self.seen = []` take
their types from what is later put into them.
"""

import heapq
import operator
from typing import Any

from numba.core import ir, types
from numba.core.errors import TypingError

from gluerl.compilation import conversions
from gluerl.compilation.attributes import ASSIGNERS
from gluerl.compilation.flow import INDEXING, assigned, attribute_name, definition, operation, statements
from gluerl.compilation.kinds import (
    Container,
    Kind,
    describe,
    holding,
    is_mutable,
    is_open,
    join,
    join_known,
    keys_of,
    required,
)
from gluerl.compilation.objects import Object, Widths
from gluerl.compilation.refusals import UNORDERED, because

STRAY = ""
"""In the place of a shape: what is wanted of a collection whose attribute is unknown, by the name of its type."""


def merge(wanted: Widths, more: Widths) -> None:
    for key, kind in more.items():
        joined = join(wanted.get(key, kind), kind)
        wanted[key] = wanted[key] if joined is None else joined


def assign_strays(widths: Widths, wanted: Widths) -> Widths:
    """As a last resort, widen every attribute that may be the collection which a function was handed and added to."""
    wider = {key: kind for key, kind in wanted.items() if key in widths}
    strays = {name: kind for (shape, name), kind in wanted.items() if shape == STRAY}

    def widened(kind: Kind) -> Kind:
        if isinstance(kind, types.Optional):
            return types.Optional(widened(kind.type))
        if not is_mutable(kind):
            return kind
        return strays[kind.name] if kind.name in strays else holding(kind, widened(kind.dtype), keys_of(kind))

    return wider if wider != widths else {key: widened(kind) for key, kind in widths.items()}


class Needs:
    """Adds what a typed function needs to `wanted`."""

    def __init__(self, state: Any, wanted: Widths) -> None:
        self.function, self.typemap, self.wanted = state.func_ir, state.typemap, wanted

    def gather(self) -> None:
        objections = []
        for statement in statements(self.function):
            self.location = statement.loc
            try:
                self.visit(statement)
            except TypingError as objection:  # What follows may yet widen a type, and so answer it.
                objections.append(objection)
        if objections:
            raise objections[0]

    def visit(self, statement: Any) -> None:
        value = assigned(statement)
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            item = self.given(statement.value)
            sliced = isinstance(self.kind_of(index), types.SliceType)
            self.put(statement.target, index, getattr(item, "dtype", None) if sliced else item)
        elif operation(value) in INDEXING:
            self.put(value.value, value.index if value.op == "getitem" else value.index_var, types.none)
        elif operation(value) == "binop" and value.fn is operator.contains:
            self.put(value.lhs, value.rhs, types.none)
        elif operation(value) == "call" and value.args:
            self.visit_call(definition(self.function, value.func), value.args)
        elif operation(value) == "getiter" and isinstance(self.kind_of(value.value), types.Set):
            raise because(UNORDERED, self.location)

    def visit_call(self, callee: Any, arguments: list[Any]) -> None:
        given = self.given(arguments[-1])
        if isinstance(callee, ir.Global) and callee.name == "assign" and callee.value in ASSIGNERS:
            this, name = self.kind_of(arguments[0]), ASSIGNERS[callee.value]
            if given is not None and isinstance(this, Object) and name in this.slots:
                _want(self.wanted, this, name, given, self.location)
        elif (
            isinstance(callee, ir.Global) and callee.value is list and isinstance(self.kind_of(arguments[0]), types.Set)
        ):
            raise because(UNORDERED, self.location)
        elif isinstance(callee, ir.Global) and callee.value is heapq.heappush:
            self.put(arguments[0], None, given)
        elif operation(callee) == "getattr":
            held = self.kind_of(callee.value)
            if callee.attr in ("append", "appendleft", "insert", "setdefault"):
                self.put(callee.value, arguments[0], given)
            elif callee.attr == "extend":
                self.put(callee.value, None, getattr(given, "dtype", None))
            elif callee.attr in ("get", "pop", "add", "discard", "remove") and isinstance(held, Container):
                hint = len(arguments) == 2 and held.dtype == types.none  # As in `d[k] = d.get(k, 0) + 1`.
                self.put(callee.value, arguments[0], given if hint else types.none)

    def kind_of(self, variable: Any) -> Kind | None:
        kind = variable and self.typemap.get(variable.name)
        return types.unliteral(kind) if kind is not None and kind.is_precise() and kind != types.unknown else None

    def held(self, variable: Any) -> Any:
        kind = required(self.kind_of(variable))
        return conversions.ours(kind) if isinstance(kind, types.List) else kind

    def given(self, variable: Any) -> Kind | None:
        """The type of a value before it was converted for its place."""
        return conversions.ours(self.kind_of(self.before(variable, "stored")))

    def before(self, variable: Any, wrapper: str) -> Any:
        """The variable that one of our own calls made this one from."""
        value = variable and definition(self.function, variable)
        callee = definition(self.function, value.func) if operation(value) == "call" else None
        return value.args[-1] if isinstance(callee, ir.Global) and callee.name == wrapper else variable

    def put(self, collection: Any, key: Any, item: Kind | None) -> None:
        """A collection is used with a key, and given an item."""
        if not is_mutable(held := self.held(collection)):
            return
        keyed = isinstance(held, Container) and held.flavour != "deque"
        keys = required(self.kind_of(key)) if keyed else None
        dtype = join_known(held.dtype, types.none if item is None else required(item))
        if keyed and held.detail and dtype is not None:
            dtype = join_known(dtype, conversions.default_kind(held))
        needed = holding(held, dtype, join_known(keys_of(held), types.none if keys is None else keys))
        if needed is None and (keyed or item not in (None, types.none)):
            what = f"given {describe(item)}" if dtype is None else f"given {describe(keys)} as a key"
            raise because(f"{describe(held)} is {what}. Keep to one type", self.location)
        if needed is not None and (needed != held or item not in (None, types.none)):
            self.widen(collection, needed, set())

    def widen(self, variable: Any, needed: Kind, seen: set[str]) -> None:
        """Follow a collection back to the attributes that may hold it."""
        seen.add(variable.name)
        held = self.held(variable)
        for origin in self.function._definitions[variable.name]:
            callee = definition(self.function, origin.func) if operation(origin) == "call" else None
            taken = operation(origin) in INDEXING or attribute_name(callee) in ("get", "setdefault")
            outer: Any = self.held((callee or origin).value) if taken else None
            if sources := self.copied(origin, callee):
                for source in sources:
                    if isinstance(source, ir.Var) and source.name not in seen:
                        self.widen(source, needed, seen)
            elif operation(origin) == "getattr" and isinstance(this := self.kind_of(origin.value), Object):
                _want(self.wanted, this, origin.attr, needed, self.location)
            elif is_mutable(outer) and is_mutable(outer.dtype):
                self.widen((callee or origin).value, holding(outer, needed, keys_of(outer)), seen)
            elif held is None or (held.dtype, keys_of(held)) == (needed.dtype, keys_of(needed)):
                continue
            elif isinstance(held, Container):
                merge(self.wanted, {(STRAY, held.name): needed})
                raise because(f"{describe(held)} must hold more than that. Make it an attribute", self.location)
            else:
                advice = "Start it as [0.0, ...]"
                raise because(f"{describe(needed.dtype)} is put into {describe(held)}. {advice}", self.location)

    @staticmethod
    def copied(origin: Any, callee: Any) -> list[Any]:
        """The variables whose value a definition only hands on."""
        if isinstance(callee, ir.Global) and callee.name == "present":
            return list(origin.args)
        return list(origin.incoming_values) if operation(origin) == "phi" else [origin] * isinstance(origin, ir.Var)


def _want(wanted: Widths, this: Object, name: str, given: Kind, location: Any) -> None:
    if name not in this.slots or given == (held := this.slots[name].kind):
        return
    wider = join(wanted.get((this.shape, name), held), given)
    if wider is None or not _is_data(required(wider)):
        raise because(
            f"`{name}` holds {describe(held)} and is given {describe(given)}. Give it one type from the start", location
        )
    if wider != held:
        wanted[this.shape, name] = wider


def _is_data(kind: Kind) -> bool:
    """Whether a mirror can hand it back to Python."""
    if isinstance(kind, types.BaseTuple):
        return all(_is_data(item) and not (isinstance(item, Container) and is_mutable(item)) for item in kind)
    if is_mutable(kind):
        return _is_data(kind.dtype) and _is_data(keys_of(kind))
    return is_open(kind) or not isinstance(kind, types.Callable | Container | types.DictType | types.Set)
