"""`gluerl run`."""

import time
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

from gluerl import ParameterError, Result, run
from gluerl.experiments.cli import learning_curve, options
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.learning_curve import PICTURE_FORMATS, Curve
from gluerl.experiments.cli.plugins import build
from gluerl.experiments.cli.tables import print_table
from gluerl.storage import saving
from gluerl.storage.files import prepare_file, writing


def run_command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=f"Either {options.PLUGIN_FORMS}.")],
    environment: Annotated[str, typer.Argument(metavar="ENVIRONMENT", help="Likewise.")],
    agent_parameters: options.AgentParameters = None,
    environment_parameters: options.EnvironmentParameters = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Stop after this many steps, such as 1e6.")] = None,
    episodes: Annotated[str | None, typer.Option(metavar="N", help="Stop after this many episodes.")] = None,
    max_episode_steps: Annotated[str | None, typer.Option(metavar="N", help="Cut off longer episodes.")] = None,
    seed: options.Seed = 0,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the learning curve: PNG, PDF or SVG.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one row an episode or window.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the trained agent.")] = None,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Run an agent in an environment.

    \b
    gluerl run sarsa-lambda mountain-car --episodes 100 -a alpha=0.5/8 -a traces=replacing --plot curve.png
    """
    with reported(traceback, offer_no_compile=not no_compile):
        pair = build(agent, "agent", agent_parameters), build(environment, "environment", environment_parameters)
        step_count, episode_count = options.count("--steps", steps), options.count("--episodes", episodes)
        limit = options.count("--max-episode-steps", max_episode_steps)
        _prepare(plot, csv, save)

        began = time.perf_counter()
        result = run(
            *pair, steps=step_count, episodes=episode_count, max_episode_steps=limit, seed=seed, compile=not no_compile
        )
        seconds = time.perf_counter() - began

        title = f"{type(pair[0]).__name__} on {type(pair[1]).__name__}, seed {seed}"
        curve = learning_curve.learning_curve(result, step_count, limit)
        print_table(title, _summary(result, curve, seconds))
        if csv:
            with writing(csv):
                learning_curve.write_csv(result, csv)
            print(f"Wrote {csv}")
        if plot:
            with writing(plot):
                learning_curve.draw(curve, title, plot)
            print(f"Wrote {plot}")
        if save:
            saving.save(pair[0], save)
            print(f"Wrote {save}")


def _prepare(plot: Path | None, csv: Path | None, save: Path | None) -> None:
    if plot and plot.suffix.lower() not in PICTURE_FORMATS:
        raise ParameterError(f"--plot needs a file name that ends in one of {', '.join(PICTURE_FORMATS)}; got {plot}.")
    paths = {option: path for option, path in (("--plot", plot), ("--csv", csv), ("--save", save)) if path}
    for one, other in combinations(paths, 2):
        if paths[one].resolve() == paths[other].resolve():
            raise ParameterError(f"{one} and {other} both name {paths[one]}. Give each a file of its own.")
    for path in paths.values():
        prepare_file(path)


def _summary(result: Result, curve: Curve, seconds: float) -> list[tuple[str, str]]:
    rows = [("steps", f"{result.steps:,}")]
    if result.task.episodic:
        cut = int(result.episode_truncated.sum())
        rows.append(("episodes", f"{result.episodes:,}" + f" ({cut:,} cut off)" * (cut > 0)))
    rows.append((curve.quantity, learning_curve.summarise(curve)))
    rows.append(("speed", f"{result.speed}, {seconds:.2f} s in all"))
    return rows + [("note", note) for note in result.notes]
