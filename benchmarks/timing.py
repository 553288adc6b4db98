"""How everything is timed: side by side, in interleaved rounds, by medians."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)
Choice = TypeVar("Choice")


class Done(NamedTuple):
    """What a job did. A `Result` serves as well."""

    steps: int
    episodes: int = 0
    speed: str | None = None


class Sample(NamedTuple):
    seconds: float
    outcome: Any = None
    """What the job returned. If that counts `steps`, the cost is that of one."""

    @property
    def cost(self) -> float:
        return self.seconds / getattr(self.outcome, "steps", 1)


Job = Callable[[], Sample]


@dataclass(frozen=True)
class Series:
    """One job's cost in each round, and its last outcome."""

    costs: list[float]
    outcome: Any

    @property
    def cost(self) -> float:
        return statistics.median(self.costs)

    @property
    def episode_length(self) -> float:
        return self.outcome.steps / max(self.outcome.episodes, 1)

    def cost_over(self, other: "Series") -> float:
        """The median of the rounds' ratios, so that the machine's moods fall on both alike."""
        return statistics.median(ours / theirs for ours, theirs in zip(self.costs, other.costs, strict=True))

    def speed_over(self, other: "Series") -> float:
        return other.cost_over(self)


def timed(work: Callable[..., Any], *arguments: Any, clock: Callable[[], float] = time.process_time) -> Job:
    def job() -> Sample:
        began = clock()
        outcome = work(*arguments)
        return Sample(clock() - began, outcome)

    return job


def sized(work: Callable[[int], Any], seconds: float) -> Job:
    """Time `work(steps)`, with as many steps as take about so long, or so that starting is a sixth of the time."""

    def duration(steps: int) -> float:
        return min(timed(work, steps)().seconds for _ in range(2))  # One may have compiled, or collected garbage.

    work(steps := 8)
    taken = start = duration(steps)
    goal = max(seconds, 6 * start)
    while taken < goal / 3:
        steps = int(steps * min(100, goal / 2 / max(taken - start, start / 10, 1e-6)))
        taken = duration(steps)
    return timed(work, max(8, int(steps * (goal - start) / (taken - start))))


@dataclass(frozen=True)
class Bench:
    """What the command line asked for."""

    quick: bool = False
    seed: int = 0
    only: str = ""
    original: str | None = None

    def description(self) -> str:
        if self.quick:
            return "This is a quick run, which shows only that the benchmarks work. Do not quote its figures."
        return "Each figure is a median of rounds, and the things that a ratio compares take turns within a round."

    def pick(self, full: Choice, quick: Choice) -> Choice:
        return quick if self.quick else full

    def sized(self, work: Callable[[int], Any], seconds: float = 0.25) -> Job:
        return sized(work, self.pick(seconds, 0.02))

    def compare(self, jobs: Mapping[Key, Job], rounds: int = 5) -> dict[Key, Series]:
        """Run each job once a round. They must be warm already."""
        costs: dict[Key, list[float]] = {key: [] for key in jobs}
        outcomes = {}
        for _ in range(self.pick(rounds, 1)):
            for key, job in jobs.items():
                sample = job()
                costs[key].append(sample.cost)
                outcomes[key] = sample.outcome
        return {key: Series(costs[key], outcomes[key]) for key in jobs}
