"""The compiler pass that turns ordinary Python into what Numba understands, or would otherwise get wrong."""

from collections import defaultdict, deque
from functools import partial
from typing import Any

import numpy as np
from numba.core import ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass

from gluerl.compilation import (
    captures,
    containers,  # noqa: F401  (Numba forgets how it typed `not x` if this adds to that operator later.)
    conversions,
    guards,
    idioms,
    idioms_numpy,
    optionals,
    super_calls,
)
from gluerl.compilation.attributes import assigner
from gluerl.compilation.flow import Editor, assigned, is_union, operation, statements
from gluerl.compilation.kinds import Arrays, Container, Kind, Unfilled
from gluerl.compilation.objects import Calls, Object, Slot, objects_in
from gluerl.compilation.sources import Source, qualified, source_of

PYTHON_CLASSES = [
    (types.Boolean, (bool, int, np.bool_)),
    (types.Integer, (int, np.integer, np.number)),
    (types.Float, (float, np.floating, np.number)),
    (types.Array, (np.ndarray,)),
    (types.BaseAnonymousTuple, (tuple,)),
    (types.List, (list,)),
    (types.RangeType, (range,)),
    (types.UnicodeType, (str,)),
    (types.NoneType, (type(None),)),
    (types.Set, (set,)),
    (types.DictType, (dict,)),
    (types.SliceType, (slice,)),
    (types.IteratorType, ()),
    (Calls, ()),
]
CONTAINER_CLASSES = {
    "tuple": (tuple,),
    "set": (set,),
    "deque": (deque,),
    "dict": (dict,),
    "defaultdict": (defaultdict, dict),
    "constant": (dict,),
}


@register_pass(mutates_CFG=False, analysis_only=False)
class RewriteIdioms(FunctionPass):  # type: ignore[misc]
    _name = "gluerl_rewrite_idioms"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        editor, source = Editor(state.func_ir), state.source
        methods = {name for kind in state.args for this in objects_in(kind) for name in this.members}
        chains = captures.substitute(editor, source)
        super_calls.resolve(editor, source)
        _fold_what_types_settle(editor, state.args)
        if source.code.co_name == "env_step":
            _unify_steps(editor)
        if source.built_in:
            optionals.unwrap(editor, state.args)
        else:
            _rewrite_users_code(editor, source, state.args, methods)
        editor.rewrite(lambda statement: _assign_attribute(editor, statement, methods))
        if not idioms.is_idiom(source):
            editor.rewrite(lambda statement: idioms_numpy.rewrite_call(editor, statement, methods))
        captures.refuse_unsupported(editor, chains)
        state.typingctx.refresh()  # To learn of the intrinsics that were just made.
        state.targetctx.refresh()
        return True


def _rewrite_users_code(editor: Editor, source: Source, arguments: tuple[Kind, ...], methods: set[str]) -> None:
    """The Python that built-ins do without, so that they need not wait for these modules."""
    from gluerl.compilation import builtin_calls, closures, displays, subscripts, texts

    closures.lift(editor, source)
    texts.rewrite(editor)
    displays.rewrite(editor, methods)
    subscripts.rewrite(editor, source, methods)
    guards.guard(editor, partial(_kind_of, editor, arguments))
    optionals.unwrap(editor, arguments)
    editor.rewrite(lambda statement: builtin_calls.rewrite(editor, statement, methods))


def _kind_of(editor: Editor, arguments: tuple[Kind, ...], variable: Any) -> Kind | None:
    """The type of an argument, or of an attribute that is reached from one."""
    value = editor.definition(variable)
    if isinstance(value, ir.Arg):
        return arguments[value.index]
    if operation(value) == "static_getitem" and isinstance(
        whole := _kind_of(editor, arguments, value.value), types.BaseTuple
    ):
        return whole[value.index] if value.index in range(len(whole)) else None
    return slot.kind if (slot := _slot_read_by(editor, arguments, value)) else None


def _slot_read_by(editor: Editor, arguments: tuple[Kind, ...], value: Any) -> Slot | None:
    if operation(value) == "getattr" and isinstance(this := _kind_of(editor, arguments, value.value), Object):
        return this.slots.get(value.attr)
    return None


def _fold_what_types_settle(editor: Editor, arguments: tuple[Kind, ...]) -> None:
    """Make constants of `isinstance(argument, ...)` and of attributes that are None, so that dead branches go."""
    kind_of, slot_read_by = partial(_kind_of, editor, arguments), partial(_slot_read_by, editor, arguments)

    def classes(variable: Any) -> list[Any]:
        value = editor.definition(variable)
        if operation(value) == "build_tuple":
            return [cls for item in value.items for cls in classes(item)]
        if is_union(value):
            return classes(value.lhs) + classes(value.rhs)
        constant = editor.constant(variable)
        return list(constant) if isinstance(constant, tuple) else [constant]

    def visit(statement: Any) -> None:
        value = assigned(statement)
        if (slot := slot_read_by(value)) and (slot.constant is not None or slot.kind == types.none):
            statement.value = ir.Const(slot.constant, statement.loc)
        elif operation(value) == "call" and editor.constant(value.func) is isinstance:
            names, wanted = _class_names(kind_of(value.args[0])), classes(value.args[1])
            if names is not None and all(isinstance(cls, type) for cls in wanted):
                statement.value = ir.Const(any(qualified(cls) in names for cls in wanted), statement.loc)

    editor.rewrite(visit)
    captures.drop_unused(editor)


def _class_names(kind: Kind | None) -> set[str] | None:
    if isinstance(kind, Object):
        return kind.classes
    classes: Any = next((classes for match, classes in PYTHON_CLASSES if isinstance(kind, match)), None)
    if isinstance(kind, types.BaseNamedTuple):
        classes = kind.instance_class.__mro__
    elif isinstance(kind, Container):
        classes = Container, *CONTAINER_CLASSES.get(kind.flavour, ()), *[Unfilled] * (kind.dtype == types.none)
    if classes and isinstance(getattr(kind, "dtype", None), types.Array):
        classes = *classes, Arrays
    return None if classes is None else set(map(qualified, classes))


def _unify_steps(editor: Editor) -> None:
    """Let `env_step` return a Step here and tuples of three or four there."""
    casts = [s.value for s in statements(editor.function) if operation(assigned(s)) == "cast"]
    returned = [editor.definition(cast.value) for cast in casts]
    tuples = [value for value in returned if operation(value) == "build_tuple" and len(value.items) in (3, 4)]
    if len(tuples) < len(returned) or len({len(value.items) for value in tuples}) > 1:

        def visit(statement: Any) -> None:
            if isinstance(statement, ir.Assign) and any(statement.value is value for value in tuples):
                statement.value = editor.call("Step", source_of(idioms.step), *statement.value.items)

        editor.rewrite(visit)


def _assign_attribute(editor: Editor, statement: Any, own_methods: set[str]) -> Any:
    if not isinstance(statement, ir.SetAttr):
        return None
    value, temporary = conversions.take_fresh(editor, statement.value, own_methods)
    return editor.assignment(editor.call("assign", assigner(statement.attr, temporary), statement.target, value))
