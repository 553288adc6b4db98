"""Reading ten million transitions, beside PyArrow's bare read of the same file.

Run: python benchmarks/reading.py
"""

import tempfile
import time
from pathlib import Path

from pyarrow import csv, parquet

from gluerl import Transitions, run
from gluerl.agents import RandomAgent
from gluerl.environments import MountainCar

ROWS, ROUNDS = 10_000_000, 3


def seconds(read, path: Path) -> float:
    began = time.perf_counter()
    assert len(read(path)) == ROWS
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, bare in ("steps.parquet", parquet.read_table), ("steps.csv", csv.read_csv):
            path = Path(folder, name)
            run(RandomAgent(), MountainCar(), steps=ROWS, transitions=True, progress=False).transitions.write(path)
            times = [(seconds(Transitions.read, path), seconds(bare, path)) for _ in range(ROUNDS)]
            ours, theirs = map(min, zip(*times, strict=True))
            print(f"{name}: {ours:.2f} s; PyArrow {theirs:.2f} s; {ours / theirs:.2f}x")
            path.unlink()


if __name__ == "__main__":
    main()
