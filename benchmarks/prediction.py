"""The time a step of each prediction method, against Sarsa(λ)'s, and how it depends on λ, n, weights and episodes."""

import time
from typing import Any

from gluerl import agents, run
from gluerl.agents import TileCoding
from gluerl.environments import MountainCar

ROUNDS, STEPS = 5, 400_000
TRACED = ("TDLambda", "TrueOnlineTDLambda", "OfflineTDLambda", "LambdaReturn")
OFF_POLICY = ("PerDecisionTDLambda", "GTDLambda", "EmphaticTDLambda")
CASES = [
    *((name, {}) for name in ("SarsaLambda", "MonteCarlo", "NStepTD", *TRACED, *OFF_POLICY)),
    ("NStepTD", {"offline": True}),
    ("NStepTD", {"n": {2: 0.5, 4: 0.5}}),
    ("NStepTD", {"n": 512}),
    *((name, {"lambda_": 0.99}) for name in TRACED + OFF_POLICY),
    *((name, {"tiles": 64}) for name in ("TDLambda", "OfflineTDLambda", "GTDLambda")),
    *((name, {"cutoff": 100_000}) for name in ("MonteCarlo", "OfflineTDLambda", "LambdaReturn")),
    *(
        ("LambdaReturn", {"updates": "sequential", **options})
        for options in ({}, {"lambda_": 0.99}, {"lambda_": 0.99, "cutoff": 100_000})
    ),
]


def nanoseconds(name: str, tiles: int = 8, cutoff: int = 1000, **parameters: Any) -> float:
    """The step size is small enough for the longest episode's summed update."""
    agent = getattr(agents, name)(TileCoding(8, tiles), alpha=1e-6, **parameters)
    began = time.process_time()
    result = run(agent, MountainCar(), episodes=STEPS // cutoff, max_episode_steps=cutoff, progress=False)
    assert result.speed == "compiled", result.notes
    return 1e9 * (time.process_time() - began) / result.steps


if __name__ == "__main__":
    rounds = [[nanoseconds(name, **options) for name, options in CASES] for _ in range(1 + ROUNDS)]
    best = [min(times) for times in zip(*rounds[1:], strict=True)]  # The first round compiles.
    print(f"{'On Mountain Car, with 8 tilings':<76}{'ns a step':>10}{'ratio':>8}")
    for (name, options), each in zip(CASES, best, strict=True):
        print(f"{name + ' ' + str(options or ''):<76}{each:>10.0f}{each / best[0]:>8.2f}")
