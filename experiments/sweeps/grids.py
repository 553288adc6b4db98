"""Turns plug-ins and their grids into settings, refusing what cannot run before anything does."""

import copy
import itertools
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gluerl.compilation.bytecode import digest
from gluerl.errors import GlueError, ParameterError
from gluerl.experiments.sweeps.fingerprints import PLAIN, Fingerprints
from gluerl.experiments.sweeps.labels import label, name_of
from gluerl.initialisation import require_methods
from gluerl.parameters import check_keywords

MOST_SETTINGS = 100_000

Factory: TypeAlias = Callable[..., Any]
Grid: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
Plugin: TypeAlias = Factory | tuple[Factory, Grid]
Plugins: TypeAlias = Plugin | Sequence[Plugin] | Mapping[str, Plugin]


class Value(NamedTuple):
    value: Any
    label: str
    type: str
    """Of the narrowest column that can hold it."""
    fingerprint: str | None
    """None where the label says it all."""


@dataclass(frozen=True)
class Variant:
    """An agent or an environment, with a value for each of its parameters."""

    role: str
    label: str
    factory: Factory
    values: dict[str, Value]

    def build(self) -> Any:
        """Each run gets its own copy of every value, so that none can leave a trace on the next."""
        return copy.deepcopy(self.factory)(**{name: copy.deepcopy(each.value) for name, each in self.values.items()})

    @property
    def key(self) -> str:
        values = [(name, each.label, each.type == "string") for name, each in self.values.items()]
        return digest(self.label, sorted(values))

    @property
    def kind(self) -> tuple[object, ...]:
        """Variants of one kind differ only in values, not in their types, so as a rule they share machine code."""
        return self.label, *((name, type(each.value)) for name, each in self.values.items())

    def code(self) -> dict[str, Value]:
        """The values that need a fingerprint, by the name under which files keep it."""
        return {f"{self.label}'s {name}={each.label}": each for name, each in self.values.items() if each.fingerprint}

    def __str__(self) -> str:
        return f"{self.label}({', '.join(f'{name}={each.label}' for name, each in self.values.items())})"


class Setting(NamedTuple):
    id: str
    agent: Variant
    environment: Variant


class Entry(NamedTuple):
    factory: Factory
    grid: Grid


def entries(role: str, plugins: Any) -> dict[str, Entry]:
    """The plug-ins by label, each with its own grid."""
    if isinstance(plugins, Mapping):
        given = list(plugins.items())
    elif isinstance(plugins, list) or (isinstance(plugins, tuple) and not _has_grid(plugins)):
        given = [(None, each) for each in plugins]
    else:
        given = [(None, plugins)]
    if not given:
        raise ParameterError(f"{role} is empty. Give at least one class or factory.")
    found: dict[str, Entry] = {}
    for name, plugin in given:
        entry = Entry(*plugin) if _has_grid(plugin) else Entry(plugin, None)
        if not callable(entry.factory):
            instance = hasattr(entry.factory, "agent_init") or hasattr(entry.factory, "env_init")
            raise ParameterError(
                f"{role} must be a class, or a function that makes one {role} for each run; got "
                + (f"an instance. Write {name_of(entry.factory)}, without brackets." if instance else f"{plugin!r}.")
            )
        name = (name_of(entry.factory) or role) if name is None else label(name)
        if name in found:
            raise ParameterError(f'Two {role}s are called {name}. Label them: {role}={{"first": ..., "second": ...}}.')
        found[name] = entry
    return found


def _has_grid(plugin: object) -> bool:
    return isinstance(plugin, tuple) and len(plugin) == 2 and isinstance(plugin[1], Mapping | list | None)


def variants(role: str, plugins: dict[str, Entry], shared: Grid, fingerprints: Fingerprints) -> list[Variant]:
    """Each plug-in at each point of its own grid and the shared one. A point that is given twice counts once."""
    common = _points(f"{role}_grid", shared, fingerprints)
    found: dict[str, Variant] = {}
    for name, (factory, grid) in plugins.items():
        own = _points(f"The grid of {name}", grid, fingerprints)
        require_at_most(len(found) + len(own) * len(common), MOST_SETTINGS, f"{role}_grid", "settings")
        for first, second in itertools.product(own, common):
            if both := first.keys() & second.keys():
                raise ParameterError(f"{min(both)} is both in {role}_grid and in the grid of {name}. Keep one.")
            variant = Variant(role, name, factory, first | second)
            found.setdefault(variant.key, variant)
    return list(found.values())


