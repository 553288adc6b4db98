"""`gluerl check`."""

from functools import partial
from typing import Annotated

import typer

from gluerl import ParameterError, check_agent, check_environment
from gluerl.experiments.cli import options
from gluerl.experiments.cli.catalogue import role_of
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.plugins import build, find


def check_command(
    plugin: Annotated[str, typer.Argument(metavar="PLUGIN", help=f"Either {options.PLUGIN_FORMS}.")],
    parameters: Annotated[
        list[str] | None,
        typer.Option("--parameter", "-p", "-a", metavar="NAME=VALUE", help="A parameter of the plug-in."),
    ] = None,
    environment: Annotated[
        str | None, typer.Option(metavar="PLUGIN", help="Check an agent on this task instead of the probe tasks.")
    ] = None,
    environment_parameters: options.EnvironmentParameters = None,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Check that an agent or an environment keeps the rules.

    It covers the task spec, bounds, seeding, endings, and compiled against plain.
    """
    with reported(traceback, offer_no_compile=not no_compile):
        own = parameters or []
        if environment is None:
            if environment_parameters and role_of(find(plugin)) == "agent":
                raise ParameterError("-e sets a parameter of the environment: name one with --environment, or use -a.")
            own = own + (environment_parameters or [])
        # The checks get factories, so that they see what the constructors do too.
        make = partial(build, plugin, None, own)
        if role_of(make()) == "agent":
            world = partial(build, environment, "environment", environment_parameters) if environment else None
            if world:
                world()  # A mistake on the command line is not a failed check.
            print(check_agent(make, world, compile=not no_compile))
        elif environment is None:
            print(check_environment(make, compile=not no_compile))
        else:
            raise ParameterError(f"--environment goes with an agent, but {plugin} is an environment. Leave it out.")
