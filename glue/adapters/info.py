"""The dictionary that a Coursera-style plug-in gets at initialisation."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from numpy.random import Generator

from gluerl.adapters.base import is_seed
from gluerl.adapters.global_seeds import draw_seed
from gluerl.errors import ParameterError, UnknownParameterError, suggestion


class MissingParameterError(ParameterError, KeyError):
    """A plug-in asked for a parameter that was not given."""


class Info(dict[str, Any]):
    """Holds what the user gave, supplies seeds and facts when they are asked for, and notes what was read.

    `facts` take the place of the plug-in's own defaults. `fallbacks` serve only where it has none.
    """

    def __init__(
        self, owner: str, given: Mapping[str, Any], rng: Generator, facts: Mapping[str, Any], **fallbacks: Any
    ) -> None:
        super().__init__(given)
        self.owner, self.rng, self.facts, self.fallbacks = owner, rng, facts, fallbacks
        self.asked: dict[str, None] = {}

    def __contains__(self, key: Any) -> bool:
        self.asked[key] = None
        if super().__contains__(key):
            return True
        if super().__contains__(spelling := f"{key}_"):  # As in lambda_.
            self[key] = self[spelling]
        elif is_seed(key):
            self[key] = draw_seed(self.rng)
        elif key in self.facts:
            self[key] = self.facts[key]
        return super().__contains__(key)

    def __getitem__(self, key: str) -> Any:
        if key in self:
            return super().__getitem__(key)
        if key in self.fallbacks:
            return self.fallbacks[key]
        raise MissingParameterError(f"{self.owner} needs a value for {key}. Give it the parameter {key}=VALUE.")

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self or (default is None and key in self.fallbacks) else default

    def pop(self, key: str, *default: Any) -> Any:
        value = self.get(key, *default) if default else self[key]
        super().pop(key, None)
        return value

    def setdefault(self, key: str, default: Any = None) -> Any:
        return super().setdefault(key, self.get(key, default))

    def __iter__(self) -> Iterator[str]:
        self.asked.update(dict.fromkeys(super().__iter__()))
        return super().__iter__()

    def keys(self) -> Any:
        return dict.fromkeys(self).keys()

    def items(self) -> Any:
        return self.copy().items()

    def copy(self) -> dict[str, Any]:
        return {key: self[key] for key in self}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.copy(),)

    def require_read(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.asked:
                advice = suggestion(name, map(str, self.asked))
                raise UnknownParameterError(f"{self.owner} reads no parameter {name!r}. {advice}")
