"""Whole processes, timed by the clock on the wall. Each has the cache of machine code that it is given."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from benchmarks.timing import Job, Sample, timed

GLUERL = [str(Path(sysconfig.get_path("scripts"), "gluerl"))]
IMPORTS = "from gluerl import *; from gluerl.agents import *; from gluerl.environments import *\n"
FIRST_STEP = "assert run(SarsaLambda(), MountainCar(), steps=1).speed == 'compiled'"


def python(code: str) -> list[str]:
    return [sys.executable, "-c", IMPORTS + code]


def process(command: list[str], folder: str, **more: str) -> Job:
    """It works in that folder, and keeps its cache there. The outcome is what it prints."""
    variables = os.environ | {"GLUERL_CACHE": str(Path(folder, "cache"))} | more
    return timed(lambda: subprocess.check_output(command, cwd=folder, env=variables), clock=time.perf_counter)


def cold(command: list[str]) -> Job:
    def job() -> Sample:
        with tempfile.TemporaryDirectory() as folder:
            return process(command, folder)()

    return job


def warm(command: list[str], folder: str) -> Job:
    """It keeps Python's bytecode too, as an installed package does, even where the shell says to write none."""
    job = process(command, folder, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(Path(folder, "bytecode")))
    job()
    return job


def starts(folder: str) -> dict[str, Job]:
    return {
        "First compilation of a pair": cold(python(FIRST_STEP)),
        "Warm start": warm(python(FIRST_STEP), folder),
        "`gluerl --help`": warm([*GLUERL, "--help"], folder),
    }
