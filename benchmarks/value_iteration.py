"""Value iteration on a million states, beside as many bare sparse products as it took sweeps.

Run: python benchmarks/value_iteration.py
"""

import time

import numpy as np

from gluerl import FiniteModel
from gluerl.agents import value_iteration
from gluerl.environments import ChainWalk

STATES, ROUNDS = 1_000_000, 2


def scattered() -> FiniteModel:
    """Four actions, each with three outcomes anywhere."""
    rng, (state, action, _) = np.random.default_rng(0), np.ix_(range(STATES), range(4), range(3))
    outcomes = {"next_state": rng.integers(STATES, size=(STATES, 4, 3)), "reward": rng.random((STATES, 4, 1))}
    return FiniteModel.from_outcomes(STATES, 4, state=state, action=action, probability=1 / 3, discount=0.8, **outcomes)


def main() -> None:
    for name, model in ("chain", ChainWalk(STATES).model()), ("scattered", scattered()):
        ours, bare = [], []
        for _ in range(ROUNDS):
            began = time.process_time()
            plan = value_iteration(model)
            ours.append(time.process_time() - began)
            began = time.process_time()
            for _ in range(plan.iterations):
                model.transitions @ plan.values
            bare.append(time.process_time() - began)
        ratio = min(ours) / min(bare)
        print(f"{name}: {plan.iterations} sweeps in {min(ours):.2f} s; bare products {min(bare):.2f} s; {ratio:.2f}x")


if __name__ == "__main__":
    main()
