"""What the command line knows by name: built-in and installed plug-ins, and the classes that parameters may call."""

import inspect
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, TypeAlias, cast

from gluerl import Box, Discrete, TaskSpec
from gluerl.adapters import Grid
from gluerl.initialisation import REQUIRED

Role: TypeAlias = Literal["agent", "environment"]
ROLES: tuple[Role, Role] = ("agent", "environment")


def kebab(name: str) -> str:
    """WatkinsQLambda → watkins-q-lambda."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", "-", name).lower()


def role_of(plugin: object) -> Role | None:
    """The role for which a class or an instance has the most methods, if it has any."""
    if role := getattr(plugin, "plugin_role", None):  # What builds an adapter has none of the methods itself.
        return cast(Role, role)
    shares = {role: sum(hasattr(plugin, name) for name in REQUIRED[role]) / len(REQUIRED[role]) for role in ROLES}
    return max(ROLES, key=shares.__getitem__) if any(shares.values()) else None


def _public_classes(role: Role) -> dict[str, type]:
    package = import_module(f"gluerl.{role}s")
    members = {name: getattr(package, name) for name in package.__all__}
    return {name: cls for name, cls in members.items() if isinstance(cls, type) and not inspect.isabstract(cls)}


def plugins(role: Role) -> dict[str, Callable[[], Any]]:
    """For each name, a function that loads the plug-in's class. An entry point cannot displace a built-in."""
    from importlib.metadata import entry_points

    def loaded(cls: type) -> Callable[[], Any]:
        return lambda: cls

    built_in = {kebab(name): loaded(cls) for name, cls in _public_classes(role).items() if role_of(cls) == role}
    installed = {point.name: point.load for point in entry_points(group=f"gluerl.{role}s")}
    return built_in | {name: installed[name] for name in sorted(installed) if name not in built_in}


def parts() -> dict[str, type]:
    """The public classes that are not plug-ins themselves: features, schedules, spaces and so on."""
    public = {name: cls for role in ROLES for name, cls in _public_classes(role).items() if role_of(cls) is None}
    return public | {cls.__name__: cls for cls in (Box, Discrete, Grid, TaskSpec)}
