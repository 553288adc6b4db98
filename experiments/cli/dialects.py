"""Plug-ins whose names begin with a dialect, such as gym:MountainCar-v0 and coursera:file.py:Class."""

import inspect
from collections.abc import Callable
from typing import Any

from gluerl import adapters
from gluerl.adapters.gym import needing_gymnasium
from gluerl.adapters.imports import DIALECTS
from gluerl.experiments.cli import calls
from gluerl.experiments.cli.catalogue import Role, role_of
from gluerl.experiments.cli.importing import import_source

ADAPTERS: dict[str, Callable[..., Any]] = {
    "gym": adapters.from_gymnasium,
    "coursera": adapters.from_coursera,
    "andnp": adapters.from_andnp,
    "classic": adapters.from_classic,
}
FORMS = [f"{dialect}:{'ID' if dialect == 'gym' else 'file.py:Class'}" for dialect in ADAPTERS]


class Supplied:
    """The default of a parameter that the adapter fills in if it can, and otherwise asks for."""

    def __repr__(self) -> str:
        return "required, unless it is a seed or follows from the task"


class Adapted:
    """Builds the adapted plug-in from keywords. Like a class, it has a name, a docstring and a signature."""

    def __init__(self, dialect: str, target: Any) -> None:
        self.dialect, self.target = dialect, target
        self.__name__ = target if isinstance(target, str) else getattr(target, "__name__", dialect)
        sources = [ADAPTERS[dialect]] if isinstance(target, str) else [target, ADAPTERS[dialect]]
        self.__doc__ = "\n\n".join(inspect.cleandoc(each.__doc__) for each in sources if each.__doc__)

    def __call__(self, **keywords: Any) -> Any:
        return ADAPTERS[self.dialect](self.target, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return Adapted, (self.dialect, self.target)  # Without the docstring, which a sweep must not take for code.

    @property
    def plugin_role(self) -> Role | None:
        if self.dialect == "andnp" and isinstance(self.target, type):
            return "agent" if hasattr(self.target, "end") else "environment"
        return "environment" if self.dialect == "gym" else role_of(self.target)

    @property
    def __signature__(self) -> inspect.Signature:
        options = [each for each in calls.parameters(ADAPTERS[self.dialect]) if each.kind is each.KEYWORD_ONLY]
        named = {each.name: each for each in options if each.name != "task" or self.plugin_role != "agent"}
        if self.dialect != "coursera" and callable(self.target):
            for each in calls.parameters(self.target):
                default = Supplied() if self.dialect == "andnp" and each.default is each.empty else each.default
                named.setdefault(each.name, each.replace(kind=each.KEYWORD_ONLY, default=default))
        return inspect.Signature([*named.values(), inspect.Parameter("others", inspect.Parameter.VAR_KEYWORD)])


def adapted(dialect: str, name: str, load: Callable[[str], Any]) -> Adapted:
    """`load` finds what a name such as file.py:Class stands for."""
    if dialect != "gym":
        with adapters.stand_ins(dialect):
            return Adapted(dialect, load(name))
    source, _, identifier = name.rpartition(":")
    with needing_gymnasium():
        # A module registers its ids when it is imported.
        is_class = name.endswith(".py") or (source and hasattr(import_source(source), identifier))
        return Adapted(dialect, load(name) if is_class else identifier)


def likely_dialects(maker: Any) -> list[str]:
    """The dialects that a class seems to be in, if it cannot be in ours."""
    if not isinstance(maker, type):
        return []
    if role_of(maker) is None:
        is_gym, is_andnp = (hasattr(maker, "step") and hasattr(maker, name) for name in ("reset", "start"))
        return ["andnp"] if is_andnp else ["gym"] * is_gym
    for method, ours in ("agent_init", 3), ("env_init", 2):
        if inspect.isfunction(init := inspect.getattr_static(maker, method, None)):
            code = inspect.unwrap(init).__code__
            if "info" in "".join(code.co_varnames[1:2]) and code.co_argcount == 2:
                return ["coursera"]
            if code.co_argcount < ours and not code.co_flags & inspect.CO_VARARGS:
                return ["classic", "coursera"]
    return []


def dialects_supplying(module: str | None) -> list[str]:
    return [dialect for dialect, modules in DIALECTS.items() if module in modules()]


def advice(name: str, dialects: list[str]) -> str:
    return f"Name its dialect: {' or '.join(f'{dialect}:{name}' for dialect in dialects)}."
