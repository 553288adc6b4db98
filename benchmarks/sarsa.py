"""The job that all the peers do: greedy Sarsa(λ) with replacing traces on tiles, from zero weights, with γ = 1."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.plugins import Crossing
from benchmarks.timing import Done, Job, timed
from gluerl import run
from gluerl.agents import SarsaLambda, TileCoding
from gluerl.environments import MountainCar

RUNS = 3  # As in sarsa.h.


class Size(NamedTuple):
    tilings: int = 8
    tiles: int = 8
    lambda_: float = 0.9
    dimensions: int = 2
    actions: int = 3

    @property
    def is_car(self) -> bool:
        return (self.dimensions, self.actions) == (2, 3)

    @property
    def alpha(self) -> float:
        return 0.5 / self.tilings

    @property
    def weights(self) -> int:
        return self.actions * self.tilings * (self.tiles + 1) ** self.dimensions

    @property
    def shifts(self) -> list[int]:
        """Each axis's displacement from one tiling to the next, as `TileCoding` documents it."""
        odd = (k for k in itertools.count(1, 2) if math.gcd(k, self.tilings) == 1)
        return list(itertools.islice(odd, self.dimensions))

    def agent(self) -> SarsaLambda:
        tiles = TileCoding(self.tilings, self.tiles)
        return SarsaLambda(tiles, alpha=self.alpha, lambda_=self.lambda_, epsilon=0.0, traces="replacing")

    def environment(self) -> Any:
        return MountainCar() if self.is_car else Crossing(self.dimensions, self.actions)


USUAL = Size()


def runs(one: Callable[[int, int], Any], steps: int, seeds: int = RUNS) -> Done:
    """Add up `one(steps, seed)` over the seeds."""
    done = [one(steps, seed) for seed in range(seeds)]
    return Done(sum(each.steps for each in done), sum(each.episodes for each in done), done[-1].speed)


def through_run(agent: Any, environment: Any, steps: int, seeds: int = RUNS, **options: Any) -> Job:
    """Whole runs, with their initialisation and records. This compiles them."""

    def one(steps: int, seed: int) -> Done:
        result = run(agent, environment, steps=steps, seed=seed, progress=False, **options)
        return Done(result.steps, result.episodes - result.episode_truncated.sum(), result.speed)

    one(2, 0)
    return timed(runs, one, steps, seeds)
