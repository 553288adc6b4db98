"""Readable names for the values in a grid. A value has the same name in every process."""

import inspect
import unicodedata
from collections.abc import Mapping
from enum import Enum
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from gluerl.experiments.sweeps.fingerprints import PLAIN, Fingerprints, closure_of

LONGEST = 100
DEEPEST = 4


class Nameless(Exception):
    """The text that it carries does not tell the value from others like it."""


def label(value: Any, fingerprints: Fingerprints | None = None) -> str:
    """Such as `0.5`, `replacing`, `decay` or `TileCoding(tilings=4)`. Where that cannot say it all, a hash follows."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    try:
        if len(text := _spell(value, DEEPEST)) <= LONGEST:
            return text
        text = f"{text[:LONGEST]}…"
    except Nameless as error:
        text = str(error)
    return f"{text} #{(fingerprints or Fingerprints()).of(value)[:8]}"


def name_of(function: Any) -> str:
    """The name of a class or a factory, or "" if it has none."""
    if isinstance(function, partial):
        return name_of(function.func)
    name = str(getattr(function, "__name__", type(function).__name__))
    return "" if name == "<lambda>" else name


def _spell(value: Any, depth: int) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    if type(value) in PLAIN or isinstance(value, range):
        return repr(value)
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, type | np.ufunc) or inspect.isbuiltin(value):
        return str(value.__name__)
    try:
        if depth:
            return _spell_parts(value, depth - 1)
    except Nameless:
        pass
    raise Nameless(name_of(value) or "lambda")


def _spell_parts(value: Any, depth: int) -> str:
    def call(name: str, keywords: Mapping[str, Any], arguments: tuple[Any, ...] = ()) -> str:
        named = [f"{key}={_spell(each, depth)}" for key, each in keywords.items()]
        return f"{name}({', '.join([*(_spell(each, depth) for each in arguments), *named])})"

    if isinstance(value, np.ndarray) and value.size <= LONGEST:
        return _spell(value.tolist(), depth + 1)
    if isinstance(value, list | tuple) and len(value) <= LONGEST:
        return f"[{', '.join(_spell(item, depth) for item in value)}]"
    if isinstance(value, dict) and len(value) <= LONGEST:
        return f"{{{', '.join(f'{_spell(key, depth)}: {_spell(item, depth)}' for key, item in value.items())}}}"
    if isinstance(value, partial):
        return call(_spell(value.func, depth), value.keywords, value.args)
    if isinstance(value, FunctionType):
        if not name_of(value):
            raise Nameless
        own = {each.name: each.default for each in _parameters(value) if each.default is not each.empty}
        captured = closure_of(value) | own if "<locals>" in value.__qualname__ else {}
        return call(value.__name__, captured) if captured else value.__name__
    if inspect.ismethod(value):
        return f"{_spell(value.__self__, depth)}.{value.__name__}"
    parameters = _parameters(type(value))
    if not all(hasattr(value, each.name) for each in parameters):
        raise Nameless
    changed = {each.name: getattr(value, each.name) for each in parameters if not _is_default(value, each)}
    if not changed and parameters:  # TileCoding(tilings=8) reads better beside its neighbours than TileCoding().
        changed = {parameters[0].name: getattr(value, parameters[0].name)}
    return call(type(value).__name__, changed)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        raise Nameless from None


def _is_default(value: Any, parameter: inspect.Parameter) -> bool:
    held = getattr(value, parameter.name)
    return held is parameter.default or (type(held) in PLAIN and bool(np.all(held == parameter.default)))
