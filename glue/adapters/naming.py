"""Gives an adapter the name of what it adapts, since messages and titles name a plug-in by its class."""

from functools import cache
from typing import Any


class Named:
    def take_name(self, name: str) -> None:
        adapter: type = type(self)
        self.__class__ = _subclass(adapter, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (type(self).__base__, type(self).__name__), vars(self)


@cache
def _subclass(adapter: type, name: str) -> type:
    return type(name, (adapter,), {"__module__": adapter.__module__, "__doc__": adapter.__doc__})


def _blank(adapter: type, name: str) -> object:
    return object.__new__(_subclass(adapter, name))
