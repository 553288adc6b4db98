"""A native copy of some objects' attributes, for compiled code to work on. Arrays are shared, not copied."""

import weakref
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numba.core import types

from gluerl.compilation import slots
from gluerl.compilation.executables import RefusedError
from gluerl.compilation.kinds import Kind, kind_of, required
from gluerl.compilation.marker import constants
from gluerl.compilation.objects import size_of
from gluerl.compilation.programs import Signatures, program_for
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.sources import MISSING
from gluerl.compilation.survey import Field, Node, Survey, look_up


class Place(NamedTuple):
    node: Node
    name: str
    found: Field
    kind: Kind
    address: int


class Mirror:
    def __init__(self, root: object, signatures: Signatures, gil: bool) -> None:
        self.survey = Survey(root, signatures)
        program = program_for(self.survey, signatures, gil)
        self.nodes = [node for node in self.survey.nodes.values() if node.shape]
        self.memory: list[Any] = []
        self.releasers: list[Callable[[], None]] = []
        weakref.finalize(self, _release, self.releasers, self.memory).atexit = False
        self.addresses = {node: self.allocate(program.objects[node.shape].layout[1]) for node in self.nodes}
        self.plugins = {address: node.plugin for node, address in self.addresses.items()}
        self.places: list[Place] = []
        for node in self.nodes:
            this = program.objects[node.shape]
            for name, found in node.fields.items():
                address = self.addresses[node] + this.layout[0][name]
                self.places.append(Place(node, name, found, this.slots[name].kind, address))
        self.lists: dict[int, Place] = {}
        """Each Python list, by id, with a place that holds its native twin whatever compiled code rebinds."""
        self.stale = False
        for place in self.places:
            self.push(place)
        self.rebound = [place for place in self.places if place.found.rebound]
        self.methods = {name: partial(code, self.addresses[self.survey.root]) for name, code in program.methods.items()}

    def allocate(self, size: int) -> int:
        self.memory.append(block := np.zeros(size + 8, np.uint8))
        return int(block.ctypes.data)

    def push(self, place: Place) -> None:
        _, name, found, kind, address = place
        if found.children:
            slots.pointers(address, len(found.children))[:] = [self.addresses[child] for child in found.children]
            self.stale |= isinstance(found.value, list)
            return
        if kind not in slots.SCALARS and kind != types.none:
            self.releasers.append(slots.releaser(address, kind))
        if not (isinstance(required(kind), types.List) and isinstance(found.value, list)):
            slots.put(address, kind, found.value)
            self.stale |= _holds_lists(found.value)
            return
        if (anchor := self.lists.get(id(found.value))) is None:
            anchor = self.lists[id(found.value)] = place._replace(address=self.allocate(size_of(kind)))
            self.releasers.append(slots.releaser(anchor.address, kind))
            slots.put(anchor.address, kind, [] if found.only_appended else found.value)
            self.stale = True  # Nothing tells us when Python edits a list.
        if anchor.kind != kind:
            raise RefusedError(Refusal(f"the list in `{name}` is shared, and gets items of different types"))
        slots.copy(address, kind, anchor.address)

    def pull(self) -> None:
        """Bring the Python objects up to date."""
        lists = {}
        for anchor in self.lists.values():
            items, target = self.owned(slots.get(anchor.address, anchor.kind)), anchor.found.value
            target[len(target) if anchor.found.only_appended else 0 :] = items
            lists[slots.pointers(anchor.address)[0]] = target
        for node, name, found, kind, address in self.rebound:
            if found.children:
                value = [self.plugins[pointer] for pointer in slots.pointers(address, len(found.children))]
                value = value[0] if found.children[0].plugin is found.value else type(found.value)(value)  # type: ignore[assignment]
            else:
                value = self.owned(slots.get(address, kind))
                if isinstance(value, list):
                    value, self.stale = lists.setdefault(slots.pointers(address)[0], value), True
            if not (value is None and found.value is MISSING):
                if name in getattr(node.plugin, "__dict__", ()):
                    vars(node.plugin)[name] = value
                else:
                    setattr(node.plugin, name, value)
                node.bindings[name] = value

    def owned(self, value: Any) -> Any:
        """A view that compiled code took of a borrowed array does not keep that array alive. This one does."""
        if isinstance(value, list):
            return [self.owned(item) for item in value] if value and not np.isscalar(value[0]) else value
        if type(value) is tuple:
            return tuple(map(self.owned, value))
        if isinstance(value, np.ndarray) and value.base is None and not value.flags.owndata:
            arrays = [place.found.value for place in self.places if isinstance(place.found.value, np.ndarray)]
            owners = [array for array in arrays if np.may_share_memory(array, value)]
            if not owners:
                return value.copy()
            return np.asarray(SimpleNamespace(__array_interface__=value.__array_interface__, owners=owners))
        return value

    def refresh(self) -> bool:
        """Take up what Python has changed since `pull`. False if that needs a new mirror."""
        if self.stale or self.changed_capture():
            return False
        for node in self.nodes:
            attributes = getattr(node.plugin, "__dict__", {})
            for name, known in node.bindings.items():
                if attributes.get(name, self) is not known and (value := look_up(node.plugin, name)[0]) is not known:
                    if not self.update(node, name, value):
                        return False
        return True

    def update(self, node: Node, name: str, value: Any) -> bool:
        place = next((place for place in self.places if place.node is node and place.name == name), None)
        if (
            place is None
            or place.kind not in slots.SCALARS
            or kind_of(value) != place.kind
            or name in constants(node.cls)
        ):
            return False
        slots.put(place.address, place.kind, value)
        node.bindings[name] = value
        return True

    def changed_capture(self) -> str | None:
        """The name of a global or closure variable that is no longer what the machine code holds."""
        return next(filter(None, (source.changed() for source in self.survey.sources)), None)


def _holds_lists(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, tuple) and any(map(_holds_lists, value)))


def _release(releasers: list[Callable[[], None]], memory: list[Any]) -> None:
    for release in releasers:
        release()
