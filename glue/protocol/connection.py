"""Requests and replies over one socket. Whatever the peer does wrong is a `PeerError` that names it."""

import socket
import struct
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

from gluerl.errors import ProtocolError
from gluerl.protocol.frames import HEADER, LARGEST_PAYLOAD, TERMINATE, Call, FrameError

TICK = 0.1
"""How often, in seconds, a waiting connection looks after the others."""
STALL_SECONDS = 10.0
"""How long a frame may pause once it has begun. Between frames a peer may think for as long as it likes."""
CHUNK = 2**16
TIMED_OUT = BlockingIOError, TimeoutError
UNFIT = FrameError, struct.error, TypeError, UnicodeEncodeError

Handlers: TypeAlias = Iterable[tuple[Call, Callable[..., Any]]]
"""Each takes a request's items. It returns the reply's: a tuple of several, or else the only one, or None."""


class PeerError(ProtocolError):
    """The program at the other end of a socket has gone, or has broken the protocol."""


class Connection:
    def __init__(self, link: socket.socket, peer: str, watch: Callable[[], None] = lambda: None) -> None:
        self.link, self.peer, self.watch = link, peer, watch
        self.buffer = bytearray()
        self.current: Call | None = None
        """The call that is under way. It stays set if that call fails, since no other can follow."""
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if sys.platform == "win32":
            link.settimeout(TICK)
        else:  # Python's own time-outs would double the number of system calls.
            link.settimeout(None)
            for option in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
                link.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(TICK * 1e6)))

    def call(self, call: Call, *items: Any) -> tuple[Any, ...]:
        if self.current:
            raise self.fault(f"cannot take {call.name} after an interruption")
        try:
            frame = call.request.pack(call.code, items)
        except UNFIT as error:
            raise _unsendable(call, error) from None
        self.current = call
        self.send(frame)
        _, frame = self.receive((call.code,))
        try:
            reply = call.reply.unpack(frame)
        except UNFIT as error:
            raise self.malformed(frame, error) from None
        self.current = None
        return reply

    def serve(self, handlers: Handlers, may_close: bool = False) -> None:
        """Answer requests until code 35 or, with `may_close`, until the peer closes between two calls."""
        table = {call.code: (call, handler) for call, handler in handlers}
        codes = {*table, TERMINATE}
        while True:
            code, frame = self.receive(codes, may_close)
            if code == TERMINATE:
                return
            call, handler = table[code]
            self.current = call
            try:
                request = call.request.unpack(frame)
            except UNFIT as error:
                raise self.malformed(frame, error) from None
            reply = handler(*request)
            try:
                frame = call.reply.pack(code, reply if type(reply) is tuple else () if reply is None else (reply,))
            except UNFIT as error:
                raise _unsendable(call, error) from None
            self.send(frame)
            self.current = None

    def send(self, frame: bytes | memoryview) -> None:
        while True:
            try:
                if (sent := self.link.send(frame)) == len(frame):
                    return
                frame = memoryview(frame)[sent:]
            except TIMED_OUT:
                self.watch()
            except OSError:
                raise self.departure() from None

    def receive(self, codes: Container[int], may_close: bool = False) -> tuple[int, bytes]:
        """The next frame, which must have one of these codes. A close where one may come reads as code 35."""
        buffer = self.buffer
        if not buffer:
            data = self.read()
            if len(data) >= 8:
                code, size = HEADER.unpack_from(data)
                if len(data) == 8 + size and code in codes:
                    return code, data
            elif may_close and not data:
                return TERMINATE, data
            buffer += data
        self.fill(8)
        code, size = HEADER.unpack_from(buffer)
        if code not in codes:
            if code == TERMINATE:
                raise self.fault("ended the session", "Its own output should say why.")
            raise self.fault(f"replied with the wrong code {code}" if self.current else f"sent the unknown code {code}")
        if size > LARGEST_PAYLOAD:
            raise self.fault(f"declared a payload of {size:,} bytes", f"The limit is {LARGEST_PAYLOAD:,}.")
        self.fill(8 + size)
        frame = bytes(buffer[: 8 + size])
        del buffer[: 8 + size]
        return code, frame

    def fill(self, size: int) -> None:
        while len(self.buffer) < size:
            if not (data := self.read()):
                raise self.departure()
            self.buffer += data

    def read(self) -> bytes:
        """Wait for more bytes. There are none if the peer has gone."""
        waited = 0.0
        while True:
            try:
                return self.link.recv(CHUNK)
            except TIMED_OUT:
                self.watch()
                waited += TICK
                if self.buffer and waited >= STALL_SECONDS:
                    raise self.fault(f"stopped halfway through a frame for {STALL_SECONDS:g} s") from None
            except OSError:
                return b""

    def gone(self) -> bool:
        """Whether the peer has closed, found out without waiting. What it sent is kept."""
        try:
            with self.without_waiting():
                while len(self.buffer) <= LARGEST_PAYLOAD:
                    if not (data := self.link.recv(CHUNK)):
                        return True
                    self.buffer += data
        except OSError as error:
            return not isinstance(error, TIMED_OUT)
        return False

    def dismiss(self) -> None:
        """Send code 35 and close. The classic clients do not survive a bare close."""
        self.gone()  # Closing on unread bytes would reset the connection.
        with suppress(OSError), self.without_waiting():
            self.link.send(HEADER.pack(TERMINATE, 0))
        self.close()

    def close(self) -> None:
        self.link.close()

    @contextmanager
    def without_waiting(self) -> Iterator[None]:
        timeout = self.link.gettimeout()
        self.link.setblocking(False)
        try:
            yield
        finally:
            self.link.settimeout(timeout)

    def departure(self) -> PeerError:
        if self.link.fileno() < 0:
            return PeerError(f"The connection to the {self.peer} is closed. Make every call inside its `with` block.")
        cause = "closed its connection" + " halfway through a frame" * bool(self.buffer)
        return self.fault(cause, "If it crashed, its own output should say why.")

    def malformed(self, frame: bytes, error: Exception) -> PeerError:
        if isinstance(error, FrameError):
            return self.fault(f"sent a frame that {error},")
        return self.fault(f"sent a payload of {len(frame) - 8:,} bytes, which is shorter than its layout,")

    def fault(self, cause: str, advice: str = "") -> PeerError:
        during = f" during {self.current.name}" if self.current else ""
        return PeerError(f"The {self.peer} {cause}{during}. {advice}".rstrip())


def _unsendable(call: Call, error: Exception) -> ProtocolError:
    if isinstance(error, FrameError):
        return ProtocolError(f"{call.name} cannot send a frame that {error}.")
    return ProtocolError(f"{call.name} can send only 32-bit ints, doubles, bytes and text: {error}.")
