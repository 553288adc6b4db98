"""What the Gymnasium adapter costs, beside a bare loop over the same environment."""

from functools import partial

from benchmarks import peers
from benchmarks.doors import running, stepped_alone
from benchmarks.machine import keep_to_one_core
from benchmarks.tables import fallback, figure, nanoseconds, table
from benchmarks.timing import Bench
from gluerl import Box
from gluerl.adapters import from_gymnasium
from gluerl.agents import RandomAgent, SarsaLambda

TASKS = {
    "MountainCar-v0": {},
    "CartPole-v1": {"observations": Box([-2.4, -3, -0.21, -3.5], [2.4, 3, 0.21, 3.5])},
    "FrozenLake-v1": {},
    "Blackjack-v1": {},
}
AGENTS = RandomAgent, SarsaLambda


def row(bench: Bench, name: str) -> list[str]:
    import gymnasium

    env = gymnasium.make(name)
    works = [
        partial(stepped_alone, env),
        *(partial(running, cls(), from_gymnasium(env, **TASKS[name])) for cls in AGENTS),
    ]
    alone, *adapted = bench.compare({work: bench.sized(work, 0.1) for work in works}).values()
    shown = [f"{nanoseconds(s)} ({figure(s.speed_over(alone))}x){fallback(s, 'half-compiled')}" for s in adapted]
    return [name, nanoseconds(alone), *shown]


def report(bench: Bench) -> None:
    keep_to_one_core()
    if peers.present("Gymnasium"):
        table(
            "CPU nanoseconds a step, and the speed against the environment's alone.",
            ["Environment", "Alone", *(cls.__name__ for cls in AGENTS)],
            (row(bench, name) for name in bench.pick(list(TASKS), ["MountainCar-v0"])),
        )
