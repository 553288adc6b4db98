"""A hash of everything that a class, function or value reaches: bases, helpers, globals, closures and attributes.

It reads bytecode, which a notebook has too, and which says nothing of comments, file names or line numbers.
The standard library and installed packages count by name and version, except GlueRL and the plug-ins' own packages.
"""

import dis
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import PurePath
from random import Random
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from gluerl.compilation.bytecode import Chain, digest, names_in

PLAIN = {type(None), bool, int, float, complex, str, bytes}
CACHES = (dict, list, set, WeakKeyDictionary, threading.local)
BOOKKEEPING = {
    *("__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__static_attributes__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__orig_bases__", "__parameters__"),
    *("__abstractmethods__", "_abc_impl", "__dataclass_fields__", "__dataclass_params__", "_compiled"),
}


_before_running: dict[str, str] = {}
"""A memo or a counter that runs have written to is no edit: this maps each fingerprint after to the one before."""


class Fingerprints:
    def __init__(self, plugins: Iterable[object] = ()) -> None:
        unwrapped = [each.func if isinstance(each, partial) else each for each in plugins]
        self.followed = {"gluerl", *(_module_name(each).partition(".")[0] for each in unwrapped)}
        self.followed -= {*sys.stdlib_module_names, "numpy"}
        self.modules: set[ModuleType] = set()
        """The user's own modules that were reached."""
        self._definitions: dict[int, tuple[object, str, list[object]]] = {}
        self._closures: dict[int, str] = {}

    def of(self, value: object) -> str:
        definitions: list[object] = []
        token = self._token(value, definitions, {})
        fingerprint = digest(token, [self._with_all_it_reaches(each) for each in definitions])
        return _before_running.get(fingerprint, fingerprint)

    def anew(self) -> Self:
        """Forget what the definitions were when they were last read."""
        self._definitions.clear()
        self._closures.clear()
        return self

    def overlook_changes(self, values: Iterable[tuple[object, str]]) -> None:
        """Let these values keep these fingerprints, whatever has happened to them since."""
        # Runs do not write to GlueRL's own definitions, which are most of what there is to read.
        self._definitions = {key: entry for key, entry in self._definitions.items() if _is_ours(entry[0])}
        self._closures.clear()
        for value, before in values:
            if (after := self.of(value)) != before:
                _before_running[after] = before

    def _with_all_it_reaches(self, root: object) -> str:
        """Definitions refer to each other by their order of discovery, so cycles need no recursion."""
        if id(root) not in self._closures:
            queue, numbers, parts = [root], {id(root): 0}, []
            for definition in queue:
                if id(definition) not in self._definitions:
                    found: list[object] = []
                    own = digest(self._token(self._parts(definition), found, {}))
                    self._definitions[id(definition)] = definition, own, found
                _, own, found = self._definitions[id(definition)]
                for each in found:
                    if numbers.setdefault(id(each), len(queue)) == len(queue):
                        queue.append(each)
                parts.append((own, [numbers[id(each)] for each in found]))
            self._closures[id(root)] = digest(parts)
        return self._closures[id(root)]

    def _token(self, value: Any, definitions: list[object], seen: dict[int, tuple[int, object]]) -> object:
        """Plain data that stands for the value. Classes, functions and modules go to `definitions`."""
        if type(value) in PLAIN:
            return int(value) if type(value) is float and value.is_integer() else value
        if isinstance(value, type | FunctionType | ModuleType):
            if not self._follows(value):
                return self._library_token(value, definitions, seen)
            definitions.append(value)
            return "definition"
        inner = partial(self._token, definitions=definitions, seen=seen)
        if type(value) is tuple:
            return tuple(map(inner, value))
        if id(value) in seen:
            return "again", seen[id(value)][0]
        seen[id(value)] = len(seen), value
        if type(value) is list:
            return list(map(inner, value))
        if isinstance(value, set | frozenset):
            return "set", [inner(item) for item in sorted(value, key=self.of)]
        if type(value) in (dict, MappingProxyType):
            return "dict", list(map(inner, value.items()))
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, sha256(value.tobytes()).hexdigest()
        return inner((type(value), _state(value)))

    def _library_token(self, value: Any, definitions: list[object], seen: dict[int, tuple[int, object]]) -> object:
        package = _module_name(value).partition(".")[0]
        version = None if package in sys.stdlib_module_names else getattr(sys.modules.get(package), "__version__", None)
        wrapped = vars(value).get("__wrapped__") if isinstance(value, FunctionType) else None
        name = getattr(value, "__qualname__", value.__name__)
        return package, name, str(version), self._token(wrapped, definitions, seen)

    def _follows(self, definition: Any) -> bool:
        name = _module_name(definition)
        module = definition if isinstance(definition, ModuleType) else sys.modules.get(name)
        if name.partition(".")[0] == "gluerl":
            return not isinstance(definition, ModuleType)
        if name == "__main__" or module is None:
            return True
        if isinstance(definition, type) and getattr(module, definition.__name__, None) is not definition:
            if any(isinstance(each, FunctionType) and self._follows(each) for each in vars(definition).values()):
                return True  # Made by type() or make_dataclass, which may credit it to a library.
        if name.partition(".")[0] in sys.stdlib_module_names and not getattr(module, "__file__", None):
            return False
        if _is_installed(getattr(module, "__file__", None) or ""):
            return name.partition(".")[0] in self.followed
        self.modules.add(module)
        return True

    def _parts(self, definition: Any) -> object:
        if isinstance(definition, ModuleType):
            return _members(vars(definition), lambda name: not name.startswith("__"))
        if isinstance(definition, type):
            members = _members(vars(definition), lambda name: name not in BOOKKEEPING)
            return definition.__name__, definition.__bases__, members
        code = definition.__code__
        if definition.__doc__ and code.co_consts[:1] == (definition.__doc__,):
            code = code.replace(co_consts=("", *code.co_consts[1:]))
        names = names_in(code)
        captured = tuple((chain, self._captured(definition, chain)) for chain in sorted(names.captured))
        imported = () if _module_name(definition).startswith("gluerl.") else tuple(self._imports(definition, code))
        return names.digest, captured, imported, definition.__defaults__, definition.__kwdefaults__, vars(definition)

    def _captured(self, function: FunctionType, chain: Chain) -> object:
        root, *attributes = chain
        if root in function.__code__.co_freevars:
            value = closure_of(function).get(root)
        else:
            value = function.__globals__.get(root)
            if _module_name(function).startswith("gluerl.") and isinstance(value, CACHES):
                return None  # The library's caches fill as it runs.
        while attributes and isinstance(value, ModuleType):
            if not self._follows(value) and not value.__name__.startswith("gluerl"):
                break
            value = getattr(value, attributes.pop(0), None)
        return value

    def _imports(self, function: FunctionType, code: CodeType) -> Iterator[object]:
        """The user's modules that a function imports for itself."""
        steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with suppress(Exception):  # The run that gets this far will report it.
                    name = resolve_name("." * level.argval + step.argval, function.__globals__.get("__package__"))
                    package = name.partition(".")[0]
                    spec = None if package in {"gluerl", *sys.builtin_module_names} else find_spec(package)
                    if spec and (package in self.followed or not _is_installed(spec.origin or "")):
                        module = __import__(name, fromlist=members.argval) if members.argval else import_module(name)
                        yield tuple(getattr(module, each) for each in members.argval) if members.argval else module
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                yield from self._imports(function, inner)


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            values[name] = cell.cell_contents
    return values


