"""Indexes an array with a list, or with a tuple whose length is known only at run time, as in `q[tuple(bins)]`.

Whether that gives a number or a row must be settled when compiling. It is judged from what is done with the result,
and the tuple's length is checked against the judgement each time.
"""

from functools import cache
from typing import Any

import numpy as np
from numba.core import ir, types
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from gluerl.compilation import units
from gluerl.compilation.conversions import conversion
from gluerl.compilation.flow import INDEXING, Editor, assigned, attribute_name, operation
from gluerl.compilation.idioms import absolute
from gluerl.compilation.idioms_numpy import as_array, clip
from gluerl.compilation.kinds import Kind, is_open
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Source, source_of
from gluerl.errors import CompileError

TAKE_ROWS = (len, sum, max, min, any, all, list, tuple, sorted, enumerate, zip, np.dot, np.array, np.copy)
ON_ITEMS = (np.where, np.isclose, np.round, abs, absolute, clip)
ADVICE = ("add [:] after the index", "put float(...) or int(...) around it")


def rewrite(editor: Editor, source: Source, own_methods: set[str]) -> None:
    rows: dict[str, bool] = {}

    def visit(statement: Any) -> None:
        access = statement if isinstance(statement, ir.SetItem) else assigned(statement)
        if access is not statement and operation(access) != "getitem":
            return
        index = editor.definition(access.index)
        if (
            isinstance(index, ir.Const | ir.Global)
            or operation(index) == "build_tuple"
            or editor.callee(index) is slice
        ):
            return
        made = editor.function._definitions[(access.target if access is statement else access.value).name]
        if any(
            _is_collection(editor, editor.definition(value) if isinstance(value, ir.Var) else value) for value in made
        ):
            return  # Numba may have yet to learn its type, and from this very statement.
        if access is statement:  # `q[s] += ...` has just read the same place.
            array, row = access.target, rows.get(access.index.name, _is_made_as_array(editor, access.value))
        else:
            evidence = _is_row(editor, statement.target, own_methods, set())
            array, row = access.value, operation(index) != "binop" if evidence is None else evidence
            rows[access.index.name] = row
        converter = _converter(row, source.function.__qualname__)
        access.index = editor.emit(editor.call("subscript", converter, array, access.index))

    editor.rewrite(visit)


def _is_collection(editor: Editor, value: Any) -> bool:
    return operation(value) in ("build_list", "build_map") or editor.callee(value) is dict


def _is_made_as_array(editor: Editor, variable: Any) -> bool:
    value = editor.definition(variable)
    return operation(value) == "build_list" or any(editor.callee(value) is f for f in (np.zeros, np.ones, np.array))


def _is_row(editor: Editor, variable: Any, own_methods: set[str], seen: set[str]) -> bool | None:
    """None if it is only handed on."""
    verdicts: list[bool | None] = []
    seen.add(variable.name)
    for user in editor.users(variable):
        use = assigned(user)
        callee = editor.callee(use)
        if isinstance(user, ir.SetItem):
            verdicts.append(user.target.name in editor.copies(variable))
        elif operation(use) in INDEXING:
            verdicts.append(use.value.name in editor.copies(variable))
        elif operation(use) in ("getattr", "getiter", "exhaust_iter"):
            verdicts.append(attribute_name(use) != "item")
        elif operation(use) in ("binop", "inplace_binop", "unary") or _is_elementwise(callee):
            if user.target.name not in seen:
                verdicts.append(_is_row(editor, user.target, own_methods, seen))
        elif operation(use) == "cast" or isinstance(callee, Source) or editor.method(use)[1] in own_methods:
            verdicts.append(None)
        elif callee in (max, min):
            verdicts.append(len(use.args) == 1)
        else:
            from_numpy = str(getattr(callee, "__module__", "")).startswith("numpy") and not isinstance(callee, type)
            verdicts.append(callee in TAKE_ROWS or from_numpy or editor.method(use)[1] == "choice")
    return True if True in verdicts else None if verdicts and False not in verdicts else False


def _is_elementwise(function: Any) -> bool:
    function = function.function if isinstance(function, Source) else function
    return isinstance(function, np.ufunc) or any(function is known for known in ON_ITEMS)


@cache
def _converter(row: bool, function: str) -> Any:
    @intrinsic
    def subscript(typing_context: Any, array: Kind, index: Kind) -> Any:
        if isinstance(array, types.Array) and isinstance(index, types.List):
            unit = units.unit(source_of(as_array).digest, (index,))
            signature = unit.signature.return_type(array, index)
            return signature, lambda context, builder, _, arguments: unit.call(context, builder, arguments[1:])
        if not (isinstance(array, types.Array) and is_open(index)):
            return conversion(array, index, index)
        if index.dtype != types.int64:
            raise because("an index holds floats. Use .astype(int) or int(...)")
        length = max(1, array.ndim - row)
        complaint = (
            f"In {function}, a {array.ndim}-D array is indexed with a tuple(...) that was taken to have {length} "
            f"items, so as to give {'a row' if row else 'a number'}, and it has not. If it gives "
            f"{'a number' if row else 'a row'}, {ADVICE[row]}. Otherwise write the items out, as in [s[0], s[1]]."
        )
        return types.UniTuple(types.int64, length)(array, index), _fixer(index, length, complaint)

    return subscript


def _fixer(kind: Kind, length: int, complaint: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return items_of(context, builder, kind, arguments[1], length, CompileError, complaint)

    return generate


def items_of(context: Any, builder: Any, kind: Kind, value: Any, length: int, error: type, complaint: str) -> Any:
    """A tuple of any length as one of this length, or else the error."""
    items = ListInstance(context, builder, types.List(kind.dtype), builder.extract_value(value, 0))
    with builder.if_then(builder.icmp_signed("!=", items.size, items.size.type(length)), likely=False):
        context.call_conv.return_user_exc(builder, error, (complaint,))
    values = [items.getitem(items.size.type(position)) for position in range(length)]
    return context.make_tuple(builder, types.UniTuple(kind.dtype, length), values)
