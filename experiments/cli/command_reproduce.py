"""`gluerl reproduce`."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from gluerl.errors import ParameterError, suggestion
from gluerl.experiments.cli import calls, options
from gluerl.experiments.cli.assignments import keywords
from gluerl.experiments.cli.command_list import print_studies
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.studies import studies


def reproduce_command(
    name: Annotated[str | None, typer.Argument(metavar="STUDY", help="Leave it out to list the studies.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. [default: results/STUDY]")] = None,
    seed: Annotated[str | None, typer.Option(metavar="N", help="Short for -p seed=N.")] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Short for -p steps=N.")] = None,
    parameters: Annotated[
        list[str] | None, typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="A parameter of the study.")
    ] = None,
    traceback: options.Traceback = False,
) -> None:
    """Run a study from the literature, and write its figures."""
    with reported(traceback):
        if name is None:
            if out or seed or steps or parameters:
                raise ParameterError(f"Say which study to run: {', '.join(studies())}.")
            print_studies()
            return
        if name not in (known := studies()):
            raise ParameterError(f"There is no study called {name!r}. {suggestion(name, known)}")
        short = {"seed": seed, "steps": options.count("--steps", steps)}
        values = keywords([*(parameters or []), *(f"{key}={value}" for key, value in short.items() if value)])

        study = partial(import_module(known[name].module).main, out or Path("results", name))
        calls.call(name, study, (), values, "-p ")
