"""The speed targets, each against a peer that takes turns with it."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import peers, processes
from benchmarks.doors import by_episodes, stepped_alone
from benchmarks.machine import keep_to_one_core
from benchmarks.peers import c, numpy_stack
from benchmarks.plugins import ArrayCar, IdleAgent, IdleEnvironment, OwnSarsa, PlainCar, StepCar, TupleCar
from benchmarks.sarsa import RUNS, USUAL, Size, through_run
from benchmarks.tables import fallback, figure, rate, seconds, table
from benchmarks.timing import Bench, Done, Job, Series, timed
from gluerl import RLGlue, run
from gluerl.adapters import from_gymnasium
from gluerl.agents import ActionSet, RecognizerModel, TileCoding
from gluerl.environments import MountainCar, PuddleWorld

SIZES = {
    "λ = 0.99": Size(lambda_=0.99),
    "4 tilings of 6 tiles": Size(4, 6),
    "10 tilings of 12 tiles": Size(10, 12),
    "16 tilings of 8 tiles": Size(16, 8),
    "32 tilings of 8 tiles": Size(32, 8),
    "λ = 0": Size(lambda_=0.0),
}
SHORT, SEEDS = 20_000, 32
VMAP = f"JAX, `vmap` over {SEEDS} seeds"
STACKS = {"the Coursera glue": numpy_stack.on_coursera, "andnp's glue": numpy_stack.on_andnp}
OWN_AGENT, PLAIN_CAR, GYMNASIUM = "Your own `@compiled` agent", "A plain environment", "Gymnasium's MountainCar-v0"
STEP_CAR, SINGLE_STEPS = "A plain environment that makes a `Step`", "`rl_step`"
NO_OPS, NO_OP_STEPS = "Plain no-ops, `rl_episode`", "Plain no-ops, `rl_step`"
SPEEDS = dict.fromkeys([PLAIN_CAR, STEP_CAR, GYMNASIUM], "half-compiled") | {
    "`compile=False`": "plain",
    NO_OPS: "plain",
}
RATIOS = [
    ("`run`", "C", 2),
    *((f"`run`, {name}", f"C, {name}", 2 if size.lambda_ else 1) for name, size in SIZES.items()),
    ("`run`", "JAX, `scan`", 10),
    ("`run`", VMAP, None),
    *(("`run`", f"NumPy on {glue}", 200) for glue in STACKS),
    (OWN_AGENT, "`run`", 0.8),
    ("Your own `@compiled` environment, tuples", "`run`", None),
    ("Your own `@compiled` environment, arrays", "`run`", None),
    *((PLAIN_CAR, f"NumPy on {glue}", 10) for glue in STACKS),
    *((case, "NumPy on andnp's glue", None) for case in (STEP_CAR, "`rl_episode`", SINGLE_STEPS, "`compile=False`")),
    (GYMNASIUM, "It alone", 0.8),
    (NO_OPS, "The Coursera glue's `rl_episode`", 1),
    (NO_OP_STEPS, "The Coursera glue's `rl_step`", None),
]
"""A case, its peer, and the least ratio of their speeds."""
RECOGNIZER = "25.6M steps of the stabilised recognizer learner"
LIMITS = {RECOGNIZER: 2, "First compilation of a pair": 8, "Warm start": 1, "`gluerl --help`": 0.3}


def learners(present: set[str], fast: int, middling: int, slow: int) -> dict[str, Job]:
    """Everything that does the usual job, each with the steps that suit its speed."""
    jobs = {"C": c.sarsa(USUAL, fast)} if "C" in present else {}
    jobs |= {
        "`run`": through_run(USUAL.agent(), MountainCar(), fast),
        OWN_AGENT: through_run(OwnSarsa(), MountainCar(), fast),
        "Your own `@compiled` environment, tuples": through_run(USUAL.agent(), TupleCar(), fast),
        "Your own `@compiled` environment, arrays": through_run(USUAL.agent(), ArrayCar(), fast),
        PLAIN_CAR: through_run(USUAL.agent(), PlainCar(), middling),
        STEP_CAR: through_run(USUAL.agent(), StepCar(), middling),
    }
    jobs |= {f"NumPy on {glue}": job(slow) for glue, job in STACKS.items() if glue in present}
    if "JAX" in present:
        from benchmarks.peers import jax_scan

        jobs |= {"JAX, `scan`": jax_scan.alone(middling), VMAP: jax_scan.batched(slow, SEEDS)}
    return jobs


def other_sizes(bench: Bench, present: set[str], steps: int) -> Iterator[tuple[str, Job]]:
    for name in bench.pick(list(SIZES), ["λ = 0"]):
        size = SIZES[name]
        yield f"`run`, {name}", through_run(size.agent(), MountainCar(), steps)
        if "C" in present:
            yield f"C, {name}", c.sarsa(size, steps)


def other_doors(bench: Bench, present: set[str]) -> Iterator[tuple[str, Job]]:
    def one_episode(glue: Any, steps: int) -> Done:
        glue.rl_init()
        return by_episodes(glue, steps, longest=steps)

    def single_steps(glue: Any, steps: int) -> Done:
        glue.rl_init()
        glue.rl_start()
        for _ in range(steps):
            if glue.rl_step()[3]:
                glue.rl_start()
        return Done(steps)

    def warmed(work: Any, steps: int) -> Job:
        glue = RLGlue(USUAL.agent(), MountainCar())
        glue.rl_init()
        work(glue, steps)
        return timed(work, glue, steps)

    yield "`compile=False`", through_run(USUAL.agent(), MountainCar(), bench.pick(2000, 100), compile=False)
    for name, work, steps in ("`rl_episode`", by_episodes, 200_000), (SINGLE_STEPS, single_steps, 50_000):
        yield name, warmed(work, bench.pick(steps, 3000))
    if "Gymnasium" in present:
        import gymnasium

        agent, env = USUAL.agent(), gymnasium.make("MountainCar-v0")
        yield GYMNASIUM, bench.sized(lambda steps: run(agent, from_gymnasium(env), steps=steps, progress=False))
        yield "It alone", bench.sized(partial(stepped_alone, env))
    for name, call, work in (NO_OPS, "rl_episode", one_episode), (NO_OP_STEPS, "rl_step", single_steps):
        yield name, bench.sized(partial(work, RLGlue(IdleAgent(), IdleEnvironment())))
        if "the Coursera glue" in present:
            yield f"The Coursera glue's `{call}`", bench.sized(partial(work, numpy_stack.idle_coursera()))


def verdict(met: bool) -> str:
    return "met" if met else "**not met**"


def ratio_rows(measured: dict[str, Series]) -> Iterator[list[str]]:
    for case, peer, target in RATIOS:
        if case not in measured:
            continue
        ours, wanted = measured[case], f"{target}x" if target else ""
        row = [case, rate(ours) + fallback(ours, SPEEDS.get(case, "compiled")), peer]
        if peer in measured:
            ratio = ours.speed_over(measured[peer])
            yield [*row, rate(measured[peer]), f"{figure(ratio)}x", wanted, verdict(ratio >= target) if target else ""]
        else:
            yield [*row, "left out", "", wanted, "not measured"]


def limit_rows(bench: Bench) -> Iterator[list[str]]:
    model = RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(4, 3.25))
    learning = through_run(model, PuddleWorld(), bench.pick(25_600_000, 256_000), seeds=1)
    with tempfile.TemporaryDirectory() as folder:
        measured = bench.compare({RECOGNIZER: learning} | processes.starts(folder), rounds=3)
    steps = measured[RECOGNIZER]
    measured[RECOGNIZER] = Series([25.6e6 * cost for cost in steps.costs], steps.outcome)
    for name, limit in LIMITS.items():
        series = measured[name]
        yield [name, seconds(series) + fallback(series, "compiled"), f"{limit} s", verdict(series.cost <= limit)]


def report(bench: Bench) -> None:
    keep_to_one_core()
    present = peers.present("C", *peers.MODULES)
    short, steps = bench.pick(SHORT, 5000), bench.pick(1_000_000, 50_000)
    jobs = learners(present, steps, steps // 10, short)
    measured = bench.compare(jobs | dict(other_sizes(bench, present, steps)) | dict(other_doors(bench, present)))
    table(
        "Steps a CPU second on one core. Unless stated, the job is Sarsa(λ) on Mountain Car, with 8 tilings of 8 tiles "
        "and λ = 0.9. C drops traces below 0.01, and JAX works in single precision.",
        ["Case", "Steps/s", "Peer", "Its steps/s", "Ratio", "Target", "Verdict"],
        ratio_rows(measured),
    )
    table("Times. The last three are whole processes.", ["Case", "Time", "Target", "Verdict"], limit_rows(bench))
    alike = bench.compare(learners(present, short, short, short), rounds=1)
    table(
        f"They learn alike: the mean length of an episode in the first {short:,} steps, over {RUNS} seeds.",
        ["Learner", "Steps an episode"],
        ([name, f"{series.episode_length:.0f}"] for name, series in alike.items()),
    )