def settings(agents: list[Variant], environments: list[Variant]) -> list[Setting]:
    require_at_most(len(agents) * len(environments), MOST_SETTINGS, "agent_grid with environment_grid", "settings")
    keyed = [[(each.key, each) for each in side] for side in (agents, environments)]
    return [Setting(digest(a, e)[:16], agent, world) for (a, agent), (e, world) in itertools.product(*keyed)]


def require_at_most(count: int, most: int, place: str, things: str) -> None:
    if count > most:
        raise ParameterError(f"{place} makes {count:,} {things}, and the limit is {most:,}. Split the study.")


def try_building(variant: Variant) -> None:
    """Refuse a wrong name, type or range. Any other exception is left for the runs to record."""
    try:
        try:
            plugin = variant.build()
        except TypeError:
            check_keywords("it", variant.factory, variant.values)
            raise
        require_methods(plugin, variant.role)
    except (GlueError, TypeError) as error:
        raise ParameterError(f"Cannot make the {variant.role} {variant}: {error}") from error
    except Exception:
        return


def _points(place: str, grid: Any, fingerprints: Fingerprints) -> list[dict[str, Value]]:
    if grid is None:
        return [{}]
    if isinstance(grid, Sized) and not len(grid):
        raise ParameterError(f"{place} is empty. Give it a parameter with some values, or leave it out.")
    known: dict[tuple[str, str], object] = {}

    def described(name: object, value: Any, text: object = None) -> Value:
        if not isinstance(name, str):
            raise ParameterError(f"{place} must have the names of parameters as its keys; got {name!r}.")
        found = _describe(value, text, fingerprints)
        identity = found.fingerprint, value is None
        if known.setdefault((name, found.label), identity) != identity:
            raise ParameterError(
                f"{place} has two different values of {name} that are both called {found.label}. "
                f'Label them: "{name}": {{"first": ..., "second": ...}}.'
            )
        return found

    if isinstance(grid, Mapping):
        axes = {name: _axis(f"{place}: {name}", values) for name, values in grid.items()}
        require_at_most(math.prod(map(len, axes.values())), MOST_SETTINGS, place, "settings")
        columns = [[described(name, value, text) for text, value in axis] for name, axis in axes.items()]
        return [dict(zip(axes, point, strict=True)) for point in itertools.product(*columns)]
    if isinstance(grid, list | tuple) and all(isinstance(point, Mapping) for point in grid):
        require_at_most(len(grid), MOST_SETTINGS, place, "settings")
        return [{name: described(name, value) for name, value in point.items()} for point in grid]
    raise ParameterError(
        f'{place} must give each parameter its values, as in {{"alpha": [0.1, 0.2]}}, or be a list of settings, '
        f'as in [{{"alpha": 0.1}}, {{"alpha": 0.2}}]; got {grid!r}.'
    )


def _axis(place: str, values: Any) -> list[tuple[object, Any]]:
    """The values, each with the label that the user gave it, if any."""
    pairs: Iterable[tuple[object, Any]]
    if isinstance(values, Mapping):
        pairs = values.items()
    elif isinstance(values, str | bytes) or not np.iterable(values):
        pairs = [(None, values)]
    else:
        pairs = ((None, value) for value in (sorted(values, key=label) if isinstance(values, set) else values))
    axis = list(itertools.islice(pairs, MOST_SETTINGS + 1))
    if not axis:
        raise ParameterError(f"{place} has no values. Give it some, or leave it out.")
    if len(axis) > MOST_SETTINGS:
        raise ParameterError(f"{place} has more values than the limit of {MOST_SETTINGS:,} settings. Split the study.")
    return axis


def _describe(value: Any, text: object, fingerprints: Fingerprints) -> Value:
    if isinstance(value, np.generic):
        value = value.item()
    if text is not None:
        return Value(value, label(text), "string", fingerprints.of(value))
    if type(value) not in PLAIN:
        return Value(value, label(value, fingerprints), "string", fingerprints.of(value))
    fits = type(value) is not int or abs(value) <= sys.maxsize
    kind = {bool: "bool", int: "int64", float: "float64"}.get(type(value), "string") if fits else "string"
    return Value(value, label(value), kind, None)
