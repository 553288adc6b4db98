"""Steps a second over sockets, with every process pinned to one core.

    .ci/classic-codec                                   # once, for the rows with the classic Python codec
    python benchmarks/sockets.py [--original RL_GLUE]   # the path of the original C server adds its rows

The agent always goes left in a corridor, so nearly all of the time is the protocol's. The floor is two bare round
trips a step between three Python processes. Each figure is the median of rounds in which the rows take turns.
"""

import argparse
import os
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLASSIC = ROOT / "build" / "classic"
STEPS, ROUNDS, PATIENCE = 10_000, 5, 60
HERE = [sys.executable, __file__, "--role"]
GLUERL = [sys.executable, "-m", "gluerl.experiments"]
CODEC = [CLASSIC / "python", ROOT / "tests" / "support" / "classic_programs.py"]


class Corridor:
    def env_init(self, rng):
        from gluerl import Discrete, TaskSpec

        return TaskSpec(Discrete(6), Discrete(2))

    def env_start(self):
        self.position = 0
        return 0

    def env_step(self, action):
        self.position = max(0, self.position + (1 if action == 1 else -1))
        return -1.0, self.position, self.position == 5


class Leftward:
    def agent_init(self, task, rng):
        pass

    def agent_start(self, observation):
        return 0

    def agent_step(self, reward, observation):
        return 0

    def agent_end(self, reward):
        pass


def experiment():
    import gluerl

    with gluerl.connect() as glue:
        glue.rl_init()
        glue.rl_episode(10)  # Loads what is compiled.
        steps, began = 0, time.perf_counter()
        while steps < STEPS:
            ended = glue.rl_episode(STEPS - steps + 1)
            steps += glue.rl_num_steps() - (not ended)
        print(steps / (time.perf_counter() - began))


def floor():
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
    for _ in range(STEPS):
        for link in links:
            link.send(bytes(32))
            link.recv(64)
    print(STEPS / (time.perf_counter() - began))


def measure(server, others, timer):
    """Run the commands together, and return the figure that the last one prints."""
    with socket.create_server(("127.0.0.1", 0)) as door:
        port = door.getsockname()[1]
    variables = os.environ | {"RLGLUE_HOST": "127.0.0.1", "RLGLUE_PORT": str(port), "PYTHONPATH": str(CLASSIC)}
    with ExitStack() as stack:
        for command in filter(None, [server, *others]):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen(command, env=variables, **quiet))
            stack.callback(process.kill)
        output = subprocess.run(timer, env=variables, capture_output=True, check=True, timeout=PATIENCE).stdout
    return float(output.split()[-1])


def rows(original):
    agent, environment = f"{__file__}:Leftward", f"{__file__}:Corridor"
    serve, timer = [*GLUERL, "serve"], [*HERE, "experiment"]
    ours = [[*GLUERL, "agent", agent], [*GLUERL, "environment", environment]], timer
    learning = [[*GLUERL, "agent", "sarsa-lambda"], [*GLUERL, "environment", "mountain-car"]], timer
    classic = [[*CODEC, "agent"], [*CODEC, "environment"]], [*CODEC, "timed", str(STEPS)]
    table = {
        "floor: two bare round trips": (None, [], [*HERE, "floor"]),
        "our server, our clients": (serve, *ours),
        "the same, Sarsa(λ) on Mountain Car": (serve, *learning),
        "our server hosting the environment": ([*serve, "--environment", environment], ours[0][:1], timer),
    }
    if (CLASSIC / "python").exists():
        table["our server, classic Python clients"] = (serve, *classic)
        if original:
            table["original server, classic Python clients"] = ([original], *classic)
    else:
        print("Run .ci/classic-codec to add the classic Python codec.")
    if original:
        table["original server, our clients"] = ([original], *ours)
    return table


def compare(table):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rounds = [[measure(*row) for row in table.values()] for _ in range(ROUNDS)]
    for name, rates in zip(table, zip(*rounds, strict=True), strict=True):
        print(f"{name:42}{statistics.median(rates):9,.0f} steps/s   ({min(rates):,.0f} to {max(rates):,.0f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--original", metavar="RL_GLUE", help="the original server's executable")
    parser.add_argument("--role", choices=["experiment", "floor"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.role:
        {"experiment": experiment, "floor": floor}[arguments.role]()
    else:
        compare(rows(arguments.original))
