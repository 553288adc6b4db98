"""What compiled code can see of one object: its data, its parts and its code. `survey` fills these in."""

import inspect
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType, MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

from numba.core import types

from gluerl.compilation import marker
from gluerl.compilation.bytecode import Chain
from gluerl.compilation.kinds import EMPTY_LIST, Kind, is_mutable, kind_of
from gluerl.compilation.sources import MISSING, Source, Unsupported, qualified


class Member(NamedTuple):
    """Something on an object that is code rather than data."""

    role: str  # "method", "property", "function" (called without self), or "library".
    target: Any  # A Source's digest, or the library's function.


@dataclass
class Field:
    value: Any
    kind: Kind = None
    """For plain data."""
    children: tuple["Node", ...] = ()
    """For an object, or a sequence of them."""
    rebound: bool = False
    uses: set[str] = field(default_factory=set)
    """The attributes that are read from it. "" is any other use."""

    @property
    def only_appended(self) -> bool:
        return type(self.value) is list and not self.rebound and self.uses == {"append"}

    @property
    def edited(self) -> bool:
        """Whether compiled code calls a method that changes a set."""
        return not self.uses.isdisjoint(("add", "clear", "discard", "remove", "update"))


class Node:
    """What compiled code can see of one object."""

    def __init__(self, plugin: object) -> None:
        self.plugin = plugin
        self.cls: Any = type(plugin)
        self.options = marker.options(self.cls)
        self.fields: dict[str, Field] = {}
        self.members: dict[str, Member | Unsupported] = {}
        self.looked_up: set[tuple[str, type | None]] = set()
        """Each name, with the class whose `super()` asked for it, if any."""
        self.class_reads: set[str] = set()
        """What class methods read from `cls`, and the object must therefore not have one of its own of."""
        self.escapes = False
        """It is passed around, so an attribute of any variable may be one of its own."""
        self.followed: set[Chain] = set()
        self.shape = ""
        """A digest of all that its machine code depends on, but for the types of attributes that can change type."""


def look_up(plugin: object, name: str, after: type | None = None) -> tuple[Any, type | None]:
    """An attribute as it is stored, and the class that holds it, if it is not the instance's own."""
    classes = type(plugin).__mro__
    for cls in classes[classes.index(after) + 1 :] if after else classes:
        if name in vars(cls):
            value = vars(cls)[name]
            if isinstance(value, MemberDescriptorType):
                return getattr(plugin, name, MISSING), None
            if after or isinstance(value, property) or name not in getattr(plugin, "__dict__", ()):
                return value, cls
            break
    return (MISSING if after else getattr(plugin, "__dict__", {}).get(name, MISSING)), None


def inherited_name(owner: type, name: str) -> str:
    """What `super().name` in one of owner's methods is called among an object's members."""
    return f"{qualified(owner)}/{len(owner.__mro__)}:{name}"


def field_kind(cls: Any, name: str, rebound: bool, only_appended: bool, edited: bool, value: Any) -> Kind | None:
    if only_appended:  # Compiled code starts with an empty list, and what it gathers is added afterwards.
        return EMPTY_LIST if type(value) is list else None
    if value is MISSING and not rebound:
        return None
    kind = kind_of(value)
    if not rebound and (kind is None or (type(value) is set and not edited)):  # A tuple keeps the set's own order.
        frozen = kind_of(value, frozen=True)
        return kind if frozen is None else frozen
    if kind is types.int64 and name in _float_parameters(cls.__init__) and abs(value) < 2**53:
        return types.float64  # So that alpha=0 runs on the code for alpha=0.1.
    return kind


def varies(found: Field) -> bool:
    """Whether compiled code may need a wider type for the attribute than its value has now."""
    return not found.children and (found.rebound or is_mutable(found.kind))


def constant(node: Node, name: str) -> int | bool | None:
    found = node.fields[name]
    if name in marker.constants(node.cls) and not found.rebound and found.kind in (types.int64, types.boolean):
        return int(found.value) if found.kind == types.int64 else bool(found.value)
    return None


def defining_class(source: Source) -> Any:
    """The class that a method using `super()` was written in."""
    cells = dict(zip(source.code.co_freevars, source.function.__closure__ or (), strict=True))
    return cells["__class__"].cell_contents if "__class__" in cells else None


def is_object(value: Any) -> bool:
    """Whether its state is all in its attributes, as with any instance of a plain Python class."""
    cls: Any = type(value)
    if cls is SimpleNamespace:
        return True
    return cls is not object and _is_plain_class(cls)


@cache
def _is_plain_class(cls: Any) -> bool:
    heap_type, immutable = 1 << 9, 1 << 8
    written_in_python = all(base.__flags__ & heap_type and not base.__flags__ & immutable for base in cls.__mro__[:-1])
    library = cls.__module__.partition(".")[0] in (
        "collections",
        "enum",
        "functools",
        "numba",
        "numpy",
        "random",
        "scipy",
    )
    return written_in_python and not library and cls.__getattribute__ is object.__getattribute__


@cache
def _float_parameters(constructor: Any) -> frozenset[str]:
    if not isinstance(constructor, FunctionType):
        return frozenset()
    parameters = inspect.signature(constructor).parameters.values()
    return frozenset(p.name for p in parameters if isinstance(p.default, float) or p.annotation in (float, "float"))
