"""Makes a function of its own of each lambda, comprehension and nested `def`.

It takes the variables that it closes over as a tuple, in a first argument. They are read where it is used, rather than
where it is made, as in Python. A generator expression returns a list, so it may only go where it is read at once.
"""

import inspect
from types import CellType, CodeType, FunctionType
from typing import Any

from numba.core import ir, ir_utils, postproc
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from gluerl.compilation.bytecode import digest, names_in
from gluerl.compilation.flow import Editor, assigned, attribute_name, operation, statements, used
from gluerl.compilation.kinds import Kind
from gluerl.compilation.objects import Function, Method
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import CLOSURE, SOURCES, Source, source_of

READ_ALL = ("sum", "max", "min", "tuple", "list", "sorted", "set", "fromiter", "extend", "starred")
READ_SOME = ("any", "all", "next")


class Inner(Source):
    def __init__(self, outer: Source, code: CodeType, defaults: tuple[Any, ...], reader: str) -> None:
        vars(self).update(vars(outer))
        self.reader = reader
        """For a generator expression, the built-in that will stop reading it early, if any."""
        self.code = code.replace(co_exceptiontable=b"") if code.co_name == "<genexpr>" else code
        self.names = names_in(code)
        self.lifted = tuple(n for n in code.co_freevars if n not in outer.code.co_freevars or n in outer.lifted)
        cells = tuple(CellType() for _ in code.co_freevars)
        self.function = FunctionType(self.code, outer.function.__globals__, code.co_name, defaults, cells)
        self.digest = digest(outer.digest, self.names.digest, self.lifted, defaults, reader)
        SOURCES[self.digest] = self

    @property
    def signature(self) -> inspect.Signature:
        first = inspect.Parameter(CLOSURE, inspect.Parameter.POSITIONAL_ONLY)
        return inspect.Signature([first, *super().signature.parameters.values()])


def pack(*values: Any) -> Any:
    """A tuple that may hold None, which the arguments of our own functions may be."""
    return values[:]


@intrinsic
def bind(typing_context: Any, function: Function, values: Kind) -> Any:
    method = Method(function.source, values)
    return method(function, values), lambda context, builder, _, given: impl_ret_borrowed(
        context, builder, values, given[1]
    )


def lift(editor: Editor, source: Source) -> None:
    if isinstance(source, Inner) and source.code.co_name == "<genexpr>":
        _gather_what_it_yields(editor, source.reader)
    elif editor.function.is_generator:
        raise because("a function with `yield` does not compile. Have it return a list")
    makers = [s for s in statements(editor.function) if operation(assigned(s)) == "make_function"]
    inners = {id(maker.value): _inner(editor, source, maker) for maker in makers}

    def value_of(variable: Any, within: tuple[Inner, ...] = ()) -> Any:
        if (inner := inners.get(id(editor.definition(variable)))) is None:
            return variable
        if inner in within:
            raise because("recursion does not compile. Write it as a loop", editor.location)
        values = [value_of(editor.scope.get(name), (*within, inner)) for name in inner.lifted]
        function = editor.emit(ir.Global("inner", inner, editor.location))
        packed = editor.emit(
            editor.call("pack", source_of(pack), *values, editor.literal(None))
        )  # Numba takes () for no receiver.
        return editor.emit(editor.call("bind", bind, function, packed))

    def visit(statement: Any) -> None:
        if operation(value := assigned(statement)) == "call" and editor.method(value)[1] != "append":
            closures = {v.name: bound for v in used(statement) if (bound := value_of(v)) is not v}
            statement.value = ir_utils.replace_vars_inner(value, closures)

    if makers:
        editor.rewrite(visit)
        _remove(editor, makers)
    postproc.PostProcessor(editor.function).run()


def _inner(editor: Editor, source: Source, maker: Any) -> Inner:
    made = maker.value
    given = made.defaults and editor.definition(made.defaults)
    if isinstance(given, ir.Const):
        given = [ir.Const(item, maker.loc) for item in given.value]
    elif given:
        given = [editor.definition(item) for item in given.items]
    if not all(isinstance(default, ir.Const) for default in given or ()):
        raise because("a default of this function is not a literal. Use the variable directly", maker.loc)
    reader = reader_of(editor, editor.users(maker.target)[0].target) if made.code.co_name == "<genexpr>" else ""
    if reader is None:
        raise because(
            "a generator expression compiles only inside sum, max, min, any, all, next, sorted, tuple or list. "
            "Use a list comprehension",
            maker.loc,
        )
    return Inner(source, made.code, tuple(default.value for default in given or ()), reader)


def reader_of(editor: Editor, variable: Any) -> str | None:
    """For a value that is read once and at once: the built-in that may stop early, or "" if all of it is read."""
    use = assigned(editor.sole_user(variable))
    reader = editor.definition(use.func) if operation(use) == "call" else None
    name = reader.name.rpartition("_")[2] if isinstance(reader, ir.Global) else attribute_name(reader)
    if name in READ_SOME:
        return name
    spread = operation(use) == "exhaust_iter" or (operation(use) == "call" and use.vararg)
    return "" if name in READ_ALL or spread else None


def _remove(editor: Editor, makers: list[Any]) -> None:
    cells = {id(editor.definition(maker.value.closure)) for maker in makers if maker.value.closure}
    for maker in makers:
        kept = [user for user in editor.users(maker.target) if id(assigned(user)) not in cells]
        if kept:
            raise because(
                "a function that is defined here can be called or passed on, but not kept, returned or chosen "
                "between. Define it in agent_init or env_init",
                kept[0].loc,
            )
    for statement in statements(editor.function):
        if id(assigned(statement)) in cells or any(statement is maker for maker in makers):
            statement.value = ir.Const(None, statement.loc)
    editor.refresh()


def _gather_what_it_yields(editor: Editor, reader: str) -> None:
    """Return the list of what it yields, as far as its reader would go."""
    blocks = editor.function.blocks
    entry, end = blocks[min(blocks)], max(blocks) + 1
    location, items = entry.loc, entry.scope.redefine("$items", entry.loc)
    first = sum(isinstance(assigned(statement), ir.Arg) for statement in entry.body)
    entry.body.insert(first, ir.Assign(ir.Expr.build_list([], location), items, location))
    for block in list(blocks.values()):
        if isinstance(block.terminator, ir.Return):
            block.body[-1] = ir.Jump(end, location)
        for index, statement in enumerate(block.body):
            if isinstance(value := assigned(statement), ir.Yield):
                statement.value = ir.Const(None, location)
                rest = blocks[end + 1] = ir.Block(block.scope, location)
                rest.body = block.body[index:]
                editor.resume(block, index)
                append = editor.emit(ir.Expr.getattr(items, "append", location))
                editor.emit(ir.Expr.call(append, [value.value], (), location))
                truth = editor.emit(editor.call("bool", bool, value.value if reader in ("any", "all") else items))
                targets = {"any": (end, end + 1), "all": (end + 1, end), "next": (end, end + 1)}.get(reader)
                block.body.append(ir.Branch(truth, *targets, location) if targets else ir.Jump(end + 1, location))
                break
    editor.resume(blocks.setdefault(end, ir.Block(entry.scope, location)), 0)
    editor.body.append(ir.Return(editor.emit(ir.Expr.cast(items, location)), location))
    editor.refresh()
