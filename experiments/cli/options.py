"""The options that several commands share."""

from typing import Annotated, TypeAlias

import typer

from gluerl.errors import ParameterError
from gluerl.experiments.cli.expressions import evaluate
from gluerl.parameters import whole

PLUGIN_FORMS = "a name from `gluerl list`, path/file.py:Class, module:Class, gym:ID or DIALECT:file.py:Class"

AgentParameters: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--agent-parameter", "-a", metavar="NAME=VALUE", help="A parameter of the agent. Repeat for more."),
]
EnvironmentParameters: TypeAlias = Annotated[
    list[str] | None,
    typer.Option("--environment-parameter", "-e", metavar="NAME=VALUE", help="A parameter of the environment."),
]
Seed: TypeAlias = Annotated[int, typer.Option("--seed", metavar="N", help="The same seed gives the same results.")]
NoCompile: TypeAlias = Annotated[bool, typer.Option("--no-compile", help="Run everything as plain Python.")]
Traceback: TypeAlias = Annotated[bool, typer.Option("--traceback", help="Show the whole traceback of an error.")]


def count(option: str, text: str | None) -> int | None:
    """A positive whole number, which may be written 1000000, 1_000_000 or 1e6."""
    if text is None:
        return None
    try:
        return whole(option, evaluate(text))
    except ParameterError:
        raise ParameterError(
            f"{option} must be a whole number of at least 1, such as 500, 1_000_000 or 1e6; got {text!r}."
        ) from None
