"""What the Gymnasium adapter costs, beside a bare loop over the same environment.

Run: python benchmarks/gymnasium_adapter.py
"""

import time
from functools import partial

import gymnasium
import numpy as np

from gluerl import Box, run
from gluerl.adapters import from_gymnasium
from gluerl.agents import RandomAgent, SarsaLambda

STEPS, ROUNDS = 30_000, 5
TASKS = {
    "MountainCar-v0": {},
    "CartPole-v1": {"observations": Box([-2.4, -3, -0.21, -3.5], [2.4, 3, 0.21, 3.5])},
    "FrozenLake-v1": {},
    "Blackjack-v1": {},
}


def bare(name: str) -> None:
    """No agent at all: the actions are drawn beforehand."""
    env = gymnasium.make(name)
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=STEPS).tolist():
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()


def adapted(agent: type, name: str) -> None:
    run(agent(), from_gymnasium(name, **TASKS[name]), steps=STEPS, progress=False)


def seconds(job: partial[None]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def main() -> None:
    print(f"{'µs a step':<16}{'bare loop':>12}{'RandomAgent':>13}{'SarsaLambda':>13}")
    for name in TASKS:
        jobs = partial(bare, name), partial(adapted, RandomAgent, name), partial(adapted, SarsaLambda, name)
        best = np.min([[seconds(job) for job in jobs] for _ in range(ROUNDS)], axis=0) / STEPS * 1e6
        print(f"{name:<16}{best[0]:>12.1f}{best[1]:>13.1f}{best[2]:>13.1f}")


if __name__ == "__main__":
    main()
