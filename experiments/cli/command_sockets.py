"""`gluerl serve`, `gluerl agent` and `gluerl environment`."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, TypeAlias

import typer

from gluerl import ParameterError, connect_agent, connect_environment, serve
from gluerl.experiments.cli import options
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.plugins import build

Plugin: TypeAlias = Annotated[str, typer.Argument(metavar="PLUGIN", help=f"Either {options.PLUGIN_FORMS}.")]
Hosted: TypeAlias = Annotated[str | None, typer.Option(metavar="PLUGIN", help="Host this side inside the server.")]
Host: TypeAlias = Annotated[
    str | None, typer.Option("--host", metavar="HOST", help="By default RLGLUE_HOST, or else 127.0.0.1.")
]
Port: TypeAlias = Annotated[int | None, typer.Option(metavar="N", help="By default RLGLUE_PORT, or else 4096.")]
Wait: TypeAlias = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Give up if the others have not come by then.")
]


def serve_command(
    agent: Hosted = None,
    environment: Hosted = None,
    agent_parameters: options.AgentParameters = None,
    environment_parameters: options.EnvironmentParameters = None,
    host: Host = None,
    port: Port = None,
    wait: Wait = None,
    seed: options.Seed = 0,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Be the RL-Glue server for one experiment.

    \b
    gluerl serve
    gluerl serve --environment mountain-car
    """
    with _session(traceback, no_compile):
        if agent_parameters and not agent:
            raise ParameterError("-a sets a parameter of a hosted agent: name one with --agent.")
        if environment_parameters and not environment:
            raise ParameterError("-e sets a parameter of a hosted environment: name one with --environment.")
        pair = (
            build(agent, "agent", agent_parameters) if agent else None,
            build(environment, "environment", environment_parameters) if environment else None,
        )
        serve(*pair, host=host, port=port, seed=seed, compile=not no_compile, wait=wait)


def agent_command(
    plugin: Plugin,
    parameters: options.AgentParameters = None,
    host: Host = None,
    port: Port = None,
    wait: Wait = None,
    seed: options.Seed = 0,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Connect an agent to an RL-Glue server."""
    with _session(traceback, no_compile):
        connect_agent(build(plugin, "agent", parameters), host, port, seed=seed, compile=not no_compile, wait=wait)


def environment_command(
    plugin: Plugin,
    parameters: options.EnvironmentParameters = None,
    host: Host = None,
    port: Port = None,
    wait: Wait = None,
    seed: options.Seed = 0,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Connect an environment to an RL-Glue server."""
    with _session(traceback, no_compile):
        environment = build(plugin, "environment", parameters)
        connect_environment(environment, host, port, seed=seed, compile=not no_compile, wait=wait)


@contextmanager
def _session(traceback: bool, no_compile: bool) -> Iterator[None]:
    """Tell who comes and goes, and let SIGTERM unwind, so that the clients still get their code 35."""
    log, handler = logging.getLogger("gluerl.protocol"), logging.StreamHandler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with reported(traceback, offer_no_compile=not no_compile):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        log.removeHandler(handler)
        log.setLevel(level)
