"""Waits for RL-Glue clients. Nothing but a whole handshake for a free role counts as one."""

import errno
import logging
import os
import selectors
import socket
import time
from contextlib import suppress
from typing import Self

from gluerl.errors import GlueError, ParameterError
from gluerl.parameters import real
from gluerl.protocol.addresses import address
from gluerl.protocol.connection import TICK, Connection, PeerError
from gluerl.protocol.frames import HEADER, ROLES
from gluerl.protocol.remote import RemoteAgent, RemoteEnvironment

MOST_STRANGERS = 128
"""Connections that have not yet said what they are. Beyond that, the oldest is dropped."""
HANDSHAKES = {HEADER.pack(code, 0): role for role, code in ROLES.items()}

log = logging.getLogger(__name__)


class Listener:
    """Lets a Python experiment use agents and environments that are RL-Glue programs. Closing it dismisses them.

    Args:
        host, port: Where to listen. Port 0 takes any free port, which `port` then tells.
        wait: Give up on a client after this many seconds.
    """

    def __init__(self, host: str | None = None, port: int | None = None, *, wait: float | None = None) -> None:
        self.wait = None if wait is None else real("wait", wait, 0)
        self._door = _listen(*address(host, port, lowest_port=0))
        self.host, self.port = self._door.getsockname()
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._door, selectors.EVENT_READ)
        self._strangers: dict[socket.socket, bytes] = {}
        self._welcome = set(ROLES) - {"experiment"}
        self._arrived: dict[str, Connection] = {}
        self._engaged: dict[str, Connection] = {}

    def agent(self) -> RemoteAgent:
        """Wait for an agent to connect."""
        return RemoteAgent(self.gather("agent")["agent"])

    def environment(self) -> RemoteEnvironment:
        """Wait for an environment to connect."""
        return RemoteEnvironment(self.gather("environment")["environment"])

    def gather(self, *roles: str, only: bool = False) -> dict[str, Connection]:
        """Wait until all these roles are present. With `only`, turn all others away and then stop listening."""
        if self._door.fileno() < 0:
            raise GlueError("This Listener is closed. Make a new one.")
        self._welcome = set(roles) if only else self._welcome
        began = time.monotonic()
        while missing := self._missing(roles):
            if self.wait is not None and time.monotonic() - began > self.wait:
                raise PeerError(f"No {' or '.join(missing)} connected to {self.host}:{self.port} in {self.wait:g} s.")
            for key, _ in self._selector.select(TICK):
                if key.fileobj is self._door:
                    self._admit()
                elif key.fileobj in self._strangers:
                    self._hear(key.fileobj)
            self.watch()
        self._engaged |= {role: self._arrived.pop(role) for role in roles if role in self._arrived}
        if only:
            self._stop_listening()
        return {role: self._engaged[role] for role in roles}

    def watch(self, waiting: str = "") -> None:
        """Raise if a client has gone, other than the one being waited for, which will tell by itself."""
        for role, connection in self._engaged.items():
            if role != waiting and connection.gone():
                raise connection.departure()

    def close(self) -> None:
        self._stop_listening()
        for clients in self._engaged, self._arrived:
            for connection in clients.values():
                connection.dismiss()
            clients.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _missing(self, roles: tuple[str, ...]) -> list[str]:
        self._forget_departed()
        return [role for role in roles if role not in self._arrived and role not in self._engaged]

    def _forget_departed(self) -> None:
        for role in [role for role, connection in self._arrived.items() if connection.gone()]:
            log.warning("The %s left before the start. Another may take its place.", role)
            self._arrived.pop(role).close()

    def _admit(self) -> bool:
        try:
            link, _ = self._door.accept()
        except OSError:
            return False
        link.setblocking(False)
        self._strangers[link] = b""
        self._selector.register(link, selectors.EVENT_READ)
        if len(self._strangers) > MOST_STRANGERS:
            self._turn_away(self._release(next(iter(self._strangers))))
        return True

    def _hear(self, link: socket.socket) -> None:
        try:
            data = link.recv(HEADER.size - len(self._strangers[link]))
        except OSError:
            data = b""
        heard = self._strangers[link] = self._strangers[link] + data
        if data and len(heard) < HEADER.size:
            return
        self._release(link)
        self._forget_departed()
        if (role := HANDSHAKES.get(heard)) is None:
            if heard:
                log.warning("Ignored a connection that is not an RL-Glue client: it began with %r.", heard)
            self._turn_away(link)
        elif role not in self._welcome or role in self._arrived or role in self._engaged:
            log.warning("Turned away an %s, since there already is one.", role)
            self._turn_away(link)
        else:
            log.info("The %s has connected.", role)
            self._arrived[role] = Connection(link, role, lambda: self.watch(role))

    def _release(self, link: socket.socket) -> socket.socket:
        self._selector.unregister(link)
        del self._strangers[link]
        return link

    def _turn_away(self, link: socket.socket) -> None:
        with link, suppress(OSError):
            Connection(link, "stranger").dismiss()

    def _stop_listening(self) -> None:
        if self._door.fileno() >= 0:
            for _ in range(MOST_STRANGERS):  # Those still in the queue need their code 35 too.
                if not self._admit():
                    break
            for link in list(self._strangers):
                self._turn_away(self._release(link))
            self._selector.close()
            self._door.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        door = socket.create_server((socket.gethostbyname(host), port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = "Stop the program that has it, or choose another with --port or RLGLUE_PORT."
            raise ParameterError(f"Port {port} on {host} is in use. {advice}") from None
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise ParameterError(f"Cannot listen on {host}:{port}: {cause}. Check the host and the port.") from None
    door.setblocking(False)
    return door
