"""Sweeps beside bare calls of `run`: the overhead, the gain from a second core, and how cost grows with the runs.

    python benchmarks/sweeps.py [car] [plain] [tiny]

Each figure comes from a fresh process, with the libraries imported and the machine code cached. Starting workers and
writing results count. Memory is the peak of the largest process, so this needs Linux or macOS.
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gluerl import run
from gluerl.agents import SarsaLambda, TDLambda
from gluerl.environments import MountainCar, RandomWalk
from gluerl.experiments import load, sweep

CAR_GRID = {"alpha": [0.1 / 8, 0.2 / 8, 0.3 / 8, 0.4 / 8, 0.5 / 8], "lambda_": [0.0, 0.4, 0.6, 0.8, 0.9]}
WALK_GRID = {"alpha": [n / 50 for n in range(1, 11)], "lambda_": [n / 10 for n in range(10)]}
STUDIES: dict[str, tuple[Any, Any, dict[str, list[float]], dict[str, Any]]] = {
    "car": (SarsaLambda, MountainCar, CAR_GRID, {"steps": 100_000}),
    "plain": (SarsaLambda, MountainCar, CAR_GRID, {"steps": 2_000, "compile": False}),
    "tiny": (TDLambda, RandomWalk, WALK_GRID, {"episodes": 10}),
}


def measure(job: str, study: str, seeds: int, workers: int, out: str) -> tuple[float, float]:
    """Seconds and megabytes, in this process."""
    agent, environment, grid, options = STUDIES[study]

    def bare() -> None:
        for *values, seed in itertools.product(*grid.values(), range(seeds)):
            run(agent(**dict(zip(grid, values, strict=True))), environment(), seed=seed, progress=False, **options)

    def swept() -> None:
        sweep(agent, environment, agent_grid=grid, seeds=seeds, workers=workers, out=out, progress=False, **options)

    jobs: dict[str, Callable[[], object]] = {"bare": bare, "sweep": swept, "load": lambda: load(out).runs}
    with tempfile.TemporaryDirectory() as scratch:
        len(sweep(agent, environment, workers=1, out=scratch, **options))
    began = time.perf_counter()
    jobs[job]()
    seconds = time.perf_counter() - began
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def fresh(job: str, study: str, seeds: int, workers: int = 1, out: Path | None = None) -> tuple[float, float]:
    request = json.dumps([job, study, seeds, workers, str(out)])
    seconds, megabytes = json.loads(subprocess.check_output([sys.executable, __file__, "--measure", request]))
    return seconds, megabytes


def overhead(study: str, seeds: int, folder: Path) -> None:
    bare = fresh("bare", study, seeds)[0]
    one, two = (fresh("sweep", study, seeds, workers, folder / f"{study}-{workers}")[0] for workers in (1, 2))
    print(f"{study}: {25 * seeds} runs of Sarsa(lambda) on Mountain Car, {STUDIES[study][3]}")
    print(f"  bare run   {bare:6.2f} s")
    print(f"  1 worker   {one:6.2f} s  {one / bare - 1:+.0%} over bare")
    print(f"  2 workers  {two:6.2f} s  {2 * two / bare - 1:+.0%} over bare / 2; {one / two:.2f}x from the second core")


def growth(folder: Path) -> None:
    print("tiny: TD(lambda) on the 19-state walk, 10 episodes, 2 workers")
    print(f"  bare run   {fresh('bare', 'tiny', 50)[0] / 5000 * 1e6:.0f} us a run")
    for seeds in (100, 1000):
        out = folder / f"tiny-{seeds}"
        steps = {"sweep": "sweep", "resume": "sweep", "load": "load"}
        figures = {name: fresh(job, "tiny", seeds, 2, out) for name, job in steps.items()}
        text = "; ".join(f"{name} {seconds:.2f} s, {peak:.0f} MB" for name, (seconds, peak) in figures.items())
        stored = sum(file.stat().st_size for file in out.iterdir()) / 1e6
        print(f"  {100 * seeds:7,} runs: {text}; {stored:.1f} MB on disk")


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--measure"]:
        print(json.dumps(measure(*json.loads(arguments[1]))))
        return
    with tempfile.TemporaryDirectory() as folder:
        for study in arguments or STUDIES:
            if study == "tiny":
                growth(Path(folder))
            else:
                overhead(study, {"car": 30, "plain": 8}[study], Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
