"""Connects our agents and environments to any RL-Glue server."""

import logging
import math
import socket
import time
from contextlib import closing
from typing import Any

from numpy.random import SeedSequence

from gluerl.initialisation import check_seed, generators
from gluerl.parameters import real
from gluerl.protocol import frames
from gluerl.protocol.addresses import address
from gluerl.protocol.connection import TICK, Connection, PeerError
from gluerl.protocol.hosted import HostedAgent, HostedEnvironment
from gluerl.protocol.server import flagged
from gluerl.task import OpaqueTask

CONNECT_SECONDS = 10.0

log = logging.getLogger(__name__)


def connect_agent(
    agent: Any,
    host: str | None = None,
    port: int | None = None,
    *,
    seed: int = 0,
    compile: bool = True,
    wait: float | None = None,
) -> None:
    """Be a server's agent until it ends the session. `seed` and `compile` are as for `RLGlue`, `wait` for `connect`."""
    seeds = SeedSequence(check_seed(seed))
    with closing(HostedAgent(agent, seeds, compile)) as hosted, closing(dial("agent", host, port, wait)) as server:
        server.serve(
            [
                (frames.AGENT_INIT, lambda text: hosted.agent_init(OpaqueTask(text), generators(seeds)[0])),
                (frames.AGENT_START, hosted.agent_start),
                (frames.AGENT_STEP, hosted.agent_step),
                (frames.AGENT_END, hosted.agent_end),
                (frames.AGENT_CLEANUP, hosted.agent_cleanup),
                (frames.AGENT_MESSAGE, hosted.agent_message),
            ]
        )
        hosted.agent_cutoff()


def connect_environment(
    environment: Any,
    host: str | None = None,
    port: int | None = None,
    *,
    seed: int = 0,
    compile: bool = True,
    wait: float | None = None,
) -> None:
    """Be a server's environment until it ends the session. The options are those of `connect_agent`."""
    seeds = SeedSequence(check_seed(seed))
    hosted = HostedEnvironment(environment, seeds, compile)
    with closing(hosted), closing(dial("environment", host, port, wait)) as server:
        server.serve(
            [
                (frames.ENV_INIT, lambda: hosted.env_init(generators(seeds)[1]).text),
                (frames.ENV_START, hosted.env_start),
                (frames.ENV_STEP, flagged(hosted, hosted.env_step)),
                (frames.ENV_CLEANUP, hosted.env_cleanup),
                (frames.ENV_MESSAGE, hosted.env_message),
            ]
        )


def dial(role: str, host: str | None, port: int | None, wait: float | None) -> Connection:
    """Connect and shake hands. Like the classic clients, this keeps trying until the server is up."""
    host, port = address(host, port)
    deadline = time.monotonic() + (math.inf if wait is None else real("wait", wait, 0))
    link = _attempt(host, port)
    if link is None:
        log.info("Waiting for a server at %s:%d.", host, port)
    while link is None:
        if time.monotonic() > deadline:
            raise PeerError(f"No server answered at {host}:{port} in {wait:g} s. Start one with `gluerl serve`.")
        time.sleep(TICK)
        link = _attempt(host, port)
    log.info("Connected to %s:%d as the %s.", host, port, role)
    server = Connection(link, "server")
    server.send(frames.HEADER.pack(frames.ROLES[role], 0))
    return server


def _attempt(host: str, port: int) -> socket.socket | None:
    try:
        link = socket.create_connection((host, port), CONNECT_SECONDS)
        if link.getsockname() != link.getpeername():  # Retrying a local port can connect a socket to itself.
            return link
        link.close()
    except ConnectionError:
        pass
    except OSError as error:
        raise PeerError(f"Cannot reach {host}:{port}: {error.strerror or error}. Check the host's name.") from None
    return None
