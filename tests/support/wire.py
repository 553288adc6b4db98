"""Hand-made RL-Glue peers on loopback. They share no code with the library's frames."""

import os
import queue
import socket
import struct
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

import pytest

from gluerl import serve

HOST, PATIENCE = "127.0.0.1", 60
ROOT = Path(__file__).resolve().parents[2]
RECORDED = ROOT.parent / "shared" / "protocol"
ROLES = {"experiment": 1, "agent": 2, "environment": 3}
GLUERL = [sys.executable, "-m", "gluerl.experiments"]

needs_recordings = pytest.mark.skipif(
    not RECORDED.is_dir(), reason=f"RL-Glue's recordings are not part of the project, and are not in {RECORDED}"
)


def frame(code, payload=b""):
    return struct.pack(">iI", code, len(payload)) + payload


def text(data):
    return struct.pack(">I", len(data)) + data


def value(ints=(), doubles=(), chars=b""):
    counts = struct.pack(">III", len(ints), len(doubles), len(chars))
    return counts + struct.pack(f">{len(ints)}i{len(doubles)}d", *ints, *doubles) + chars


def step(flag, reward, *values):
    return struct.pack(">id", flag, reward) + b"".join(values)


def free_port():
    with socket.create_server((HOST, 0)) as door:
        return door.getsockname()[1]


class Peer:
    def __init__(self, link):
        self.link, self.send, self.close = link, link.sendall, link.close
        link.settimeout(PATIENCE)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read(self, size):
        data = bytearray()
        while len(data) < size and (more := self.link.recv(size - len(data))):
            data += more
        return bytes(data)

    def receive(self):
        header = self.read(8)
        return header + self.read(int.from_bytes(header[4:]))

    def answer(self, code, payload=b""):
        """Reply to a request with this code, and return the request's payload."""
        request = self.receive()
        assert request[:4] == struct.pack(">i", code)
        self.send(frame(code, payload))
        return request[8:]

    def dismissed(self):
        return self.receive() == frame(35)


class Stage(ExitStack):
    """Starts threads, processes and sockets, and ends them all."""

    def thread(self, function, *arguments, **keywords):
        future = Future()

        def work():
            try:
                future.set_result(function(*arguments, **keywords))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future

    def serve(self, *plugins, **options):
        ports = queue.Queue()
        future = self.thread(serve, *plugins, host=HOST, port=0, wait=PATIENCE, ready=ports.put, **options)
        self.port = ports.get(timeout=PATIENCE)
        return future

    def serve_command(self, *arguments):
        self.port = free_port()
        process = self.process([*GLUERL, "serve", *arguments])
        assert f"Listening on {HOST}:{self.port}" in process.stderr.readline()
        return process

    def process(self, command, **variables):
        variables = os.environ | {"RLGLUE_HOST": HOST, "RLGLUE_PORT": str(self.port)} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.enter_context(subprocess.Popen(command, env=variables, text=True, **pipes))
        self.callback(process.kill)
        return process

    def peer(self, role=None):
        peer = Peer(self.enter_context(socket.create_connection((HOST, self.port))))
        if role:
            peer.send(frame(ROLES[role]))
        return peer

    def peers(self):
        return {role: self.peer(role) for role in ROLES}

    def door(self):
        """Listen in a server's place. The function returned waits for a client."""
        door = self.enter_context(socket.create_server((HOST, 0)))
        door.settimeout(PATIENCE)
        self.port = door.getsockname()[1]
        return lambda: Peer(self.enter_context(door.accept()[0]))
