"""Bytecode to Numba's intermediate representation, mended for `:=` and for `super()` since Python 3.12."""

import sys
from collections import Counter
from typing import Any

from numba.core import byteflow, interpreter, ir

from gluerl.compilation.flow import assigned, used


class Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def _remove_unused_temporaries(self) -> None:
        """Numba's tidying loses the value of `(x := f())`, which is both assigned and used."""
        body = self.current_block.body
        uses = Counter(variable.name for statement in body for variable in used(statement))
        copied = [value for value in map(assigned, body) if isinstance(value, ir.Var) and value.is_temp]
        if all(uses[value.name] == 1 for value in copied):
            super()._remove_unused_temporaries()

    def op_LOAD_SUPER_ATTR(
        self, instruction: Any, function: str, arguments: list[str], proxy: str, result: str
    ) -> None:
        self.store(ir.Expr.call(self.get(function), [self.get(name) for name in arguments], (), loc=self.loc), proxy)
        self.store(ir.Expr.getattr(self.get(proxy), self.code_names[instruction.arg >> 2], loc=self.loc), result)


def _trace_super(runner: Any, state: Any, instruction: Any) -> None:
    this, cls, function = state.pop(), state.pop(), state.pop()
    proxy, result = state.make_temp(), state.make_temp()
    pushed = [result, state.make_null()] if instruction.arg & 1 else [result]
    for item in pushed if sys.version_info >= (3, 13) else reversed(pushed):
        state.push(item)
    state.append(instruction, function=function, arguments=[cls, this], proxy=proxy, result=result)


byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace_super  # Numba offers no way to subclass this half.
