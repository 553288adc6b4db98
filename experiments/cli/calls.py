"""Calls a constructor or a study with what the user typed, after holding it against the signature."""

import inspect
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, Union, get_args, get_origin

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
        if each.name in given:
            require_fitting(each, given[each.name])
        value = keywords.get(each.name)
        if wants_int(each) and isinstance(value, float) and value.is_integer():
            keywords = keywords | {each.name: int(value)}  # 1e6 is how people write a million.
    return function(*arguments, **keywords)


def wants_int(parameter: inspect.Parameter) -> bool:
    if parameter.annotation is parameter.empty:
        return type(parameter.default) is int
    return parameter.annotation in (int, "int", int | None, "int | None")


def require_fitting(parameter: inspect.Parameter, value: Any) -> None:
    """Refuse the slips that a plug-in would take in silence: "no", which is true, and 0,5, which is a tuple."""
    name, kinds = parameter.name, _kinds(parameter) - {"None", "NoneType", "Callable"}
    if kinds == {"bool"} and not (isinstance(value, int | float | None) and value in (0, 1, None)):
        raise ParameterError(f"{name} is either true or false; got {value!r}. Write {name}=true or {name}=false.")
    if kinds and kinds <= {"int", "float"} and isinstance(value, tuple):
        raise ParameterError(
            f"{name} is a number, but a comma makes it the tuple {value}. "
            "Write a number without commas, such as 0.5 or 10_000, or a list in square brackets."
        )


def _kinds(parameter: inspect.Parameter) -> set[str]:
    """The names of the types that its annotation allows or, without one, of its default's."""
    annotation = type(parameter.default) if parameter.annotation is parameter.empty else parameter.annotation
    if isinstance(annotation, str):
        return {each.strip() for each in annotation.split("|")}
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return {getattr(each, "__name__", "") for each in members}
