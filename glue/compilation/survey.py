"""Finds the objects, attributes and methods that compiled code can reach from a root object's entry methods."""

from collections import defaultdict
from collections.abc import Iterable
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from gluerl.compilation import marker
from gluerl.compilation.bytecode import Chain, digest, names_in
from gluerl.compilation.kinds import Kind
from gluerl.compilation.nodes import (
    Field,
    Member,
    Node,
    constant,
    defining_class,
    field_kind,
    inherited_name,
    is_object,
    look_up,
    varies,
)
from gluerl.compilation.sources import (
    Source,
    Unsupported,
    is_python_function,
    library_name,
    qualified,
    source_of,
    unwrapped,
    why_not,
)

PLAIN_SETTERS = (object.__setattr__, SimpleNamespace.__setattr__)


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
        elif isinstance(value, classmethod) and isinstance(value.__func__, FunctionType):
            self.class_method(node, name, value.__func__, owner)
        elif is_python_function(function := value.__func__ if isinstance(value, staticmethod) else value):
            node.members[name] = Member("function", self.reach(source_of(function), None).digest)
        elif library_name(value) and not isinstance(value, ModuleType):
            node.members[name] = Member("library", value)
        elif is_object(value) and not (owner and hasattr(value, "__get__")):
            node.fields[name] = Field(value, children=(self.node(value),))
        elif isinstance(value, list | tuple) and value and all(map(is_object, value)):
            node.fields[name] = Field(value, children=tuple(map(self.node, value)))
        else:
            node.fields[name] = Field(value)
            if isinstance(value, defaultdict) and is_python_function(value.default_factory):
                self.reach(source_of(value.default_factory), None)

    def code(self, node: Node, name: str, role: str, function: FunctionType, owner: type | None) -> None:
        if name in node.members:
            return
        if node.options is None and role == "method":
            node.members[name] = Unsupported(f"belongs to {node.cls.__name__}, which is not @compiled. Mark that class")
            return
        source = source_of(function, ((owner and marker.options(owner)) or marker.Options()).boundscheck)
        node.members[name] = Member(role, source.digest)
        self.reach(source, node)

    def class_method(self, node: Node, name: str, function: FunctionType, owner: type | None) -> None:
        """The object can stand in for its class, if all that is done with it is to read what they have in common."""
        names = names_in(function.__code__)
        if names.writes or not all(chain and look_up(node.plugin, chain[0])[1] for chain in names.reads):
            node.members[name] = Unsupported("uses `cls` for more than its constants and methods. Use a plain method")
        else:
            node.class_reads.update(chain[0] for chain in names.reads)
            self.code(node, name, "method", function, owner)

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
                elif found.rebound and name in node.class_reads:
                    self.drop(node, name, Unsupported("is read from `cls` and assigned on self. Use one of them"))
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
        return field_kind(node.cls, name, found.rebound, found.only_appended, found.edited, found.value)
