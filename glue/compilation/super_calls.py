"""Makes `super().name` an ordinary attribute of self, under the name that the survey gave it."""

from typing import Any

from numba.core import ir

from gluerl.compilation.flow import Editor, assigned, operation
from gluerl.compilation.nodes import defining_class, inherited_name
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Source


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
