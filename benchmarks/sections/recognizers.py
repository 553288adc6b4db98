"""What benchmarks/recognizers.py prints."""

import runpy

from benchmarks.machine import keep_to_one_core
from benchmarks.timing import Bench


def report(bench: Bench) -> None:
    keep_to_one_core()
    print("```text")
    if bench.quick:
        runpy.run_module("benchmarks.recognizers")["many"]()
    else:
        runpy.run_module("benchmarks.recognizers", run_name="__main__")
    print("```\n")
