"""Where each attribute of an object and its parts lives in a mirror, and the machine code that works on them.

A survey takes a millisecond. Its blueprint then serves every object that is built alike, and holds none of them.
"""

import operator
import struct
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from types import MethodType
from typing import Any

from numba.core import types

from gluerl.compilation.executables import RefusedError
from gluerl.compilation.kinds import Kind, is_mutable, required
from gluerl.compilation.nodes import Node, field_kind, look_up, varies
from gluerl.compilation.objects import Object
from gluerl.compilation.programs import Program, Signatures, between, program_for
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.slots import Accessors, accessors
from gluerl.compilation.sources import MISSING, Source, is_built_in, is_python_function, source_of, unwrapped, weight
from gluerl.compilation.survey import Survey
from gluerl.compilation.twins import carrier

SCALARS: dict[Kind, tuple[Any, Any]] = {
    types.float64: (float, struct.Struct("d")),
    types.int64: (int, struct.Struct("q")),
    types.boolean: (bool, struct.Struct("?")),
}


class Datum:
    """An attribute that holds plain data."""

    def __init__(self, node: Node, name: str, this: Object, program: Program, offset: int) -> None:
        found, slot = node.fields[name], this.slots[name]
        self.name, self.offset, self.kind, self.constant = name, offset, slot.kind, slot.constant
        self.rebound, self.only_appended = found.rebound, found.only_appended
        self.kind_of = partial(field_kind, node.cls, name, found.rebound, found.only_appended, found.edited)
        self.narrowest = program.first[node.shape, name] if varies(found) else None
        self.python_type, self.packer = SCALARS.get(slot.kind, (None, None))
        self.is_mutable = is_mutable(required(slot.kind))
        self.accessors: Accessors | None = None
        if not self.packer and slot.kind != types.none:
            self.accessors = accessors(slot.kind, found.rebound)
        if self.is_mutable:
            carrier(required(slot.kind))  # Compiled now, for the reason that accessors are.
        self.usual_type = type(found.value) if self.packer and self.constant is None else None
        """A value of this type needs no closer look."""

    def accepts(self, value: Any) -> bool:
        kind: Kind = self.kind_of(value)
        if kind is None or (self.constant is not None and value != self.constant):
            return False
        return (
            kind is self.kind
            or kind == self.kind
            or (self.narrowest is not None and between(kind, self.narrowest, self.kind))
        )


class Link:
    """An attribute that holds another part, or a sequence of them."""

    def __init__(self, node: Node, name: str, offset: int, numbers: dict[Node, int]) -> None:
        found = node.fields[name]
        self.name, self.offset, self.rebound = name, offset, found.rebound
        self.parts = [numbers[child] for child in found.children]
        self.sequence = None if found.children[0].plugin is found.value else type(found.value)
        self.packer = struct.Struct(f"{len(self.parts)}P")


class Part:
    """One object."""

    def __init__(self, node: Node, program: Program, offset: int, numbers: dict[Node, int]) -> None:
        this = program.objects[node.shape]
        offsets, self.size = this.layout
        self.cls, self.offset = node.cls, offset
        self.links = [Link(node, n, offset + offsets[n], numbers) for n, f in node.fields.items() if f.children]
        self.data = [
            Datum(node, n, this, program, offset + offsets[n]) for n, f in node.fields.items() if not f.children
        ]
        self.rebound_links = [link for link in self.links if link.rebound]
        self.rebound_others = [(datum, datum.accessors) for datum in self.data if datum.rebound and datum.accessors]
        self.names = frozenset(node.fields) | frozenset(node.members)
        self.changing = frozenset(
            name
            for name, found in node.fields.items()
            if found.rebound or (not found.children and isinstance(found.value, list | dict | set | deque))
        )
        self.class_code: list[tuple[Any, str, Any]] = []
        """Where to look, for what name, and what must be found."""
        self.own_code: dict[str, object] = {}
        for name, after in node.looked_up - {(name, None) for name in node.fields}:
            value, owner = look_up(node.plugin, name, after)
            if owner:
                holder = super(after, node.cls) if after else node.cls
                self.class_code.append((holder, name, getattr(holder, name, MISSING)))
            elif not after and callable(value):
                self.own_code[name] = _behaviour(node.plugin, value)
        self.class_names = (
            frozenset(name for holder, name, _ in self.class_code if holder is node.cls) | node.class_reads
        )

    def has_the_code_of(self, plugin: object, attributes: dict[str, Any]) -> bool:
        if type(plugin) is not self.cls or not self.class_names.isdisjoint(attributes):
            return False
        for holder, name, value in self.class_code:
            found = getattr(holder, name, MISSING)
            if found is not value and not (type(found) is MethodType and found == value):  # A class method.
                return False
        return not (self.own_code and self.changed_function(plugin))

    def changed_function(self, plugin: object) -> str | None:
        """The name of an attribute whose function would not do what the compiled one does."""
        changed = (n for n, known in self.own_code.items() if _behaviour(plugin, look_up(plugin, n)[0]) != known)
        return next(changed, None)


