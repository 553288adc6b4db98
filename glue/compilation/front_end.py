"""Bytecode to Numba's intermediate representation, with the instructions that Numba lacks or gets wrong."""

import dis
import sys
from collections import Counter
from types import CodeType, FunctionType
from typing import Any

from numba.core import bytecode, byteflow, interpreter, ir

from gluerl.compilation.flow import assigned, used
from gluerl.compilation.sources import Source


def translate(state: Any, function: FunctionType) -> None:
    function.__code__ = _without_shortcuts(function.__code__)
    state.func_id = identity = bytecode.FunctionIdentity.from_function(function)
    identity.pysig, identity.arg_names = state.source.signature, list(state.source.signature.parameters)
    identity.arg_count = state.nargs = len(identity.arg_names)
    identity.is_generator &= function.__code__.co_name != "<genexpr>"  # `closures` has it return a list.
    state.bc = bytecode.ByteCode(identity)
    state.func_ir = Interpreter(identity, state.source).interpret(state.bc)


def _without_shortcuts(code: CodeType) -> CodeType:
    """Python 3.14 writes `any(x for ...)` twice, first as a loop for when `any` is the built-in. Jump over that."""
    if sys.version_info < (3, 14):
        return code
    patched = bytearray(code.co_code)
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for copy, constant, test, jump in zip(steps, steps[1:], steps[2:], steps[3:], strict=False):
        if (copy.opname, constant.opname, test.opname) == ("COPY", "LOAD_COMMON_CONSTANT", "IS_OP"):
            high, low = divmod((jump.argval - test.offset) // 2, 256)
            patched[copy.offset : test.offset] = [dis.opmap["EXTENDED_ARG"], high, dis.opmap["JUMP_FORWARD"], low]
    return code.replace(co_code=bytes(patched))


def formatted(value: Any, conversion: str, specification: str) -> None:
    """Stands for a field of an f-string, until `texts` replaces it."""


def joined(*pieces: Any) -> None:
    """Stands for a whole f-string, likewise."""


def starred(values: Any, before: int, after: int) -> None:
    """Stands for the right side of `a, *rest, z = values`, until `builtin_calls` replaces it."""


class Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def __init__(self, identity: Any, source: Source) -> None:
        super().__init__(identity)
        self.source = source

    def init_first_block(self) -> None:
        super().init_first_block()
        for index, name in enumerate(self.source.lifted):
            self.store(ir.Expr.static_getitem(self.get(self.arg_names[0]), index, None, self.loc), name)

    def store(self, value: Any, name: str, redefine: bool = False) -> Any:
        if isinstance(value, ir.FreeVar) and value.name in self.source.lifted:
            value = self.get(value.name)
        return super().store(value, name, redefine)

    def call(self, function: Any, result: str, *arguments: Any) -> Any:
        """Arguments that are not variables are constants."""
        variables = [
            given if isinstance(given, ir.Var) else self.store(ir.Const(given, self.loc), f"{result}.{index}", True)
            for index, given in enumerate(arguments)
        ]
        callee = self.store(ir.Global(function.__name__, function, self.loc), f"{result}.function", True)
        return self.store(ir.Expr.call(callee, variables, (), self.loc), result)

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

    def op_FORMAT_VALUE(
        self, instruction: Any, value: str, res: str, conversion: int = 0, specification: str = "", strvar: str = ""
    ) -> None:
        self.call(
            formatted,
            res,
            self.get(value),
            ["", "!s", "!r", "!a"][conversion],
            specification and self.get(specification),
        )

    op_FORMAT_SIMPLE = op_FORMAT_WITH_SPEC = op_CONVERT_VALUE = op_FORMAT_VALUE

    def op_BUILD_STRING(self, instruction: Any, strings: list[str], tmps: list[str]) -> None:
        self.call(joined, tmps[-1], *map(self.get, strings))

    def op_UNPACK_EX(self, instruction: Any, values: str, parts: str, results: list[str]) -> None:
        whole = self.call(starred, parts, self.get(values), instruction.arg & 255, instruction.arg >> 8)
        for index, result in enumerate(results):
            self.store(ir.Expr.static_getitem(whole, index, None, self.loc), result)


def _trace_format(runner: Any, state: Any, instruction: Any) -> None:
    flags = {"FORMAT_WITH_SPEC": 4}.get(instruction.opname, instruction.arg)
    extras = {"conversion": flags & 3, "specification": state.pop() if flags & 4 else ""} if flags else {}
    result = state.make_temp()
    state.append(instruction, value=state.pop(), res=result, strvar=state.make_temp(), **extras)
    state.push(result)


def _trace_star(runner: Any, state: Any, instruction: Any) -> None:
    results = [state.make_temp() for _ in range((instruction.arg & 255) + 1 + (instruction.arg >> 8))]
    state.append(instruction, values=state.pop(), parts=state.make_temp(), results=results)
    for result in reversed(results):
        state.push(result)


def _trace_super(runner: Any, state: Any, instruction: Any) -> None:
    this, cls, function = state.pop(), state.pop(), state.pop()
    proxy, result = state.make_temp(), state.make_temp()
    pushed = [result, state.make_null()] if instruction.arg & 1 else [result]
    for item in pushed if sys.version_info >= (3, 13) else reversed(pushed):
        state.push(item)
    state.append(instruction, function=function, arguments=[cls, this], proxy=proxy, result=result)


# Numba offers no way to subclass this half. Its own interpreter still refuses what it refused before.
byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace_super
byteflow.TraceRunner.op_UNPACK_EX = _trace_star
for _name in ("FORMAT_VALUE", "FORMAT_WITH_SPEC", "CONVERT_VALUE"):
    setattr(byteflow.TraceRunner, f"op_{_name}", _trace_format)
