"""A function together with the values that it captures. Compiled code freezes those, so its digest covers them."""

import builtins
import inspect
import itertools
import random
import sys
import sysconfig
import uuid
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from hashlib import blake2b
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from gluerl.compilation.bytecode import Chain, digest, names_in

LIBRARIES = {"builtins", "cmath", "math", "numba", "numpy", "operator", "_operator", "heapq", "_heapq"}
LONGEST_TUPLE = 1000  # Numba's limit.
GLOBAL_RANDOMNESS = "would ignore the run's seed. Draw from the `rng` that agent_init or env_init was given"
MISSING: Any = object()
CLOSURE = "_closure"

SOURCES: dict[str, "Source"] = {}
"""By digest. Types refer to functions by digest alone, so that they mean the same in every process."""


@dataclass(frozen=True)
class Unsupported:
    """A value that compiled code cannot use. It is refused only if compiled code gets as far as using it."""

    reason: str


class Source:
    def __init__(self, function: FunctionType, boundscheck: bool, callers: tuple[FunctionType, ...]) -> None:
        self.function, self.boundscheck, self.code = function, boundscheck, function.__code__
        self.names = names_in(self.code)
        self.lifted: tuple[str, ...] = ()
        """The variables of an enclosing function that it is handed as its first argument; see `closures`."""
        self.roots: dict[str, Any] = {}
        self.captured: dict[Chain, Any] = {}
        self.watched: list[tuple[str, Callable[[], Any], Any, object]] = []
        self.helpers: list[Source] = []
        self._callers = (*callers, function)
        self.watched.append((function.__name__, partial(getattr, function, "__code__"), self.code, None))
        tokens = [(chain, self._capture(chain)) for chain in sorted(self.names.captured)]
        defaults = [
            self._watch(name, partial(getattr, function, name))[1] for name in ("__defaults__", "__kwdefaults__")
        ]
        self.digest = digest(function.__qualname__, self.names.digest, boundscheck, tokens, defaults)

    @property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, follow_wrapped=False)

    @property
    def built_in(self) -> bool:
        return is_built_in(self.function)

    def changed(self) -> str | None:
        """The name of a value that it or a helper captured, and that is no longer what it was."""
        return self.changed_itself() or next(filter(None, map(Source.changed, self.helpers)), None)

    def changed_itself(self) -> str | None:
        for name, read, value, state in self.watched:
            now = read()
            if (state is not None or now is not value) and _state(now) != (state or _state(value)):
                return name
        return None

    def attributes_read(self) -> list[tuple[str, object, str]]:
        """What it captured from objects: each dotted name, with the object and the attribute that it ends in."""
        readers = ((name, read) for name, read, *_ in self.watched if isinstance(read, partial))
        return [(name, read.args[0], read.args[1]) for name, read in readers if read.func is getattr]

    def _capture(self, chain: Chain) -> object:
        """Follow a dotted name through modules, classes and objects, to the first value."""
        root = chain[0]
        if root in self.code.co_freevars:
            read = partial(_contents, (self.function.__closure__ or ())[self.code.co_freevars.index(root)])
        else:
            read = partial(self.function.__globals__.get, root, getattr(builtins, root, MISSING))
        self.roots[root] = read()
        for length in itertools.count(1):
            value, token = self._watch(".".join(chain[:length]), read, chain[:length])
            if length == len(chain) or _is_value(value) or _is_random(value):
                return token
            if isinstance(value, ModuleType) and _package(value) in LIBRARIES:  # These do not change.
                read = partial(_constant, getattr(value, chain[length], MISSING))
            else:
                read = partial(getattr, value, chain[length], MISSING)
        raise AssertionError

    def _watch(self, name: str, read: Callable[[], Any], chain: Chain | None = None) -> tuple[Any, object]:
        value = read()
        if getattr(read, "func", None) is not _constant:
            self.watched.append((name, read, value, _state(value) if _is_mutable(value) else None))
        frozen, token = self._freeze(tuple(value.items()) if chain is None and isinstance(value, dict) else value)
        if chain:
            self.captured[chain] = frozen
        return value, token

    def _freeze(self, value: Any) -> tuple[Any, object]:
        """The value as compiled code will hold it, and a token that differs whenever its behaviour might."""
        value = unwrapped(value)
        if isinstance(value, np.ndarray) and type(value) is np.ndarray and value.dtype.kind in "biufc":
            return value.copy(), _state(value)
        if isinstance(value, tuple | list | set | frozenset) and len(value) <= LONGEST_TUPLE:
            pairs = [self._freeze(item) for item in value]
            items = [item for item, _ in pairs]
            if unsupported := next((item for item in items if isinstance(item, Unsupported)), None):
                return unsupported, unsupported
            if hasattr(value, "_fields"):
                return type(value)(*items), (class_token(type(value)), [token for _, token in pairs])
            return tuple(items), [token for _, token in pairs]
        if type(value) is dict and len(value) <= LONGEST_TUPLE:
            keys, values = self._freeze(tuple(value)), [self._freeze(item) for item in value.values()]
            if isinstance(keys[0], tuple):
                tokens = [token for _, token in values]
                return dict(zip(keys[0], [item for item, _ in values], strict=True)), ("dict", keys[1], tokens)
        if isinstance(value, int) and not isinstance(value, bool):
            return int(value), int(value)
        if value is None or isinstance(value, float | bool | str | complex | np.generic):
            return value, repr(value)
        if isinstance(value, type) and not _is_random(value):
            return value, class_token(value)
        if is_python_function(value):
            if value in self._callers:
                return Unsupported("calls itself, and recursion does not compile. Write it as a loop"), "recursion"
            self.helpers.append(helper := source_of(value, True, self._callers))
            return helper, helper.digest
        if (name := library_name(value)) is not None:
            return value, name
        return (unsupported := why_not(value, captured=True)), unsupported


