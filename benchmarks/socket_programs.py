"""The programs that the `sockets` section starts: `experiment STEPS` and `floor STEPS` print their steps a second."""

import os
import socket
import sys
import time

from benchmarks.doors import by_episodes
from gluerl import connect


def experiment(steps):
    with connect() as glue:
        glue.rl_init()
        glue.rl_episode(10)  # Loads what is compiled.
        began = time.perf_counter()
        taken = by_episodes(glue, steps, longest=steps).steps
        print(taken / (time.perf_counter() - began))


def floor(steps):
    links = []
    with socket.create_server(("127.0.0.1", 0)) as door:
        for _ in range(2):
            if os.fork() == 0:
                with socket.create_connection(door.getsockname()) as link:
                    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    while data := link.recv(64):
                        link.send(data)
                os._exit(0)
            links.append(door.accept()[0])
            links[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    began = time.perf_counter()
    for _ in range(steps):
        for link in links:
            link.send(bytes(32))
            link.recv(64)
    print(steps / (time.perf_counter() - began))


if __name__ == "__main__":
    {"experiment": experiment, "floor": floor}[sys.argv[1]](int(sys.argv[2]))
