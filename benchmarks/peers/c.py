"""The C programs."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.sarsa import RUNS, Size
from benchmarks.timing import Done, Job, Sample

SOURCES = Path(__file__).parents[1]


def sarsa(size: Size, steps: int) -> Job:
    """Compile the program for these sizes. It times itself, so starting it is not counted."""
    macros = {"TILINGS": size.tilings, "TILES": size.tiles, "LAMBDA": size.lambda_, "STEPS": steps}
    macros["SHIFTS"] = ",".join(map(str, size.shifts))
    if not size.is_car:
        macros |= {"DIMENSIONS": size.dimensions, "ACTIONS": size.actions}
    source = SOURCES / ("sarsa_mountain_car.c" if size.is_car else "sarsa_crossing.c")
    flags = ["-O3", "-march=native", *(f"-D{name}={value}" for name, value in macros.items())]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", *flags, source, "-lm", "-o", Path(folder, "sarsa")], check=True)
        code = Path(folder, "sarsa").read_bytes()

    def job() -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "sarsa")
            program.write_bytes(code)
            program.chmod(0o700)
            rate, length = map(float, subprocess.check_output([program]).split())
        return Sample(RUNS * steps / rate, Done(RUNS * steps, round(RUNS * steps / length)))

    return job
