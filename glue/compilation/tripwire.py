"""Notices when plain Python touches an object whose true state is in a mirror, by whatever path it got there."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

from gluerl.compilation.bytecode import names_in
from gluerl.compilation.mirror import Mirror
from gluerl.compilation.sources import is_built_in, is_installed

CODE = (type, ModuleType, FunctionType)
_alarms: dict[int, Callable[[], None]] = {}


class Tripwire:
    """While it is armed, the objects with these ids belong to subclasses that call `alarm` before a stale access."""

    def __init__(self, mirror: Mirror, ids: set[int], alarm: Callable[[], None]) -> None:
        pairs = zip(mirror.blueprint.parts, mirror.plugins, strict=True)
        self.watched, self.alarm = [(part, plugin) for part, plugin in pairs if id(plugin) in ids], alarm
        self.armed: list[tuple[object, type]] = []
        self.arm()

    def arm(self) -> None:
        for part, plugin in self.watched:
            with suppress(TypeError):  # Not every class lets its instances change class.
                object.__setattr__(plugin, "__class__", _watched(part.cls, part.changing, part.names))
                _alarms[id(plugin)] = self.alarm
                self.armed.append((plugin, part.cls))

    def disarm(self) -> None:
        while self.armed:
            plugin, cls = self.armed.pop()
            object.__setattr__(plugin, "__class__", cls)
            del _alarms[id(plugin)]


@lru_cache(maxsize=1024)
def _watched(cls: Any, stale: frozenset[str], used: frozenset[str]) -> type:
    stale = stale | {"__reduce_ex__"} | ({"__dict__"} if stale else set())  # A copy must not be of this class.

    def read(self: Any, name: str) -> Any:
        if name in stale:
            _alarms[id(self)]()
        return cls.__getattribute__(self, name)

    def write(self: Any, name: str, value: Any) -> None:
        if name in used:
            _alarms[id(self)]()
        cls.__setattr__(self, name, value)

    namespace = {"__slots__": (), "__getattribute__": read, "__setattr__": write, "__module__": cls.__module__}
    return type(cls)(cls.__name__, (cls,), namespace)  # type: ignore[no-any-return]


def reached_from(plugins: list[object], mirror: Mirror) -> tuple[set[int], int]:
    """The ids of what plain plug-ins can get at, and how many references that took.

    Collections cannot be watched, so one that is shared with the mirror has to be found beforehand.
    """
    seen, frontier, work = {id(mirror), *map(id, mirror.plugins)}, plugins, 0
    while frontier:
        referents = gc.get_referents(*(item for item in frontier if not isinstance(item, CODE)))
        referents += [named for item in frontier if isinstance(item, CODE) for named in _named_by(item)]
        found = {id(item): item for item in referents if gc.is_tracked(item) or type(item) is dict}
        frontier = [item for key, item in found.items() if key not in seen]
        seen.update(found)
        work += len(referents)
    return seen, work


def _named_by(code: Any) -> list[Any]:
    """The attributes of a user's class, or the globals and closure variables of a user's function."""
    if isinstance(code, ModuleType) or is_built_in(code) or is_installed(code):
        return []
    if isinstance(code, type):
        return [*vars(code).values(), *code.__bases__]
    named = [*(code.__closure__ or ()), code.__defaults__]
    for root, *rest in names_in(code.__code__).captured:
        value = code.__globals__.get(root)
        while rest and isinstance(value, ModuleType):
            value = vars(value).get(rest.pop(0))
        named.append(value)
    return named
