"""Turns NAME=VALUE options into keyword arguments."""

from collections.abc import Iterable
from keyword import iskeyword
from typing import Any

from gluerl.errors import ParameterError
from gluerl.experiments.cli.expressions import evaluate


def keywords(assignments: Iterable[str] | None) -> dict[str, Any]:
    return {name: evaluate(text) for name, text in by_parameter(map(_split, assignments or ())).items()}


def by_parameter(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """`lambda` stands for `lambda_`, and `initial-value` for `initial_value`."""
    values = {}
    for key, value in pairs:
        if (name := key.replace("-", "_") + "_" * iskeyword(key)) in values:
            raise ParameterError(f"{name} is given twice. Keep one.")
        values[name] = value
    return values


def _split(assignment: str) -> tuple[str, str]:
    name, _, text = map(str.strip, assignment.partition("="))
    if not name.replace("-", "_").isidentifier() or not text:
        raise ParameterError(f"Write a parameter as NAME=VALUE, such as alpha=0.1; got {assignment!r}.")
    return name, text
