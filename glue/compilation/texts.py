"""Lets f-strings hold any value where they are raised or printed: Python formats them, once they have left.

Elsewhere Numba makes the string, and it knows only ints and strings. It would silently write a float as "<object ...>".
"""

from typing import Any

from numba.core import cgutils, ir, types
from numba.core.datamodel import models
from numba.core.imputils import impl_ret_borrowed
from numba.extending import box, intrinsic, register_model

from gluerl.compilation.closures import pack
from gluerl.compilation.flow import Editor, assigned
from gluerl.compilation.front_end import formatted, joined
from gluerl.compilation.kinds import Kind, describe
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import source_of


class Text(types.Type):  # type: ignore[misc]
    """A template and its values, which reach Python as a string."""

    def __init__(self, parts: Kind) -> None:
        self.parts = parts
        super().__init__(f"text_{parts}")


@register_model(Text)
class TextModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, text: Text) -> None:
        super().__init__(manager, text, [("parts", text.parts)])


@box(Text)
def _box(text: Text, value: Any, c: Any) -> Any:
    parts = c.box(text.parts, c.builder.extract_value(value, 0))
    string = c.pyapi.unserialize(c.pyapi.serialize_object(str))
    format_ = c.pyapi.object_getattr_string(string, "format")
    result = c.pyapi.call(format_, parts)
    for temporary in (parts, string, format_):
        c.pyapi.decref(temporary)
    return result


@intrinsic
def _text(typing_context: Any, parts: Kind) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = cgutils.make_anonymous_struct(builder, arguments)
        return impl_ret_borrowed(context, builder, Text(parts), value)

    return Text(parts)(parts), generate


@intrinsic
def _writable(typing_context: Any, value: Kind) -> Any:
    if not isinstance(value, types.Integer | types.UnicodeType):
        raise because(
            f"{describe(value)} can become text only in an f-string that is raised or printed. As a key, use a tuple"
        )
    return value(value), lambda context, builder, _, given: impl_ret_borrowed(context, builder, value, given[0])


def _string_of(value: Any) -> str:
    return str(_writable(value))


def _concatenated(*pieces: str) -> str:
    return "".join(list(pieces))


def rewrite(editor: Editor) -> None:
    def is_piece(value: Any) -> bool:
        return editor.callee(value) is formatted or editor.callee(value) is joined

    def leaves(statement: Any) -> bool:
        """Whether the string goes nowhere but to an exception or the screen."""
        readers = [(user, editor.callee(assigned(user))) for user in editor.users(statement.target)]
        return all(
            reader is print
            or (isinstance(reader, type) and issubclass(reader, BaseException))
            or (is_piece(assigned(user)) and leaves(user))
            for user, reader in readers
        )

    def template(variable: Any, values: list[Any]) -> str:
        value = editor.definition(variable)
        if isinstance(value, ir.Const) and isinstance(value.value, str):
            return str(value.value).replace("{", "{{").replace("}", "}}")
        if editor.callee(value) is joined:
            return "".join(template(piece, values) for piece in value.args)
        item, conversion, specification = value.args
        mark: str = editor.definition(conversion).value
        if editor.callee(inner := editor.definition(item)) is formatted and editor.definition(inner.args[1]).value:
            item, mark = inner.args[0], editor.definition(inner.args[1]).value  # Two instructions since Python 3.13.
        values.append(item)
        return "{" + mark + ":" + template(specification, values) + "}"

    replacements: list[tuple[Any, Any]] = []

    def visit(statement: Any) -> None:
        call = assigned(statement)
        if editor.callee(call) is str and call.args:
            call.func = editor.emit(ir.Global("str", source_of(_string_of), statement.loc))
        elif is_piece(call):
            replacements.append((statement, replacement(statement, call)))

    def replacement(statement: Any, call: Any) -> Any:
        if leaves(statement):
            if all(is_piece(assigned(user)) for user in editor.users(statement.target)):
                return ir.Const(None, statement.loc)
            values: list[Any] = []
            words = editor.literal(template(statement.target, values))
            return editor.call("text", _text, editor.emit(editor.call("pack", source_of(pack), words, *values)))
        if editor.callee(call) is joined:
            return editor.call("concatenated", source_of(_concatenated), *call.args)
        if not all(
            isinstance(option, ir.Const) and not option.value for option in map(editor.definition, call.args[1:])
        ):
            raise because("a format such as :.2f compiles only where it is raised or printed. Use round", statement.loc)
        return editor.call("str", source_of(_string_of), call.args[0])

    editor.rewrite(visit)
    for statement, value in replacements:
        statement.value = value
    editor.refresh()