def _members(namespace: Any, wanted: Callable[[str], bool]) -> tuple[tuple[str, object], ...]:
    """A generator that all runs share is no code: classic agents keep one, in another state in every process."""
    members = ((name, namespace[name]) for name in sorted(namespace) if wanted(name))
    return tuple((name, None if isinstance(value, Random) else value) for name, value in members)


def _state(value: Any) -> object:
    """What an object holds: for most, what a copy of it would be made from."""
    if isinstance(value, MethodType):
        hidden = isinstance(value.__self__, Random | np.random.RandomState)  # Seeded anew in every process.
        return value.__func__, None if hidden else value.__self__
    if isinstance(value, BuiltinFunctionType):
        return value.__qualname__, value.__self__ if isinstance(value.__self__, dict | list | np.ndarray) else None
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return value.func
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if "__wrapped__" in getattr(value, "__dict__", ()) and _module_name(type(value)).startswith(("functools", "numba")):
        return value.__wrapped__
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        return getattr(value, "__dict__", None)
    if isinstance(recipe, str):
        return recipe
    return recipe[1:3], [list(items or ()) for items in recipe[3:5]]


def _module_name(thing: Any) -> str:
    """A function goes by where its code is: `functools.wraps` changes its `__module__`."""
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__"))
    return str(thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None))


def _is_ours(definition: object) -> bool:
    """Whether one of GlueRL's modules defines it. A closure does not count: it may hold what users gave."""
    return _module_name(definition).startswith("gluerl.") and not getattr(definition, "__closure__", None)


@cache
def _is_installed(file: str) -> bool:
    """Packages may lie outside this interpreter's own folders: clusters put theirs on PYTHONPATH."""
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(PurePath(file).parts)
    return in_packages or file == "frozen" or file.startswith(sysconfig.get_path("stdlib"))
