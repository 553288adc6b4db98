"""Steps a second over sockets, between separate programs on one core.

The agent always goes left in a corridor, so nearly all of the time is the protocol's. The floor is two bare round
trips a step between three Python processes.
"""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.machine import keep_to_one_core
from benchmarks.processes import GLUERL
from benchmarks.tables import figure, rate, table
from benchmarks.timing import Bench, Sample

ROOT = Path(__file__).resolve().parents[2]
CLASSIC = ROOT / "build" / "classic"
PATIENCE = 60
PROGRAMS = [sys.executable, "-m", "benchmarks.socket_programs"]
CODEC = [CLASSIC / "python", ROOT / "tests" / "support" / "classic_programs.py"]
FLOOR = "None", "Two bare round trips"


def measure(server, others, timer):
    """Run the commands together, and take the steps a second that the last one prints."""
    with socket.create_server(("127.0.0.1", 0)) as door:
        port = door.getsockname()[1]
    variables = os.environ | {"RLGLUE_HOST": "127.0.0.1", "RLGLUE_PORT": str(port), "PYTHONPATH": str(CLASSIC)}
    with ExitStack() as stack:
        for command in filter(None, [server, *others]):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen(command, env=variables, **quiet))
            stack.callback(process.kill)
        output = subprocess.run(timer, env=variables, capture_output=True, check=True, timeout=PATIENCE).stdout
    return Sample(1 / float(output.split()[-1]))


def sessions(original, steps):
    """The commands, by server and clients."""
    agent, environment = "benchmarks.plugins:IdleAgent", "benchmarks.plugins:Corridor"
    serve, timer = [*GLUERL, "serve"], [*PROGRAMS, "experiment", steps]
    ours = [[*GLUERL, "agent", agent], [*GLUERL, "environment", environment]], timer
    learning = [[*GLUERL, "agent", "sarsa-lambda"], [*GLUERL, "environment", "mountain-car"]], timer
    clients = {"Ours": ours}
    if (CLASSIC / "python").exists():
        clients["The classic Python codec"] = [[*CODEC, "agent"], [*CODEC, "environment"]], [*CODEC, "timed", steps]
    else:
        print("**Left out: the classic Python codec**; `.ci/classic-codec` installs it.\n")
    servers = {"Ours": serve}
    if original:
        servers["The original"] = [original]
    else:
        print("**Left out: the original server**; give its path with `--original`.\n")
    return {
        FLOOR: (None, [], [*PROGRAMS, "floor", steps]),
        ("Ours, hosting the environment", "Ours"): ([*serve, "--environment", environment], ours[0][:1], timer),
        ("Ours", "Ours: Sarsa(λ) on Mountain Car"): (serve, *learning),
    } | {(server, client): (servers[server], *clients[client]) for server in servers for client in clients}


def report(bench: Bench) -> None:
    keep_to_one_core()
    commands = sessions(bench.original, str(bench.pick(10_000, 500)))
    measured = bench.compare({names: partial(measure, *session) for names, session in commands.items()}, rounds=3)
    table(
        "Separate programs, all on one core. Unless stated, the plug-ins do next to nothing.",
        ["Server", "Clients", "Steps/s", "Against the round trips"],
        (
            [*names, rate(series), f"{figure(series.speed_over(measured[FLOOR]))}x"]
            for names, series in measured.items()
        ),
    )
