"""Finds the objects, attributes and methods that compiled code can reach from a root object's entry methods."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from numba.core import types

from gluerl.compilation import marker
from gluerl.compilation.bytecode import Chain, digest
from gluerl.compilation.kinds import EMPTY_LIST, Kind, kind_of
from gluerl.compilation.sources import (
    MISSING,
    Source,
    Unsupported,
    is_python_function,
    library_name,
    qualified,
    source_of,
    unwrapped,
    why_not,
)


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


class Survey:
    def __init__(self, root: object, entries: Iterable[str]) -> None:
        self.nodes: dict[int, Node] = {}
        self.sources: dict[Source, None] = {}
        self.loose_reads, self.loose_writes = {"__call__"}, set[str]()
        self.root = self.node(root)
        for name in entries:
            self.read(self.root, (name,))
        while (extent := self.extent()) and self.follow_loose_names() != extent:
            pass
        self.shape(self.root, ())

    def extent(self) -> tuple[int, ...]:
        return len(self.loose_reads), len(self.loose_writes), sum(node.escapes for node in self.nodes.values())

    def follow_loose_names(self) -> tuple[int, ...]:
        for node in [node for node in self.nodes.values() if node.escapes]:
            present = {*getattr(node.plugin, "__dict__", ()), *(n for cls in node.cls.__mro__[:-1] for n in vars(cls))}
            for name in sorted(self.loose_reads & present):
                self.read(node, (name,))
            for name in sorted(self.loose_writes):
                self.write(node, (name,))
        return self.extent()

    def node(self, plugin: object) -> Node:
        if id(plugin) not in self.nodes:
            self.nodes[id(plugin)] = Node(plugin)
        return self.nodes[id(plugin)]

    def read(self, node: Node, chain: Chain) -> None:
        if not chain:
            node.escapes = True
        elif chain not in node.followed:
            node.followed.add(chain)
            found = self.attribute(node, chain[0])
            if found:
                found.uses.add(chain[1] if len(chain) > 1 else "")
            if found and len(found.children) == 1 and found.children[0].plugin is found.value:
                self.read(found.children[0], chain[1:])
                if not found.rebound:
                    return
            self.loose_reads.update(chain[1:])
            for child in found.children if found else ():
                child.escapes = True

    def write(self, node: Node, chain: Chain) -> None:
        if len(chain) > 1:
            self.read(node, chain[:-1])
            self.loose_writes.add(chain[-1])
            return
        value, owner = look_up(node.plugin, name := chain[0])
        if isinstance(value, property) and isinstance(value.fset, FunctionType):
            self.attribute(node, name)
            self.code(node, f"{name}=", "method", value.fset, owner)
        elif (found := self.attribute(node, name)) and node.cls.__setattr__ in PLAIN_SETTERS:
            found.rebound = True
            for child in found.children:
                child.escapes = True

    def attribute(self, node: Node, name: str) -> Field | None:
        if (name, None) not in node.looked_up:
            node.looked_up.add((name, None))
            self.classify(node, name, *look_up(node.plugin, name))
        return node.fields.get(name)

    def classify(self, node: Node, name: str, value: Any, owner: type | None) -> None:
        value = unwrapped(value)
        if isinstance(value, MethodType) and value.__self__ is node.plugin:
            value, owner = value.__func__, node.cls
        if owner and isinstance(value, FunctionType):
            self.code(node, name, "method", value, owner)
        elif owner and isinstance(value, property) and isinstance(value.fget, FunctionType):
            self.code(node, name, "property", value.fget, owner)
        elif is_python_function(function := value.__func__ if isinstance(value, staticmethod) else value):
            node.members[name] = Member("function", self.reach(source_of(function), None).digest)
        elif library_name(value) and not isinstance(value, ModuleType):
            node.members[name] = Member("library", value)
        elif _is_object(value) and not (owner and hasattr(value, "__get__")):
            node.fields[name] = Field(value, children=(self.node(value),))
        elif isinstance(value, list | tuple) and value and all(map(_is_object, value)):
            node.fields[name] = Field(value, children=tuple(map(self.node, value)))
        else:
            node.fields[name] = Field(value)

    def code(self, node: Node, name: str, role: str, function: FunctionType, owner: type | None) -> None:
        if name in node.members:
            return
        if node.options is None and role == "method":
            node.members[name] = Unsupported(f"belongs to {node.cls.__name__}, which is not @compiled. Mark that class")
            return
        source = source_of(function, ((owner and marker.options(owner)) or marker.Options()).boundscheck)
        node.members[name] = Member(role, source.digest)
        self.reach(source, node)

    def reach(self, source: Source, node: Node | None) -> Source:
        """Follow a function's names. `node` is its first argument, where that is known."""
        names = source.names
        self.loose_reads |= names.other_reads
        self.loose_writes |= names.other_writes
        if node is None:
            self.loose_reads.update(*names.reads, *(chain[:-1] for chain in names.writes))
            self.loose_writes.update(chain[-1] for chain in names.writes)
        else:
            for chain in sorted(names.writes):
                self.write(node, chain)
            for chain in sorted(names.reads):
                self.read(node, chain)
            if names.inherited and (owner := defining_class(source)) in node.cls.__mro__:
                for name in sorted(names.inherited):
                    node.looked_up.add((name, owner))
                    self.classify(node, inherited_name(owner, name), *look_up(node.plugin, name, owner))
        if source not in self.sources:
            self.sources[source] = None
            for helper in source.helpers:
                self.reach(helper, None)
        return source

    def shape(self, node: Node, owners: tuple[Node, ...]) -> str:
        if not node.shape:
            parts: list[object] = [[qualified(cls) for cls in node.cls.__mro__]]
            for name, found in sorted(node.fields.items()):
                if any(child is node or child in owners for child in found.children):
                    self.drop(node, name, Unsupported("refers back to its owner. Pass that as an argument instead"))
                elif found.children:
                    children = [self.shape(child, (*owners, node)) for child in found.children]
                    parts.append((name, found.rebound, found.children[0].plugin is found.value, children))
                elif (kind := self.kind(node, name, found)) is None:
                    self.drop(node, name, why_not(found.value))
                else:
                    found.kind = kind
                    parts.append((name, found.rebound, None if varies(found) else kind.name, constant(node, name)))
            for name, member in sorted(node.members.items()):
                library = isinstance(member, Member) and member.role == "library" and library_name(member.target)
                parts.append((name, library or member))
            node.shape = digest(*parts)
        return node.shape

    def drop(self, node: Node, name: str, reason: Unsupported) -> None:
        del node.fields[name]
        node.members[name] = reason

    def kind(self, node: Node, name: str, found: Field) -> Kind | None:
        shared = (f for n in self.nodes.values() for f in n.fields.values() if f.value is found.value)
        if found.only_appended and not all(other.only_appended for other in shared):
            found.uses.add("")
        return field_kind(node.cls, name, found.rebound, found.only_appended, found.value)


