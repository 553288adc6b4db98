"""Rewrites for the places where Numba would silently do something other than Python and NumPy do."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import analysis, ir, types
from numba.cpython.listobj import ListInstance

from gluerl.compilation import idioms, idioms_numpy
from gluerl.compilation.flow import INDEXING, Editor, assigned, operation, used
from gluerl.compilation.kinds import Kind, required
from gluerl.compilation.sources import source_of

_move = ListInstance.move


def _move_and_forget(items: Any, target: Any, source: Any, count: Any) -> None:
    """After `pop(0)`, Numba leaves a second reference to the last item beyond the end, and `append` then frees it."""
    _move(items, target, source, count)
    builder = items._builder
    with builder.if_then(builder.icmp_signed("<", target, source)):
        items.zfill(builder.add(target, count), builder.add(source, count))


ListInstance.move = _move_and_forget


def guard(editor: Editor, kind_of: Callable[[Any], Kind | None]) -> None:
    """`kind_of` gives a variable's type, where that is known before inference."""
    _unassigned_locals(editor)
    editor.rewrite(lambda statement: _power(editor, statement))
    editor.rewrite(lambda statement: _numpy_division(editor, statement, kind_of))
    editor.rewrite(lambda statement: _overlapping_update(editor, statement))


def _unassigned_locals(editor: Editor) -> None:
    """Numba reads them as zero."""
    blocks = editor.function.blocks
    entry = blocks[min(blocks)]
    names = sorted(name for name in _read_before_assigned(blocks) if name.isidentifier())
    flags = {name: entry.scope.redefine(f"{name}_is_assigned", entry.loc) for name in names}

    def visit(statement: Any) -> None:
        for name in {variable.name for variable in used(statement)} & flags.keys():
            message = editor.emit(ir.Const(f"the local variable '{name}' has not been assigned", statement.loc))
            editor.emit(editor.call("check_assigned", source_of(idioms.check_assigned), flags[name], message))
        if isinstance(statement, ir.Assign) and statement.target.name in flags:
            editor.body.append(ir.Assign(ir.Const(True, statement.loc), flags[statement.target.name], statement.loc))

    if flags:
        editor.rewrite(visit)
        first = sum(isinstance(assigned(statement), ir.Arg) for statement in entry.body)
        entry.body[first:first] = [ir.Assign(ir.Const(False, entry.loc), flag, entry.loc) for flag in flags.values()]


def _read_before_assigned(blocks: dict[int, Any]) -> set[str]:
    """The variables that are, on some path from the function's start."""
    uses = analysis.compute_use_defs(blocks)
    live: dict[int, set[str]] = {label: set(names) for label, names in uses.usemap.items()}
    while True:
        before = sum(map(len, live.values()))
        for label, block in blocks.items():
            for successor in block.terminator.get_targets():
                live[label] |= live[successor] - uses.defmap[label]
        if sum(map(len, live.values())) == before:
            return live[min(blocks)]


def _power(editor: Editor, statement: Any) -> None:
    """Numba makes `2 ** -1` zero."""
    value = assigned(statement)
    if operation(value) in ("binop", "inplace_binop") and value.fn in (operator.pow, operator.ipow):
        exponent = editor.definition(value.rhs)
        if not isinstance(exponent, ir.Const):
            editor.emit(editor.call("check_power", source_of(idioms.check_power), value.lhs, value.rhs))
        elif isinstance(exponent.value, int) and exponent.value < 0:
            value.rhs = editor.emit(ir.Const(float(exponent.value), statement.loc))


def _numpy_division(editor: Editor, statement: Any, kind_of: Callable[[Any], Kind | None]) -> None:
    """A NumPy number divided by zero is infinite, which the textbook form of UCB relies on. Numba would raise."""

    def from_numpy(variable: Any, depth: int = 0) -> bool:
        value = editor.definition(variable)
        if depth > 8 or isinstance(required(kind_of(variable)), types.Array):
            return depth <= 8
        if operation(value) in INDEXING:
            return from_numpy(value.value, depth + 1)
        if operation(value) == "binop":
            return from_numpy(value.lhs, depth + 1) or from_numpy(value.rhs, depth + 1)
        return operation(value) == "call" and isinstance(editor.constant(value.func), np.ufunc)

    value = assigned(statement)
    if operation(value) == "binop" and value.fn is operator.truediv:
        if not isinstance(editor.definition(value.rhs), ir.Const) and (from_numpy(value.lhs) or from_numpy(value.rhs)):
            statement.value = editor.call("true_divide", np.true_divide, value.lhs, value.rhs)


def _overlapping_update(editor: Editor, statement: Any) -> None:
    """In `w[1:] += w[:-1]`, NumPy reads the old values, and Numba would read those that it has just written."""
    value = assigned(statement)
    if operation(value) == "inplace_binop" and operation(source := editor.definition(value.rhs)):
        if source.op in INDEXING or (source.op == "getattr" and source.attr == "T"):
            value.rhs = editor.emit(editor.call("apart", source_of(idioms_numpy.apart), value.lhs, value.rhs))
