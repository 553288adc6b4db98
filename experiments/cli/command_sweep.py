"""`gluerl sweep`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gluerl.errors import GlueError
from gluerl.experiments.cli import options
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.study_files import located, read_study
from gluerl.experiments.cli.tables import print_table
from gluerl.experiments.sweeps import sweep
from gluerl.experiments.sweeps.sweeping import Options


def sweep_command(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A TOML file of plug-ins, grids, seeds and budget.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the results.")],
    workers: Annotated[int | None, typer.Option(metavar="N", help="Runs at once. One a core, unless given.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Do only the I-th of N equal shares.")] = None,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Run every setting of a study on every seed. Running it again does only what is missing.

    \b
    agent = "sarsa-lambda"
    environment = "mountain-car"
    seeds = 30
    steps = 100_000
    [agent_grid]
    alpha = [0.02, 0.05, 0.1]
    """
    with reported(traceback, offer_no_compile=not no_compile):
        chosen = Options(out, workers, scheduler, shard, progress=True)
        arguments = read_study(study)
        try:
            with located(study):
                results = sweep(**arguments, **vars(chosen), compile=not no_compile)
        except KeyboardInterrupt:
            print(f"Stopped. Finished runs are in {out}, and the same command goes on from there.", file=sys.stderr)
            raise
        counts = [(status, f"{count:,}") for status, count in results.counts.items()]
        print_table(f"{len(results):,} runs of {len(results.settings):,} settings in {out}", counts)
        if len(results) and results.counts["failed"] == len(results):
            raise GlueError("Every run failed. Repair the cause, and choose a new folder.")
