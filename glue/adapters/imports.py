"""Supplies the modules that files of each dialect import, so that they load unchanged."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn, TypeAlias

from gluerl.adapters import classic_types
from gluerl.adapters.classic_parser import TaskSpecParser
from gluerl.errors import ProtocolError
from gluerl.parameters import choice

Modules: TypeAlias = dict[str, dict[str, Any]]


class Base:
    """Stands in for a base class that only documents an interface."""


def _nothing(self: object, *arguments: Any) -> None:
    pass


class BaseAgent:
    """Subclasses leave out what they do not need, such as `agent_end` for a continuing task."""

    agent_init = agent_end = agent_cleanup = agent_message = _nothing


class BaseEnvironment:
    env_init = env_cleanup = env_message = _nothing
    reward_obs_term = reward_state_term = (None, None, None)  # Copies of the Coursera file differ in the name.


def _refusing(name: str) -> dict[str, Callable[..., NoReturn]]:
    """A file may import its dialect's own loop or loader, for use when it is the main program."""

    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise ProtocolError(
            f"This file calls {name} while it is being imported, but GlueRL runs the experiment. "
            'Move that call under `if __name__ == "__main__":`.'
        )

    return {name: refuse}


def _package(name: str, modules: Modules) -> Modules:
    """A package that also offers its modules' names itself."""
    everything = {key: value for names in modules.values() for key, value in names.items()}
    return {name: everything} | {f"{name}.{module}": names for module, names in modules.items()}


def _coursera() -> Modules:
    bases: Modules = {"agent": {"BaseAgent": BaseAgent}, "environment": {"BaseEnvironment": BaseEnvironment}}
    modules = bases | {"rl_glue": _refusing("RLGlue") | bases["agent"] | bases["environment"]}
    return modules | _package("RLGlue", modules) | _package("rlglue", modules)


def _andnp() -> Modules:
    loop = _refusing("RlGlue") | {"Interaction": Base}
    return _package("rlglue", {"agent": {"BaseAgent": Base}, "environment": {"BaseEnvironment": Base}, "rl_glue": loop})


def _classic() -> Modules:
    return {name: {} for name in ("rlglue", "rlglue.agent", "rlglue.environment", "rlglue.utils")} | {
        "rlglue.types": {name: value for name, value in vars(classic_types).items() if not name.startswith("_")},
        "rlglue.utils.TaskSpecVRLGLUE3": {"TaskSpecParser": TaskSpecParser},
        "rlglue.agent.Agent": {"Agent": BaseAgent},
        "rlglue.agent.AgentLoader": _refusing("loadAgent"),
        "rlglue.environment.Environment": {"Environment": BaseEnvironment},
        "rlglue.environment.EnvironmentLoader": _refusing("loadEnvironment"),
        "rlglue.RLGlue": _refusing("RL_init") | _refusing("RL_agent_message") | _refusing("RL_env_message"),
    }


DIALECTS = {"coursera": _coursera, "andnp": _andnp, "classic": _classic}


class _Finder(MetaPathFinder, Loader):
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.supplied: list[str] = []

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(fullname, self, is_package=True) if fullname in self.modules else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self.modules[module.__name__])
        self.supplied.append(module.__name__)


@contextmanager
def stand_ins(dialect: str) -> Iterator[None]:
    """Within this block, the usual imports of "coursera", "andnp" or "classic" files succeed.

    Real modules of those names come first. The classic codec is the exception, since it is Python 2 and its name
    `rlglue` may belong to another package.
    """
    finder = _Finder(DIALECTS[choice("dialect", dialect, list(DIALECTS))]())
    first = dialect == "classic"
    hidden = {name: sys.modules.pop(name) for name in finder.modules if first and name in sys.modules}
    sys.meta_path.insert(0 if first else len(sys.meta_path), finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in finder.supplied:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
