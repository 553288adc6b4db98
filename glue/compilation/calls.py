"""Runs one method as machine code, outside the agent-environment loop."""

import logging
from functools import cache
from typing import Any

from gluerl.compilation.marker import is_compiled
from gluerl.errors import ParameterError


def call(instance: Any, method: str, *arguments: Any, compile: bool = True) -> Any:
    """`instance.method(*arguments)`, compiled if its class is `@compiled` and all that the method uses can be.

    Arguments and result are numbers, arrays, generators and tuples of them; keep objects in attributes. A call
    costs about 0.1 ms, and Ctrl-C waits for it, so give each a batch of work that lasts under a second.
    """
    if not (compile and is_compiled(instance)):
        return getattr(instance, method)(*arguments)
    from gluerl.compilation.kinds import conform, is_mutable, kind_of
    from gluerl.compilation.loans import Loan

    kinds = tuple(None if is_mutable(kind) else kind for kind in map(kind_of, arguments))
    if None in kinds or not callable(getattr(type(instance), method, None)):
        raise ParameterError(
            f"call needs a method's name, then numbers, arrays or tuples; got {method!r}{arguments!r}."
        )
    loan = Loan(instance, {method: kinds}, False, (id(type(instance)), method, kinds))
    if not (mirror := loan.attempt()):
        _say_once(loan.note)
        return getattr(instance, method)(*arguments)
    try:
        result = mirror.owned(mirror.methods[method](*map(conform, arguments, kinds)))
    finally:
        loan.end()
    mirror.check_captures(hasty=True)
    return result


@cache
def _say_once(note: str) -> None:
    logging.getLogger("gluerl").warning("This runs slower than it could. %s", note)
