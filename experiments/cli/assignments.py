"""Turns NAME=VALUE options into keyword arguments."""

from collections.abc import Iterable
from keyword import iskeyword
from typing import Any

from gluerl.errors import ParameterError
from gluerl.experiments.cli.expressions import evaluate


def keywords(assignments: Iterable[str] | None) -> dict[str, Any]:
    """`lambda` stands for `lambda_`, and `initial-value` for `initial_value`."""
    values: dict[str, Any] = {}
    for assignment in assignments or ():
        name, _, text = assignment.partition("=")
        name = name.strip().replace("-", "_")
        if not name.isidentifier() or not text.strip():
            raise ParameterError(f"Write a parameter as NAME=VALUE, such as alpha=0.1; got {assignment!r}.")
        name += "_" * iskeyword(name)
        if name in values:
            raise ParameterError(f"{name} is given twice. Keep one.")
        values[name] = evaluate(text)
    return values