def source_of(function: Any, boundscheck: bool = True, callers: tuple[FunctionType, ...] = ()) -> Source:
    # A lambda that is made for each agent may hold on to that agent and its tables, so few of those are kept.
    remembered, most = (_local_sources, 8) if "<locals>" in function.__qualname__ else (_sources, 4096)
    source = remembered.get((function, boundscheck))
    if source is None or source.changed():
        if len(remembered) >= most:
            remembered.clear()
        source = remembered[function, boundscheck] = Source(function, boundscheck, callers)
    SOURCES[source.digest] = source
    return source


_sources: dict[tuple[FunctionType, bool], Source] = {}
_local_sources: dict[tuple[FunctionType, bool], Source] = {}


def unwrapped(value: Any) -> Any:
    """A function that Numba already compiles is compiled again from its Python, with our checks."""
    return value.py_func if _package(type(value)) == "numba" and hasattr(value, "py_func") else value


def is_built_in(thing: Any) -> bool:
    return _package(thing) == "gluerl"


def is_installed(thing: Any) -> bool:
    """Whether a class or function belongs to Python or to an installed package."""
    module = _package(thing)
    return module in sys.stdlib_module_names or "-packages" in str(getattr(sys.modules.get(module), "__file__", ""))


def is_python_function(value: Any) -> bool:
    """Whether we compile it from its bytecode, as opposed to leaving it to Numba to know or not."""
    return isinstance(value, FunctionType) and _package(value) not in LIBRARIES and not _is_standard(value)


def library_name(value: Any) -> str | None:
    if _is_random(value) or not (callable(value) or isinstance(value, ModuleType)):
        return None
    if isinstance(value, np.ufunc) and value is getattr(np, value.__name__, MISSING):
        return f"numpy.{value.__name__}"
    if _package(value) in LIBRARIES or (
        _package(type(value)) == "numba" and is_built_in(getattr(value, "_defn", None))
    ):
        return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
    return None


