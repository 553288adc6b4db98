"""Reading ten million transitions, beside PyArrow's bare read of the same file."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyarrow import csv, parquet

from benchmarks.tables import count, figure, seconds, table
from benchmarks.timing import Bench, timed
from gluerl import Transitions, run
from gluerl.agents import RandomAgent
from gluerl.environments import MountainCar

FORMATS = {"parquet": parquet.read_table, "csv": csv.read_csv}


def row(bench: Bench, steps: Transitions, suffix: str) -> list[str]:
    def check(read: Callable[[Path], Any]) -> None:
        assert len(read(path)) == len(steps)

    with tempfile.TemporaryDirectory() as folder:
        steps.write(path := Path(folder, f"steps.{suffix}"))
        jobs = {read: timed(check, read, clock=time.perf_counter) for read in (Transitions.read, FORMATS[suffix])}
        ours, theirs = bench.compare(jobs, rounds=9).values()
    return [suffix, seconds(ours), seconds(theirs), figure(ours.cost_over(theirs))]


def report(bench: Bench) -> None:
    rows = bench.pick(10_000_000, 100_000)
    steps = run(RandomAgent(), MountainCar(), steps=rows, transitions=True, progress=False).transitions
    table(
        f"Reading {count(rows)} transitions, on all cores.",
        ["Format", "Ours", "PyArrow", "Ratio of times"],
        (row(bench, steps, suffix) for suffix in FORMATS),
    )
