"""How the cost of a step depends on λ, n, the number of weights and the length of an episode."""

from collections.abc import Callable
from typing import Any

from benchmarks.catalogue import AGENTS
from benchmarks.machine import keep_to_one_core
from benchmarks.tables import fallback, figure, nanoseconds, table
from benchmarks.timing import Bench
from gluerl import Result, run
from gluerl.agents import TileCoding
from gluerl.environments import MountainCar

TRACED = "SarsaLambda WatkinsQLambda PengQLambda TrueOnlineSarsaLambda ActorCritic TDLambda TrueOnlineTDLambda "
TRACED += "OfflineTDLambda LambdaReturn PerDecisionTDLambda GTDLambda EmphaticTDLambda"
LONG = {"cutoff": 100_000}
CASES = [
    *((name, {"lambda_": 0.99}) for name in TRACED.split()),
    *((name, {"tiles": 64}) for name in ("SarsaLambda", "ActorCritic", "TDLambda", "OfflineTDLambda", "GTDLambda")),
    ("SarsaLambda", {"temperature": 1.0}),
    ("NStepSarsa", {"n": 256}),
    *(("NStepTD", changes) for changes in ({"n": 512}, {"n": {2: 0.5, 4: 0.5}}, {"offline": True})),
    *((name, LONG) for name in ("MonteCarloControl", "MonteCarlo", "OfflineTDLambda", "LambdaReturn")),
    *(("LambdaReturn", {"updates": "sequential"} | more) for more in ({}, {"lambda_": 0.99}, {"lambda_": 0.99} | LONG)),
]


def work(name: str, tiles: int = 8, cutoff: int = 1000, **parameters: Any) -> Callable[[int], Result]:
    agent = AGENTS[name].agent(TileCoding(8, tiles), **parameters)
    return lambda steps: run(agent, MountainCar(), steps=steps, max_episode_steps=cutoff, progress=False)


def row(bench: Bench, name: str, changes: dict[str, Any]) -> list[str]:
    jobs = {"usual": bench.sized(work(name), 0.05), "changed": bench.sized(work(name, **changes), 0.05)}
    usual, changed = bench.compare(jobs).values()
    setting = ", ".join(f"{key} = {value}" for key, value in changes.items())
    return [name, setting, nanoseconds(changed) + fallback(changed, "compiled"), figure(changed.cost_over(usual))]


def report(bench: Bench) -> None:
    keep_to_one_core()
    table(
        "On Mountain Car, against the same agent with its defaults, 8 tilings of 8 tiles and a cut-off at 1,000 steps.",
        ["Agent", "Setting", "CPU ns a step", "Ratio"],
        (row(bench, *case) for case in bench.pick(CASES, CASES[:1])),
    )