def field_kind(cls: Any, name: str, rebound: bool, only_appended: bool, value: Any) -> Kind | None:
    if only_appended:  # Compiled code starts with an empty list, and what it gathers is added afterwards.
        return EMPTY_LIST if type(value) is list else None
    if value is MISSING and not rebound:
        return None
    kind = kind_of(value)
    if kind is None and not rebound:
        return kind_of(value, frozen=True)
    if kind is types.int64 and name in _float_parameters(cls.__init__) and abs(value) < 2**53:
        return types.float64  # So that alpha=0 runs on the code for alpha=0.1.
    return kind


PLAIN_SETTERS = (object.__setattr__, SimpleNamespace.__setattr__)


def varies(found: Field) -> bool:
    """Whether compiled code may need a wider type for the attribute than its value has now."""
    return not found.children and (found.rebound or isinstance(found.kind, types.List))


def constant(node: Node, name: str) -> int | bool | None:
    found = node.fields[name]
    if name in marker.constants(node.cls) and not found.rebound and found.kind in (types.int64, types.boolean):
        return int(found.value) if found.kind == types.int64 else bool(found.value)
    return None


def defining_class(source: Source) -> Any:
    """The class that a method using `super()` was written in."""
    cells = dict(zip(source.code.co_freevars, source.function.__closure__ or (), strict=True))
    return cells["__class__"].cell_contents if "__class__" in cells else None


def _is_object(value: Any) -> bool:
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
