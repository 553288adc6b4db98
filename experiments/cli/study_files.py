"""Reads a study file: `sweep`'s arguments, written as TOML."""

import inspect
import itertools
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gluerl.errors import ParameterError, suggestion
from gluerl.experiments.cli.assignments import by_parameter
from gluerl.experiments.cli.calls import parameters, require_fitting, wants_int
from gluerl.experiments.cli.catalogue import ROLES, Role
from gluerl.experiments.cli.dialects import ADAPTERS
from gluerl.experiments.cli.expressions import evaluate
from gluerl.experiments.cli.plugins import find

COUNTS = "seeds", "steps", "episodes", "max_episode_steps", "window", "every_steps", "every_episodes"
KEYS = *ROLES, "agent_grid", "environment_grid", *COUNTS, "measure"
IN_A_FILE = re.compile(rf"((?:{'|'.join(ADAPTERS)}):)?(.+\.py):(\w+)")


def read_study(path: Path) -> dict[str, Any]:
    """The keyword arguments of `sweep`. Files that the study names are looked for beside it."""
    try:
        study = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ParameterError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ParameterError(
            f'{path} is not valid TOML: {error}. Text goes in straight quotes, as in agent = "sarsa-lambda", '
            "and numbers are written as 0.5, 100_000 or 1e5."
        ) from None
    with located(path):
        return _Reader(path.parent).arguments(study)


@contextmanager
def located(place: object) -> Iterator[None]:
    try:
        yield
    except ParameterError as error:
        raise ParameterError(f"{place}: {error}") from error.__cause__


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def arguments(self, study: dict[str, Any]) -> dict[str, Any]:
        study = _with_keys(study, KEYS)
        arguments = {}
        for key in study.keys() & COUNTS:
            with located(key):
                arguments[key] = self.value(study[key], whole=True)
        for role in ROLES:
            if role not in study:
                raise ParameterError(f'it names no {role}. Add {role} = "...", above the first [table].')
            with located(role):
                arguments[role], factories = self.plugins(study[role], role)
            with located(f"{role}_grid"):
                arguments[f"{role}_grid"] = self.grid(study.get(f"{role}_grid"), factories)
        with located("measure"):
            if isinstance(measure := study.get("measure"), dict):
                arguments["measure"] = {name: self.find(text) for name, text in measure.items()}
            elif measure is not None:
                arguments["measure"] = self.find(measure)
        return arguments

    def plugins(self, given: Any, role: Role) -> tuple[Any, list[Any]]:
        if not isinstance(given, dict):
            factories = [self.find(name, role) for name in (given if isinstance(given, list) else [given])]
            return factories, factories
        labelled = {}
        for label, entry in given.items():
            with located(label):
                entry = _with_keys(entry, ("plugin", "grid")) if isinstance(entry, dict) else {"plugin": entry}
                if "plugin" not in entry:
                    raise ParameterError('it names no plug-in. Add plugin = "...".')
                factory = self.find(entry["plugin"], role)
                labelled[label] = factory, self.grid(entry.get("grid"), [factory])
        return labelled, [factory for factory, _ in labelled.values()]

    def find(self, name: Any, role: Role | None = None) -> Any:
        if not isinstance(name, str):
            raise ParameterError(f'expected a name in quotes, such as "file.py:name"; got {name!r}.')
        if match := IN_A_FILE.fullmatch(name := name.strip()):
            dialect, file, attribute = match.groups("")
            name = f"{dialect}{self.folder / Path(file).expanduser()}:{attribute}"
        return find(name, role)

    def grid(self, grid: Any, factories: list[Any]) -> Any:
        if grid is None:
            return None
        signatures = [parameters(factory) for factory in factories]
        if isinstance(grid, dict):
            return self.table(grid, signatures, axes=True)
        if isinstance(grid, list) and all(isinstance(setting, dict) for setting in grid):
            return [self.table(setting, signatures, axes=False) for setting in grid]
        raise ParameterError(f"a grid is a table of lines such as alpha = [0.1, 0.2]; got {grid!r}.")

    def table(self, table: dict[str, Any], signatures: list[list[inspect.Parameter]], axes: bool) -> dict[str, Any]:
        found = {}
        for name, given in by_parameter(table.items()).items():
            matching = [each for signature in signatures for each in signature if each.name == name]
            if name in KEYS and not matching:
                raise ParameterError(f"{name} is not a parameter of the plug-in. Move it above the first [table].")
            whole = bool(matching) and all(map(wants_int, matching))
            with located(name):
                value = self.value(given, whole)
            found[name] = [value] if axes and not isinstance(given, list | dict) else value
            values = [value] if not axes else value.values() if isinstance(given, dict) else found[name]
            for parameter, each in itertools.product(matching, values):
                require_fitting(parameter, each)
        return found

    def value(self, given: Any, whole: bool) -> Any:
        match given:
            case list():
                return [self.value(each, whole) for each in given]
            case dict():
                return {key: self.value(each, whole) for key, each in given.items()}
            case str():
                given = self.find(given) if IN_A_FILE.fullmatch(given) else evaluate(given)
        return int(given) if whole and isinstance(given, float) and given.is_integer() else given


def _with_keys(table: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    for key in (table := by_parameter(table.items())):
        if key not in known:
            raise ParameterError(f"there is no key {key!r}. {suggestion(key, known)}")
    return table