def why_not(value: Any, captured: bool = False) -> Unsupported:
    if value is MISSING:
        return Unsupported("is not defined. Check its spelling, or set it beforehand")
    if _is_random(value):
        return Unsupported(GLOBAL_RANDOMNESS)
    if isinstance(value, int):
        return Unsupported("does not fit in 64 bits. Use a float")
    if isinstance(value, dict | list | tuple | set | frozenset | deque):
        return Unsupported(f"is a {type(value).__name__} {_fault_of_collection(value, captured)}")
    if value is np.r_ or value is np.c_:
        return Unsupported("does not compile. Use np.append, np.hstack or np.concatenate")
    if callable(value):
        return Unsupported("is not a function that compiles. Use `math`, NumPy, or a plain function of your own")
    advice = "Keep it in an attribute" if captured and hasattr(value, "__dict__") else "Use numbers, tuples and arrays"
    return Unsupported(f"is a {type(value).__name__}, which compiled code cannot use here. {advice}")


def _fault_of_collection(value: Any, captured: bool) -> str:
    if captured:
        return f"that is not an attribute, so it must be a plain one of up to {LONGEST_TUPLE} items. Keep it in self"
    if isinstance(value, dict) and type(value) not in (dict, defaultdict):
        return "and not a plain dict. Use a dict or a defaultdict"
    if isinstance(value, defaultdict) and not isinstance(value.default_factory, type | FunctionType | None):
        return "whose factory does not compile. Give it float, int, list, dict, set or a lambda"
    return "whose items are of mixed types, None, objects or too many. Use one type, or an attribute for each item"


def qualified(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


@cache
def class_token(cls: type) -> object:
    name = qualified(cls)
    importable = cls.__module__ != "__main__" and getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls
    if issubclass(cls, BaseException) and not importable:
        return uuid.uuid4()  # Machine code from another process would raise a look-alike that `except` misses.
    if issubclass(cls, tuple):  # A redefined namedtuple is another type.
        return name, getattr(cls, "_fields", ()), getattr(cls, "_field_defaults", ()), next(_definitions(name))
    return name


@cache
def _definitions(name: str) -> "itertools.count[int]":
    return itertools.count()


def _package(thing: Any) -> str:
    name = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return name.partition(".")[0] if isinstance(name, str) else ""


def _is_standard(function: FunctionType) -> bool:
    file = function.__code__.co_filename
    return file.startswith((_standard_library(), "<frozen")) and "-packages" not in file


@cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")


def _is_random(value: Any) -> bool:
    generators = random.Random, np.random.RandomState, np.random.Generator
    if value is random or value is np.random or isinstance(value, generators):
        return True
    return callable(value) and (
        isinstance(getattr(value, "__self__", None), generators)
        or str(getattr(value, "__module__", "")).startswith("numpy.random")
    )


def _is_value(value: Any) -> bool:
    values = int, float, complex, str, tuple, list, dict, set, frozenset, np.ndarray, np.generic, np.ufunc
    return value is None or value is MISSING or isinstance(value, values)


def _is_mutable(value: Any) -> bool:
    return isinstance(value, np.ndarray | list | set | dict) or (
        isinstance(value, tuple) and any(map(_is_mutable, value))
    )


def _state(value: Any) -> object:
    """Compares equal for as long as the value has not changed."""
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, blake2b(value.tobytes()).hexdigest()
    if isinstance(value, tuple | list | set | dict):
        return type(value), [_state(item) for item in (value.items() if isinstance(value, dict) else value)]
    if isinstance(value, float | complex | np.generic):
        return type(value), repr(value)
    return type(value), value if isinstance(value, int | str) else _identity(value)


def weight(value: Any) -> int:
    """The work of comparing a captured value with what it was, in items."""
    if isinstance(value, tuple | list | set | dict):
        return sum(map(weight, value.items() if isinstance(value, dict) else value))
    return 1 + value.nbytes // 500 if isinstance(value, np.ndarray) else 1


def _identity(value: Any) -> object:
    """Each read of a bound method makes a new object."""
    return (id(value.__self__), value.__name__) if callable(value) and hasattr(value, "__self__") else id(value)


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def _constant(value: Any) -> Any:
    return value
