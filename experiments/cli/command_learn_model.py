"""`gluerl learn-model`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from gluerl import Box, ParameterError, TaskSpec, Transitions, save
from gluerl.errors import suggestion
from gluerl.experiments.cli import model_picture, model_report, options
from gluerl.experiments.cli.assignments import keywords
from gluerl.experiments.cli.calls import call
from gluerl.experiments.cli.expressions import evaluate
from gluerl.experiments.cli.failures import reported
from gluerl.experiments.cli.importing import import_source
from gluerl.experiments.cli.tables import print_table
from gluerl.experiments.reports import write_summary
from gluerl.storage.files import prepare_file, writing
from gluerl.transitions import checked_transitions

FILES = ("model.agent", "predictions.csv", "model.png", "summary.json")
FUNCTION = "file.py:function"


def _text(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


def learn_model_command(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="Transitions, as CSV or Parquet.")],
    recognizer: Annotated[str, _text("C", f"Actions such as 0,1; ActionInterval(-1, 1); or {FUNCTION}.")],
    beta: Annotated[str, _text("B", f"The chance of stopping in each state: a number, or {FUNCTION}.")] = "0.05",
    initiation: Annotated[str | None, _text("I", f"Where the option may start: {FUNCTION}.")] = None,
    features: Annotated[str | None, _text("F", "Such as TileCoding(8, 8). By default that, or a table.")] = None,
    low: Annotated[str | None, _text("X,Y", "The observations' lower bounds. By default the log's.")] = None,
    high: Annotated[str | None, _text("X,Y", "The upper bounds.")] = None,
    at: Annotated[list[str] | None, _text("X,Y", "Print the prediction for this state. Repeat for more.")] = None,
    level: Annotated[float, _text("P", "The confidence level.")] = 0.95,
    out: Annotated[Path, _text("DIR", "Where to write the model, its predictions and its picture.")] = Path("model"),
    decimal: Annotated[str | None, _text("MARK", "The CSV file's decimal mark, if it does not show.")] = None,
    encoding: Annotated[str, _text("NAME", "The CSV file's encoding.")] = "utf-8",
    agent_parameters: options.AgentParameters = None,
    no_compile: options.NoCompile = False,
    traceback: options.Traceback = False,
) -> None:
    """Learn from a log what one way of behaving would earn. The log needs no behaviour probabilities.

    \b
    gluerl learn-model log.csv --recognizer 0,1,2,3 --beta 0.05 --at 0.5,0.5 -a gamma=0.99
    """
    from gluerl.agents import ActionSet, RecognizerModel

    with reported(traceback, offer_no_compile=not no_compile):
        given = {"recognizer": recognizer, "beta": beta, "initiation": initiation, "features": features}
        parts = {name: _part(text) for name, text in given.items() if text is not None}
        if isinstance(actions := parts["recognizer"], int | list | tuple):
            parts["recognizer"] = ActionSet([actions] if isinstance(actions, int) else actions)
        further = keywords(agent_parameters)
        if clash := sorted(given.keys() & further.keys()):
            raise ParameterError(f"Give {clash[0]} as --{clash[0]}, and not with -a.")
        agent = call("RecognizerModel", RecognizerModel, (), {"method": "least-squares"} | further | parts, "-a ")
        if not 0 < level < 1:
            raise ParameterError(f"--level must lie between 0 and 1, such as 0.95; got {level:g}.")
        paths = [out / name for name in FILES]
        if log.resolve() in [path.resolve() for path in paths]:
            raise ParameterError(f"The results would replace the log {log}. Choose another --out.")

        transitions, task = checked_transitions(Transitions.read(log, decimal=decimal, encoding=encoding))
        task = _with_ranges(task, transitions, low, high)
        asked = [_state(text, task) for text in at or ()]
        for path in paths:
            prepare_file(path)
        agent.fit(transitions, task, intervals=agent.least_squares, compile=not no_compile)

        table = model_report.predict(agent, model_report.states_to_show(transitions, task), level)
        answers = model_report.predict(agent, asked, level)
        summary = model_report.summarise(agent, transitions, table) | {"level": level, "predictions": answers}
        with writing(out):
            save(agent, paths[0])
            model_report.write_csv(table, paths[1])
            model_picture.draw(table, task, paths[2])
            write_summary(paths[3], summary)
        print_table(f"The option's model, from {log}", model_report.lines(summary))
        print(f"Wrote {', '.join(FILES)} to {out}")


def _part(text: str) -> Any:
    """A value, or a function of the user's."""
    source, _, name = text.strip().rpartition(":")
    if not (source and name.isidentifier()):
        return evaluate(text)
    module = import_source(source)
    if not hasattr(module, name):
        known = [key for key, each in vars(module).items() if callable(each)]
        raise ParameterError(f"{source} defines no {name!r}. {suggestion(name, known)}")
    return getattr(module, name)


def _numbers(option: str, text: str, count: int) -> list[float]:
    value = evaluate(text)
    numbers = list(value) if isinstance(value, list | tuple) else [value]
    if len(numbers) != count or not all(isinstance(each, int | float) and np.isfinite(each) for each in numbers):
        raise ParameterError(f"{option} needs {count} finite number(s) between commas, as the log has; got {text!r}.")
    return numbers


def _with_ranges(task: TaskSpec, log: Transitions, low: str | None, high: str | None) -> TaskSpec:
    if low is None and high is None:
        return task
    space = task.observations
    if not isinstance(space, Box):
        space = Box(min(log.observation.min(), log.next_observation.min()), space.n - 1)
    lower = space.low if low is None else _numbers("--low", low, space.size)
    upper = space.high if high is None else _numbers("--high", high, space.size)
    return dataclasses.replace(task, observations=Box(lower, upper))


def _state(text: str, task: TaskSpec) -> Any:
    space = task.observations
    state = _numbers("--at", text, space.size) if isinstance(space, Box) else _numbers("--at", text, 1)[0]
    if state not in space:
        raise ParameterError(f"--at {text} lies outside the observations, {space}. Ask about a state within them.")
    return state
