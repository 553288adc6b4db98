"""Value iteration on a million states, beside as many bare sparse products as it took sweeps."""

import numpy as np

from benchmarks.machine import keep_to_one_core
from benchmarks.tables import count, figure, seconds, table
from benchmarks.timing import Bench, timed
from gluerl import FiniteModel
from gluerl.agents import value_iteration
from gluerl.environments import ChainWalk


def scattered(states: int) -> FiniteModel:
    """Four actions, each with three outcomes anywhere."""
    rng, (state, action, _) = np.random.default_rng(0), np.ix_(range(states), range(4), range(3))
    outcomes = {"next_state": rng.integers(states, size=(states, 4, 3)), "reward": rng.random((states, 4, 1))}
    return FiniteModel.from_outcomes(states, 4, state=state, action=action, probability=1 / 3, discount=0.8, **outcomes)


def row(bench: Bench, name: str, model: FiniteModel) -> list[object]:
    plan = value_iteration(model)

    def products() -> None:
        for _ in range(plan.iterations):
            model.transitions @ plan.values

    ours, bare = bench.compare({"ours": timed(value_iteration, model), "bare": timed(products)}, rounds=3).values()
    return [name, plan.iterations, seconds(ours), seconds(bare), figure(ours.cost_over(bare))]


def report(bench: Bench) -> None:
    keep_to_one_core()
    states = bench.pick(1_000_000, 10_000)
    table(
        f"Value iteration on {count(states)} states, in CPU time.",
        ["Model", "Sweeps", "Ours", "Bare products", "Ratio of times"],
        [row(bench, "chain", ChainWalk(states).model()), row(bench, "scattered", scattered(states))],
    )
