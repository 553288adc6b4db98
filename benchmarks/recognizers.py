"""What many recognizers cost against one, and the memory of least squares on 50,000 features."""

import resource
import time

from gluerl import run
from gluerl.agents import ActionSet, OptionModels, RecognizerModel, TileCoding
from gluerl.environments import PuddleWorld

ROUNDS, STEPS, COUNTS = 5, 400_000, (1, 16, 256)


def nanoseconds(count: int, method: str) -> float:
    quarters = [ActionSet((first + i) % 16 for i in range(4)) for first in range(count)]
    agent, steps = OptionModels(quarters, TileCoding(4, 3.25), method=method, full=False), STEPS // (1 + count // 64)
    world = PuddleWorld()
    run(agent, world, steps=10_000, progress=False)
    began = time.process_time()
    result = run(agent, world, steps=steps, resume=True, progress=False)
    assert result.speed == "compiled", result.notes
    return 1e9 * (time.process_time() - began) / steps


def many() -> None:
    print(f"{'PuddleWorld, 64 features':<34}{'ns a step':>10}{'ratio':>8}")
    for method in ("stabilised", "least-squares"):
        rounds = [[nanoseconds(count, method) for count in COUNTS] for _ in range(ROUNDS)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        for count, each in zip(COUNTS, best, strict=True):
            print(f"{f'{method}, {count} recognizers':<34}{each:>10.0f}{each / best[0]:>8.1f}")


def large() -> None:
    agent = RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(8, 79), method="least-squares")
    began = time.process_time()
    run(agent, PuddleWorld(), steps=6_400_000, progress=False)
    summed, value = time.process_time(), agent.value([0.5, 0.5])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{agent.encoder.size:,} features, 6.4M steps: {agent.system.a.filled:,} entries, peak {peak:.2f} GB")
    print(f"{summed - began:.1f} s to sum, {time.process_time() - summed:.1f} s to solve; v = {value:.0f}, truly 889")


if __name__ == "__main__":
    many()
    large()
