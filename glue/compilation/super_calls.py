"""Makes `super().name` an ordinary attribute of self, under the name that the survey gave it."""

import sys
from typing import Any

from numba.core import byteflow, interpreter, ir

from gluerl.compilation.flow import Editor, assigned, operation
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Source
from gluerl.compilation.survey import defining_class, inherited_name


def resolve(editor: Editor, source: Source) -> None:
    if not source.names.inherited:
        return
    owner, proxies = defining_class(source), set()

    def visit(statement: Any) -> None:
        value = assigned(statement)
        if operation(value) == "call" and editor.constant(value.func) is super:
            if owner is None or (value.args and editor.constant(value.args[0]) is not owner):
                raise because("this form of super() does not compile. Write super() with no arguments", statement.loc)
            proxies.add(statement.target.name)
            statement.value = ir.Const(None, statement.loc)
        elif operation(value) == "getattr" and value.value.name in proxies:
            this = editor.scope.get_exact(source.code.co_varnames[0])
            statement.value = ir.Expr.getattr(this, inherited_name(owner, value.attr), statement.loc)

    editor.rewrite(visit)


# Python 3.12 gave `super().name` an instruction of its own. These teach it to Numba as the call that it stands for.


def _trace(runner: Any, state: Any, instruction: Any) -> None:
    this, cls, function = state.pop(), state.pop(), state.pop()
    proxy, result = state.make_temp(), state.make_temp()
    pushed = [result, state.make_null()] if instruction.arg & 1 else [result]
    for item in pushed if sys.version_info >= (3, 13) else reversed(pushed):
        state.push(item)
    state.append(instruction, function=function, arguments=[cls, this], proxy=proxy, result=result)


def _interpret(self: Any, instruction: Any, function: str, arguments: list[str], proxy: str, result: str) -> None:
    self.store(ir.Expr.call(self.get(function), [self.get(name) for name in arguments], (), loc=self.loc), proxy)
    self.store(ir.Expr.getattr(self.get(proxy), self.code_names[instruction.arg >> 2], loc=self.loc), result)


if not hasattr(byteflow.TraceRunner, "op_LOAD_SUPER_ATTR"):
    byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace
    interpreter.Interpreter.op_LOAD_SUPER_ATTR = _interpret
