"""Finds the plug-in that the user named, and builds it."""

import inspect
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any

from gluerl.adapters.imports import BaseAgent, BaseEnvironment
from gluerl.errors import ParameterError, ProtocolError, suggestion
from gluerl.experiments.cli import dialects
from gluerl.experiments.cli.assignments import keywords
from gluerl.experiments.cli.calls import call
from gluerl.experiments.cli.catalogue import ROLES, Role, plugins, role_of
from gluerl.experiments.cli.importing import import_source
from gluerl.initialisation import REQUIRED, require_methods

OPTIONS: dict[Role | None, str] = {"agent": "-a ", "environment": "-e ", None: "-p "}


def find(name: str, role: Role | None = None) -> Any:
    """The class or factory behind a built-in's name, an entry point, path/file.py:Class or module:Class.

    A name that begins with a dialect, as gym:MountainCar-v0 does, gives a factory that applies the adapter.
    """
    dialect, colon, rest = name.partition(":")
    if colon and dialect in dialects.ADAPTERS and (dialect == "gym" or ":" in rest or rest.endswith(".py")):
        return dialects.adapted(dialect, rest, partial(_load, role=role, prefix=f"{dialect}:"))
    try:
        maker = _load(name, role)
    except ModuleNotFoundError as error:
        if likely := dialects.dialects_supplying(error.name):
            raise ParameterError(f"{name} imports {error.name}. {dialects.advice(name, likely)}") from None
        raise
    if likely := dialects.likely_dialects(maker):
        raise ProtocolError(
            f"{name} lacks GlueRL's agent_init(task, rng) or env_init(rng). "
            f"Was it written for another interface? {dialects.advice(name, likely)}"
        )
    return maker


def _load(name: str, role: Role | None, prefix: str = "") -> Any:
    if name.endswith(".py"):
        choices = [f"{prefix}{name}:{each}" for each in _plugins_in(import_source(name), role)]
        raise ParameterError(f"Say which class in {name} to use: {' or '.join(choices) or prefix + name + ':Class'}.")
    source, _, attribute = name.rpartition(":")
    if source:
        module = import_source(source)
        if not hasattr(module, attribute):
            raise ParameterError(f"{source} defines no {attribute!r}. {suggestion(attribute, _plugins_in(module))}")
        if not callable(maker := getattr(module, attribute)):
            raise ParameterError(f"{name} is neither a class nor a function. Name the plug-in's class.")
        return maker
    everything = {name: load for each in ROLES for name, load in plugins(each).items()}
    suitable = plugins(role) if role else everything
    if load := suitable.get(name, everything.get(name)):
        return load()
    raise ParameterError(
        f"There is no {role or 'plug-in'} called {name!r}. {suggestion(name, suitable)} "
        "Name one of your own as path/file.py:Class."
    )


def build(name: str, role: Role | None, assignments: Sequence[str] | None) -> Any:
    """A new plug-in with these parameters."""
    maker = find(name, role)
    _require_role(name, maker, role)
    if inspect.isabstract(maker):
        raise ProtocolError(f"{name} lacks {', '.join(sorted(maker.__abstractmethods__))}. Define each such method.")
    plugin = call(name, maker, (), keywords(assignments), OPTIONS[role])
    _require_role(name, plugin, role)
    if (found := role_of(plugin)) is None:
        needs = [f"an {each} has the methods {', '.join(REQUIRED[each])}" for each in ROLES if role in (each, None)]
        raise ProtocolError(f"{name} gives a {type(plugin).__name__}, which is not a plug-in: {'; '.join(needs)}.")
    require_methods(plugin, found)
    return plugin


def _require_role(name: str, plugin: object, role: Role | None) -> None:
    if role and (found := role_of(plugin)) not in (role, None):
        raise ProtocolError(f"{name} is an {found}, not an {role}. The agent comes first, then the environment.")


def _plugins_in(module: ModuleType, role: Role | None = None) -> list[str]:
    """The plug-in classes in a module or, failing those, whatever else it defines that can be called."""
    own = {name: each for name, each in vars(module).items() if callable(each) and not inspect.isabstract(each)}
    own = {name: each for name, each in own.items() if each not in (BaseAgent, BaseEnvironment)}
    classes = [name for name, each in own.items() if role_of(each) in ([role] if role else ROLES)]
    return classes or [name for name, each in own.items() if getattr(each, "__module__", None) == module.__name__]
