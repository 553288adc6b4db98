"""Puts the values that a function captured in the place of its globals and closure variables."""

from typing import Any

from numba.core import ir
from numba.core.registry import cpu_target

from gluerl.compilation import idioms
from gluerl.compilation.bytecode import Chain
from gluerl.compilation.flow import Editor, is_union, operation, statements, used
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Source, Unsupported, is_built_in


def substitute(editor: Editor, source: Source) -> dict[str, Chain]:
    """Return the dotted name that each substituted variable stands for."""
    if line := source.names.nonlocal_line:
        location = ir.Loc(source.code.co_filename, line)
        raise because("a `nonlocal` variable cannot change in compiled code. Keep it in an attribute", location)
    chains: dict[str, Chain] = {}

    def visit(statement: Any) -> None:
        if not isinstance(statement, ir.Assign):
            return
        value = statement.value
        if isinstance(value, ir.Global | ir.FreeVar):
            chain: Chain = (value.name,)
        elif operation(value) == "getattr" and value.value.name in chains:
            chain = (*chains[value.value.name], value.attr)
        else:
            return
        if chain in source.captured:
            chains[statement.target.name] = chain
            replacement = idioms.replacement(source.captured[chain], source)
            statement.value = ir.Global("_".join(chain), replacement, statement.loc)

    editor.rewrite(visit)
    return chains


def drop_unused(editor: Editor) -> None:
    """Blank the tuples and unions of classes that a folded `isinstance` has left behind."""
    while True:
        needed = _needed(editor)
        unused = [
            statement
            for statement in statements(editor.function)
            if isinstance(statement, ir.Assign) and statement.target.is_temp and statement.target.name not in needed
            if operation(statement.value) == "build_tuple" or is_union(statement.value)
        ]
        if not unused:
            return
        for statement in unused:
            statement.value = ir.Const(None, statement.loc)


def _needed(editor: Editor) -> set[str]:
    return {variable.name for statement in statements(editor.function) for variable in used(statement)}


def refuse_unsupported(editor: Editor, chains: dict[str, Chain]) -> None:
    """Refuse what compiled code would really use, and drop what only led to something else."""
    needed = _needed(editor)

    def visit(statement: Any) -> None:
        if not isinstance(statement, ir.Assign):
            return
        name, value = statement.target.name, statement.value
        if isinstance(value, ir.Global):
            if name not in needed:
                statement.value = ir.Const(None, statement.loc)
            elif name in chains and (reason := _objection(value.value)):
                raise because(f"`{'.'.join(chains[name])}` {reason}", statement.loc)

    editor.rewrite(visit)


def _objection(value: Any) -> str | None:
    if isinstance(value, Unsupported):
        return value.reason
    if isinstance(value, dict):
        return "holds values of mixed types, or other dicts. Look it up with a literal key, or keep it in an attribute"
    if value is hasattr or value is getattr or value is setattr:
        return "does not compile. Start the attribute as None, and test `is None`"
    if getattr(value, "__module__", "") == "itertools":
        return "does not compile. Write it as loops"
    if isinstance(value, type) and value.__module__ == "collections" and not issubclass(value, tuple):
        return "cannot be made here. Use a dict, a defaultdict or a deque, made in agent_init or env_init"
    if isinstance(value, type) and not issubclass(value, BaseException | tuple):
        if is_built_in(value) or value.__module__.partition(".")[0] not in ("builtins", "numpy"):
            return "is a class: compiled code cannot make objects. Make it in agent_init or env_init, as an attribute"
    try:
        cpu_target.typing_context.resolve_value_type(value)
    except ValueError:
        if not (isinstance(value, type) and issubclass(value, BaseException)):
            return "is not among what Numba compiles. Write it out as a loop"
    return None
