"""Sweeps beside bare calls of `run`: the overhead, the gain from a second core, and how cost grows with the runs.

Each figure comes from a fresh process, with the libraries imported and the machine code cached. Starting workers and
writing results count. Memory is the peak of the largest process, so this needs Linux or macOS.
"""

import itertools
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.machine import megabytes
from benchmarks.tables import figure, seconds, table
from benchmarks.timing import Bench, Sample, timed
from gluerl import run
from gluerl.agents import SarsaLambda, TDLambda
from gluerl.environments import MountainCar, RandomWalk
from gluerl.experiments import load, sweep

CAR_GRID = {"alpha": [0.1 / 8, 0.2 / 8, 0.3 / 8, 0.4 / 8, 0.5 / 8], "lambda_": [0.0, 0.4, 0.6, 0.8, 0.9]}
WALK_GRID = {"alpha": [n / 50 for n in range(1, 11)], "lambda_": [n / 10 for n in range(10)]}
STUDIES: dict[str, tuple[Any, Any, dict[str, list[float]], dict[str, Any]]] = {
    "car": (SarsaLambda, MountainCar, CAR_GRID, {"steps": 100_000}),
    "plain": (SarsaLambda, MountainCar, CAR_GRID, {"steps": 1_000, "compile": False}),
    "tiny": (TDLambda, RandomWalk, WALK_GRID, {"episodes": 10}),
}


def measure(job: str, study: str, seeds: int, workers: int, out: str) -> Sample:
    """In this process. The outcome is the megabytes."""
    agent, environment, grid, options = STUDIES[study]

    def bare() -> None:
        for *values, seed in itertools.product(*grid.values(), range(seeds)):
            run(agent(**dict(zip(grid, values, strict=True))), environment(), seed=seed, progress=False, **options)

    def swept() -> None:
        sweep(agent, environment, agent_grid=grid, seeds=seeds, workers=workers, out=out, progress=False, **options)

    jobs: dict[str, Callable[[], object]] = {"bare": bare, "sweep": swept, "load": lambda: load(out).runs}
    with tempfile.TemporaryDirectory() as scratch:
        len(sweep(agent, environment, workers=1, out=scratch, **options))
    taken = timed(jobs[job], clock=time.perf_counter)().seconds
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Sample(taken, megabytes(peak))


def fresh(job: str, study: str, seeds: int, workers: int = 1, out: str | None = None) -> Sample:
    with tempfile.TemporaryDirectory() as scratch:
        request = json.dumps([job, study, seeds, workers, out or scratch])
        return Sample(*json.loads(subprocess.check_output([sys.executable, "-m", __name__, request])))


def overhead(bench: Bench, study: str, seeds: int) -> list[str]:
    jobs = {workers: partial(fresh, "sweep" if workers else "bare", study, seeds, workers) for workers in (0, 1, 2)}
    bare, *swept = bench.compare(jobs, rounds=3).values()
    _, _, grid, options = STUDIES[study]
    runs = seeds * math.prod(map(len, grid.values()))
    cells = [f"{seconds(series)} ({figure(series.speed_over(bare))}x)" for series in swept]
    return [
        f"{runs:,} runs with " + ", ".join(f"{key}={value}" for key, value in options.items()),
        seconds(bare),
        *cells,
    ]


def growth(seeds: int) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        samples = [fresh(job, "tiny", seeds, 2, out) for job in ("sweep", "sweep", "load")]
        stored = sum(file.stat().st_size for file in Path(out).iterdir()) / 1e6
    cells = [f"{figure(sample.seconds)} s, {sample.outcome:.0f} MB" for sample in samples]
    return [f"{100 * seeds:,}", *cells, f"{figure(stored)} MB"]


def report(bench: Bench) -> None:
    table(
        "Sweeps that write to disk, and their speed against bare calls of `run`. Those with `steps` are of Sarsa(λ) on "
        "Mountain Car, and those with `episodes` of TD(λ) on the 19-state walk.",
        ["Sweep", "Bare", "1 worker", "2 workers"],
        (overhead(bench, *study) for study in bench.pick([("car", 30), ("plain", 8), ("tiny", 20)], [("car", 1)])),
    )
    table(
        "Many of those walks on 2 workers, timed once: time and peak memory.",
        ["Runs", "Sweep", "Resume", "Load", "On disk"],
        map(growth, bench.pick((100, 1000), (1,))),
    )


if __name__ == "__main__":
    print(json.dumps(measure(*json.loads(sys.argv[1]))))
