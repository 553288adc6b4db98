"""Calls a constructor or a study with what the user typed, after holding it against the signature."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from gluerl.errors import ParameterError
from gluerl.parameters import check_keywords


def parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that have names of their own."""
    every = inspect.signature(function).parameters.values()
    return [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def call(
    owner: str, function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any], option: str = ""
) -> Any:
    """`option` is how the user would supply a missing parameter, such as "-a "."""
    check_keywords(owner, function, keywords)
    try:
        given = inspect.signature(function).bind_partial(*arguments, **keywords).arguments
    except TypeError as error:
        names = ", ".join(each.name for each in parameters(function))
        raise ParameterError(f"{owner} got {error}. Its parameters are: {names}.") from None
    if missing := [each.name for each in parameters(function) if each.default is each.empty and each.name not in given]:
        additions = " ".join(f"{option}{name}=VALUE" for name in missing)
        raise ParameterError(f"{owner} needs a value for {' and '.join(missing)}. Add {additions}.")
    for each in parameters(function):
        value = keywords.get(each.name)
        if wants_int(each) and isinstance(value, float) and value.is_integer():
            keywords = keywords | {each.name: int(value)}  # 1e6 is how people write a million.
    return function(*arguments, **keywords)


def wants_int(parameter: inspect.Parameter) -> bool:
    if parameter.annotation is parameter.empty:
        return type(parameter.default) is int
    return parameter.annotation in (int, "int", int | None, "int | None")
