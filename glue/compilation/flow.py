"""Small tools for reading and editing Numba's intermediate representation of a function."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import ir, ir_utils

INDEXING = ("getitem", "static_getitem")


def statements(function: Any) -> Iterator[Any]:
    for block in function.blocks.values():
        yield from block.body


def definition(function: Any, variable: Any) -> Any:
    """What a variable was assigned, through copies; None if it is assigned more than once."""
    return ir_utils.guard(ir_utils.get_definition, function, variable)


def operation(value: Any) -> str | None:
    """The kind of an expression, such as "call" or "getattr"."""
    return value.op if isinstance(value, ir.Expr) else None


def attribute_name(value: Any) -> str | None:
    return value.attr if operation(value) == "getattr" else None


def assigned(statement: Any) -> Any:
    return statement.value if isinstance(statement, ir.Assign) else None


def is_union(value: Any) -> bool:
    return operation(value) == "binop" and value.fn is operator.or_


def used(statement: Any) -> list[Any]:
    if isinstance(statement, ir.Assign):
        value = statement.value
        return [value] if isinstance(value, ir.Var) else value.list_vars() if isinstance(value, ir.Inst) else []
    return list(statement.list_vars())


class Editor:
    """Visits each statement, and lets the visitor change it or put new ones before it."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self.refresh()

    def refresh(self) -> None:
        self.function._definitions = ir_utils.build_definitions(self.function.blocks)

    def rewrite(self, visit: Callable[[Any], Any]) -> None:
        """`visit` returns a statement to take the old one's place, or None to keep it."""
        for block in self.function.blocks.values():
            self.scope, self.body = block.scope, list[Any]()
            for statement in block.body:
                self.location = statement.loc
                self.body.append(visit(statement) or statement)
            block.body = self.body
        self.refresh()

    def definition(self, variable: Any) -> Any:
        return definition(self.function, variable)

    def constant(self, variable: Any) -> Any:
        """The variable's value, if it is a global."""
        value = self.definition(variable)
        return value.value if isinstance(value, ir.Global) else None

    def assignment(self, value: Any) -> Any:
        return ir.Assign(value, self.scope.redefine("$gluerl", self.location), self.location)

    def emit(self, value: Any) -> Any:
        self.body.append(assignment := self.assignment(value))
        return assignment.target

    def literal(self, value: Any) -> Any:
        return self.emit(ir.Const(value, self.location))

    def copies(self, variable: Any) -> set[str]:
        """The names of a variable and of those that it is copied to."""
        names, copies = {variable.name}, [s for s in statements(self.function) if isinstance(assigned(s), ir.Var)]
        while more := {copy.target.name for copy in copies if copy.value.name in names} - names:
            names |= more
        return names

    def users(self, variable: Any) -> list[Any]:
        """The statements that read a variable, or a copy of it."""
        names = self.copies(variable)
        others = (s for s in statements(self.function) if not isinstance(assigned(s), ir.Var))
        return [statement for statement in others if any(read.name in names for read in used(statement))]

    def sole_user(self, variable: Any) -> Any:
        """The one statement that reads a value which never gets a name, if there is one."""
        users = self.users(variable)
        return users[0] if len(users) == 1 and all(name.startswith("$") for name in self.copies(variable)) else None

    def resume(self, block: Any, length: int) -> None:
        """Cut a block short, and emit what follows into it."""
        block.body = block.body[:length]
        self.scope, self.body, self.location = block.scope, block.body, block.loc

    def callee(self, value: Any) -> Any:
        """The global that an expression calls, if it calls one."""
        return self.constant(value.func) if operation(value) == "call" else None

    def method(self, value: Any) -> tuple[Any, str | None]:
        """The variable and the name of the method that an expression calls, if it calls one."""
        callee = self.definition(value.func) if operation(value) == "call" else None
        return (callee.value, name) if callee and (name := attribute_name(callee)) else (None, None)

    def call(self, name: str, function: Any, *arguments: Any) -> Any:
        callee = self.emit(ir.Global(name, function, self.location))
        return ir.Expr.call(callee, list(arguments), (), self.location)