def _unpacker(data: Iterable[Datum]) -> struct.Struct:
    """Reads all these numbers from a mirror at once."""
    layout = "="
    for datum in data:
        layout += f"{datum.offset - struct.calcsize(layout)}x{datum.packer.format}"
    return struct.Struct(layout)


def _behaviour(plugin: object, value: Any) -> object:
    bound = isinstance(value, MethodType) and value.__self__ is plugin
    function = unwrapped(value.__func__ if bound else value)
    return (bound, source_of(function).digest) if is_python_function(function) else id(function)


def _refuse_stale_captures(survey: Survey) -> None:
    """`lambda: self.alpha` is compiled with the value that `alpha` has now."""
    for source in survey.sources:
        for name, owner, attribute in source.attributes_read():
            if (node := survey.nodes.get(id(owner))) and attribute in node.fields and node.fields[attribute].rebound:
                reason = (
                    f"`{name}` changes during the run, but this function would read it only once. "
                    "Pass it as an argument, or use a method"
                )
                firm = node.options is not None and not is_built_in(node.cls)
                raise RefusedError(Refusal(reason, source.code.co_filename, source.code.co_firstlineno, firm))


class Blueprint:
    def __init__(self, root: object, signatures: Signatures, gil: bool) -> None:
        survey = Survey(root, signatures)
        _refuse_stale_captures(survey)
        program = program_for(survey, signatures, gil)
        nodes = [survey.root]
        for node in nodes:  # Owners first, so that a mirror finds each part before it reads it.
            nodes += dict.fromkeys(c for found in node.fields.values() for c in found.children if c not in nodes)
        numbers = {node: number for number, node in enumerate(nodes)}
        self.parts: list[Part] = []
        self.size = 0
        for node in nodes:
            self.parts.append(Part(node, program, self.size, numbers))
            self.size += self.parts[-1].size + 8  # Objects with no attributes need addresses of their own too.
        self.numbers = {part.offset: number for number, part in enumerate(self.parts)}
        self.rebinding = [(n, part) for n, part in enumerate(self.parts) if part.rebound_links or part.rebound_others]
        numeric = [(n, d) for n, part in enumerate(self.parts) for d in part.data if d.rebound and d.packer]
        self.rebound_numbers = sorted(numeric, key=lambda pair: pair[1].offset)
        self.unpacker = _unpacker(datum for _, datum in self.rebound_numbers)
        self.has_containers = any(datum.is_mutable for part in self.parts for datum in part.data)
        self.releasers = [(d.offset, d.accessors.release) for part in self.parts for d in part.data if d.accessors]
        self.methods: dict[str, Callable[..., Any]] = program.methods
        self.captures = {hasty: Captures(survey.sources, hasty) for hasty in (False, True)}

    def changed_capture(self, hasty: bool = False) -> str | None:
        """The name of a global or closure variable that is no longer what the machine code holds."""
        return self.captures[hasty].changed()


class Captures:
    """What some functions captured. With `hasty`, only the numbers count in those that are our own."""

    def __init__(self, sources: Iterable[Source], hasty: bool) -> None:
        watched = [
            (source, read, value, state)
            for source in sources
            for _, read, value, state in source.watched
            if not (hasty and source.built_in) or isinstance(value, float | int)
        ]
        self.readers = [read for _, read, _, state in watched if state is None]
        self.values = [value for _, _, value, state in watched if state is None]
        self.sources = list(dict.fromkeys(source for source, *_ in watched))
        self.mutable_sources = list(dict.fromkeys(source for source, *_, state in watched if state is not None))
        self.burden = sum(weight(value) for _, _, value, state in watched if state is not None)

    def changed(self) -> str | None:
        same_objects = all(map(operator.is_, map(operator.call, self.readers), self.values))
        suspects = self.mutable_sources if same_objects else self.sources
        return next(filter(None, map(Source.changed_itself, suspects)), None) if suspects else None
