"""The calls that Numba lacks, or takes only in some forms: `tuple(array)`, `max(..., key=...)`, `f(*state)`."""

import inspect
from typing import Any

import numpy as np
from numba.core import ir, types
from numba.extending import intrinsic

from gluerl.compilation import idioms_builtins
from gluerl.compilation.closures import reader_of
from gluerl.compilation.conversions import conversion, convert
from gluerl.compilation.flow import Editor, assigned, operation
from gluerl.compilation.front_end import starred
from gluerl.compilation.kinds import Kind, is_open, join
from gluerl.compilation.objects import Calls
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import SOURCES, source_of
from gluerl.compilation.subscripts import items_of

REPLACED: dict[tuple[Any, str], Any] = {
    (tuple, ""): idioms_builtins.tuple_of,
    (sum, ""): idioms_builtins.sum_of,
    (np.append, ""): idioms_builtins.append,
    (max, "key"): idioms_builtins.max_by,
    (min, "key"): idioms_builtins.min_by,
    (sorted, "key"): idioms_builtins.sorted_by,
    (max, "default"): idioms_builtins.max_or,
    (min, "default"): idioms_builtins.min_or,
}
"""By function, and by the keyword that calls for it."""


def rewrite(editor: Editor, statement: Any, own_methods: set[str]) -> None:
    if operation(call := assigned(statement)) != "call":
        return
    function, (receiver, method) = editor.callee(call), editor.method(call)
    function = function if callable(function) else None
    keyword = next((keyword for keyword in ("key", "default") if keyword in dict(call.kws)), "")

    def use(idiom: Any) -> None:
        call.func = editor.emit(ir.Global(idiom.__name__, source_of(idiom), statement.loc))

    def through(idiom: Any, value: Any) -> Any:
        return editor.emit(editor.call(idiom.__name__, source_of(idiom), value))

    if function is starred:
        statement.value = _split(editor, *call.args)
    elif call.vararg:
        call.vararg = editor.emit(
            editor.call("spread", _spread, call.func, through(idioms_builtins.tuple_of, call.vararg))
        )
    elif method == "tolist" and method not in own_methods:
        editor.definition(call.func).attr = "ndim"  # Numba types what it no longer needs, and lacks `tolist`.
        statement.value = editor.call("tolist", source_of(idioms_builtins.to_list), receiver)
    elif method == "clear" and method not in own_methods:
        statement.value = editor.call("clear", source_of(idioms_builtins.clear), receiver)
    elif method == "sort" and keyword == "key" and method not in own_methods:
        call.args = [receiver]
        use(idioms_builtins.sort_by)
    elif not call.args:
        return
    elif (function, keyword) in REPLACED:
        if keyword == "key" and len(call.args) > 1:
            call.args = [editor.emit(ir.Expr.build_list(list(call.args), statement.loc))]
        elif function is sum:
            call.args = [editor.emit(editor.call("uniform", _uniform, call.args[0])), *call.args[1:]]
        use(REPLACED[function, keyword])
    elif function is next and _is_generator(editor, call.args[0]):
        use(idioms_builtins.first)
    elif function is map and len(call.args) == 2 and reader_of(editor, statement.target) == "":
        use(idioms_builtins.mapped)
    elif function is list:
        call.args = [editor.emit(editor.call("uniform", _uniform, call.args[0]))]
    elif function in (np.array, np.asarray, np.fromiter):
        _rows_as_tuples(editor, call.args[0])
        call.args = [
            through(idioms_builtins.copied if function is np.array else idioms_builtins.stacked, call.args[0]),
            *call.args[1:],
        ]
        call.func = editor.emit(ir.Global("asarray", np.asarray, statement.loc))


def _rows_as_tuples(editor: Editor, matrix: Any) -> None:
    """In `[[1, 0], [x, 0.5]]` the rows differ in type, which Numba allows only in a tuple. It takes no memory, too."""

    def display(variable: Any) -> Any:
        made = editor.function._definitions[variable.name][0]
        alone = operation(made) == "build_list" and made.items and editor.sole_user(variable)
        return made if alone else None

    if outer := display(matrix):
        rows = [display(row) for row in outer.items]
        for made in (outer, *rows) if all(rows) else (outer,):
            made.op = "build_tuple"


def _is_generator(editor: Editor, variable: Any) -> bool:
    made = editor.definition(variable)
    return operation(made) == "call" and editor.callee(editor.definition(made.func)) is not None


def _split(editor: Editor, values: Any, before: Any, after: Any) -> Any:
    """The parts of `a, *rest, z = values`."""
    head, tail = editor.definition(before).value, editor.definition(after).value
    editor.emit(editor.call("check", source_of(idioms_builtins.check_enough), values, editor.literal(head + tail)))

    def part(index: Any) -> Any:
        return editor.emit(ir.Expr.static_getitem(values, index, editor.literal(index), editor.location))

    rest = editor.emit(
        editor.call("list", list, editor.emit(editor.call("uniform", _uniform, part(slice(head, -tail or None)))))
    )
    return ir.Expr.build_tuple([*map(part, range(head)), rest, *map(part, range(-tail, 0))], editor.location)


@intrinsic
def _uniform(typing_context: Any, items: Kind) -> Any:
    """A tuple of ints and floats as one of floats; anything else as it is."""
    item = join(*map(types.unliteral, items)) if isinstance(items, types.BaseAnonymousTuple) else None
    wanted = items if item is None else types.UniTuple(item, len(items))
    return wanted(items), lambda context, builder, _, given: convert(context, builder, given[0], items, wanted)


@intrinsic
def _spread(typing_context: Any, function: Kind, values: Kind) -> Any:
    """The arguments in `function(*values)`: as many as it has parameters."""
    if not is_open(values):
        return conversion(function, values, values)
    parameters = list(SOURCES[function.source].signature.parameters.values()) if isinstance(function, Calls) else []
    if not parameters or any(
        p.default is not p.empty or p.kind is inspect.Parameter.VAR_POSITIONAL for p in parameters
    ):
        raise because("the number of items after * is not known, and this function takes several. Write them out")
    length = len(parameters) - (function.this is not None)
    complaint = f"{SOURCES[function.source].function.__name__}() takes {length} arguments, and was given another number"
    return types.UniTuple(values.dtype, length)(function, values), lambda context, builder, _, arguments: items_of(
        context, builder, values, arguments[1], length, TypeError, complaint
    )
