"""What tells the plug-ins of one checkpointed run from another's."""

import inspect
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from gluerl.storage.encoding import CODE, is_plain_instance

DEEPEST = 6
MOST_SHOWN = 50


def settings(value: Any, where: str, depth: int = DEEPEST) -> Iterator[tuple[str, str]]:
    """Places such as "agent.features.tilings", each with a text for its value."""
    text, parts = _describe(None if getattr(value, "left_out", False) else value)
    yield where, text
    for place, part in parts.items() if depth else ():
        yield from settings(part, where + place, depth - 1)


def _describe(value: Any) -> tuple[str, dict[str, Any]]:
    """An object's parts are its constructor's parameters, as far as its attributes of the same names tell."""
    kind = type(value).__qualname__
    if value is None or np.isscalar(value) or isinstance(value, range):
        return str(value).removesuffix(".0"), {}
    if isinstance(value, partial):
        return "a function", {".func": value.func, ".args": value.args, ".keywords": value.keywords}
    if isinstance(value, CODE):
        return getattr(value, "__qualname__", "a function"), {}
    if isinstance(value, dict):
        return f"a {kind} of {len(value):,}", {f"[{key!r}]": item for key, item in value.items()}
    if isinstance(value, np.ndarray | list | tuple | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        if not all(map(np.isscalar, scalars := list(_flattened(items)))):
            return f"a {kind} of {len(items):,}", {f"[{index}]": item for index, item in enumerate(items)}
        rest = f"… (checksum {zlib.crc32(str(scalars).encode()):08x})" * (len(scalars) > MOST_SHOWN)
        return f"{scalars[:MOST_SHOWN]}{rest}", {}
    names = inspect.signature(type(value).__init__).parameters if is_plain_instance(value) else ()
    return kind, {f".{name}": vars(value)[name] for name in names if name in getattr(value, "__dict__", ())}


def _flattened(items: Any) -> Iterator[Any]:
    for item in items.ravel().tolist() if isinstance(items, np.ndarray) else items:
        if isinstance(item, np.ndarray | list | tuple):
            yield from _flattened(item)
        else:
            yield item
