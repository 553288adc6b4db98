"""The time a step of each control method, against Sarsa(λ)'s, and how it depends on λ, n and the weights."""

import time

from gluerl import agents, run
from gluerl.agents import TileCoding
from gluerl.environments import MountainCar

ROUNDS, STEPS = 7, 500_000
TRACED = ("SarsaLambda", "WatkinsQLambda", "PengQLambda", "TrueOnlineSarsaLambda", "ActorCritic")
OTHERS = ("Sarsa", "QLearning", "ExpectedSarsa", "NStepSarsa", "MonteCarloControl")
CASES = [
    *((name, {}) for name in TRACED + OTHERS),
    ("SarsaLambda", {"temperature": 1.0}),
    *((name, {"lambda_": 0.99}) for name in TRACED),
    *((name, {"tiles": 64}) for name in ("SarsaLambda", "ActorCritic")),
    ("NStepSarsa", {"n": 256}),
    ("MonteCarloControl", {"cutoff": 100_000}),
]


def nanoseconds(name: str, tiles: int = 8, cutoff: int = 1000, **parameters: float) -> float:
    agent = getattr(agents, name)(TileCoding(8, tiles), alpha=0.01 / 8, **parameters)
    began = time.process_time()
    result = run(agent, MountainCar(), steps=STEPS, max_episode_steps=cutoff, progress=False)
    assert result.speed == "compiled", result.notes
    return 1e9 * (time.process_time() - began) / STEPS


if __name__ == "__main__":
    rounds = [[nanoseconds(name, **options) for name, options in CASES] for _ in range(1 + ROUNDS)]
    best = [min(times) for times in zip(*rounds[1:], strict=True)]  # The first round compiles.
    print(f"{'On Mountain Car, with 8 tilings':<46}{'ns a step':>10}{'ratio':>8}")
    for (name, options), each in zip(CASES, best, strict=True):
        print(f"{name + ' ' + str(options or ''):<46}{each:>10.0f}{each / best[0]:>8.2f}")
