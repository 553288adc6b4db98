"""What a whole process costs: time to start, cold and warm, and memory."""

import tempfile

from benchmarks.machine import keep_to_one_core, megabytes
from benchmarks.processes import GLUERL, cold, process, python, starts, warm
from benchmarks.tables import figure, seconds, table
from benchmarks.timing import Bench

RUN = [*GLUERL, "run", "sarsa-lambda", "mountain-car", "--episodes", "100"]
RECOGNIZER = "run(RecognizerModel(ActionSet([0])), PuddleWorld(), steps={})"
PEAK = "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


def report(bench: Bench) -> None:
    if not bench.quick:
        study = cold([*GLUERL, "reproduce", "recognizers", "--out", "results"])()
        print(f"`gluerl reproduce recognizers` takes {figure(study.seconds)} s on all cores, from an empty cache.\n")
    keep_to_one_core()
    with tempfile.TemporaryDirectory() as folder:
        jobs = {"Importing GlueRL, its agents and its environments": warm(python(""), folder)} | starts(folder)
        jobs |= {"`gluerl run`, cold": cold(RUN), "`gluerl run`, warm": warm(RUN, folder)}
        table(
            "Whole processes on one core. A start takes one compiled step of Sarsa(λ) on Mountain Car, and "
            "`gluerl run` takes 100 episodes.",
            ["Process", "Time"],
            ([name, seconds(series)] for name, series in bench.compare(jobs, rounds=3).items()),
        )
        lengths = {"1, compiling": 1, "100,000": 100_000} | bench.pick({"100,000,000": 100_000_000}, {})
        peaks = {name: process(python(RECOGNIZER.format(steps) + PEAK), folder)() for name, steps in lengths.items()}
        table(
            "The peak memory of a process that runs the recognizer learner.",
            ["Steps", "MB"],
            ([name, f"{megabytes(int(sample.outcome)):.0f}"] for name, sample in peaks.items()),
        )
