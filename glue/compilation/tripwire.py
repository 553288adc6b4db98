"""Notices when plain Python touches an object whose true state is in a mirror, by whatever path it got there."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any

from gluerl.compilation.mirror import Mirror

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


def shares_a_list(plugin: object, mirror: Mirror) -> bool:
    """Lists cannot be watched, so a plain plug-in that holds one of the mirror's has to be found out beforehand."""
    seen, frontier = set(map(id, mirror.plugins)), [plugin] if mirror.lists else []
    while frontier:
        found = {id(item): item for item in gc.get_referents(*frontier) if id(item) not in seen}
        if found.keys() & mirror.lists.keys():
            return True
        found = {key: item for key, item in found.items() if gc.is_tracked(item)}
        seen |= found.keys()
        frontier = [item for item in found.values() if not isinstance(item, type | ModuleType | FunctionType)]
    return False
