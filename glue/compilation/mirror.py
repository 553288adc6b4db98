"""A native copy of some objects' attributes, for compiled code to work on. Arrays are shared, not copied."""

import ctypes
import weakref
from collections.abc import Hashable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from gluerl.compilation.blueprints import Blueprint, Datum, Link
from gluerl.compilation.executables import RefusedError
from gluerl.compilation.nodes import look_up
from gluerl.compilation.programs import Signatures
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.sources import MISSING

REMEMBERED = 16
UNREAD = object()


class SharedList(NamedTuple):
    """A Python list, and a place that holds its native twin whatever compiled code rebinds."""

    items: list[Any]
    datum: Datum
    place: Any


class Mirror:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.memory = ctypes.create_string_buffer(blueprint.size)
        self.address = ctypes.addressof(self.memory)
        self.plugins: list[Any] = []
        self.values: dict[Datum, Any] = {}
        """The Python value that each place is known to hold."""
        self.lists: dict[int, SharedList] = {}
        self.methods = {name: partial(code, self.address) for name, code in blueprint.methods.items()}
        weakref.finalize(self, _release, blueprint, self.memory, self.lists).atexit = False

    def push(self, root: object) -> bool:
        """Take up the state of the objects. False if they are not built as the blueprint says."""
        if self.blueprint.changed_capture():
            return False
        _release_lists(self.lists)
        parts, values = self.blueprint.parts, self.values
        self.plugins = plugins = [root] + [UNREAD] * (len(parts) - 1)
        for part, plugin in zip(parts, plugins, strict=True):
            attributes = getattr(plugin, "__dict__", {})
            if not part.has_the_code_of(plugin, attributes):
                return False
            for link in part.links:
                if not self.follow(
                    link, attributes[link.name] if link.name in attributes else look_up(plugin, link.name)[0]
                ):
                    return False
            for datum in part.data:
                value = attributes[datum.name] if datum.name in attributes else look_up(plugin, datum.name)[0]
                if values.get(datum, UNREAD) is not value and not self.put(datum, value):
                    return False
        return len(set(map(id, plugins))) == len(plugins)

    def follow(self, link: Link, value: Any) -> bool:
        if link.sequence and (type(value) is not link.sequence or len(value) != len(link.parts)):
            return False
        for number, child in zip(link.parts, value if link.sequence else [value], strict=True):
            if self.plugins[number] is UNREAD:
                self.plugins[number] = child
            elif self.plugins[number] is not child:
                return False
        link.packer.pack_into(
            self.memory, link.offset, *[self.address + self.blueprint.parts[n].offset for n in link.parts]
        )
        return True

    def put(self, datum: Datum, value: Any) -> bool:
        usual = type(value) is datum.usual_type and (type(value) is not int or abs(value) < 2**53)
        if not (usual or datum.accepts(value)):
            return False
        if datum.packer:
            datum.packer.pack_into(self.memory, datum.offset, datum.python_type(value))
            self.values[datum] = value
            return True
        if datum.accessors and datum.is_list and type(value) is list:
            return self.put_list(datum, value)
        if datum.accessors:
            datum.accessors.put(self.address + datum.offset, value)
        self.values[datum] = UNREAD if _holds_lists(value) else value  # Nothing tells us when Python edits a list.
        return True

    def put_list(self, datum: Datum, items: list[Any]) -> bool:
        assert datum.accessors
        if id(items) not in self.lists:
            self.lists[id(items)] = SharedList(items, datum, ctypes.create_string_buffer(self.blueprint.list_size))
            datum.accessors.put(ctypes.addressof(self.lists[id(items)].place), [] if datum.only_appended else items)
        _, first, place = self.lists[id(items)]
        self.values[datum] = UNREAD
        if (first.kind, first.only_appended) != (datum.kind, datum.only_appended):
            return False
        datum.accessors.copy(self.address + datum.offset, ctypes.addressof(place))
        return True

    def pull(self) -> None:
        """Bring the Python objects up to date."""
        lists = {}
        for items, datum, place in self.lists.values():
            assert datum.accessors
            items[len(items) if datum.only_appended else 0 :] = self.owned(datum.accessors.get(ctypes.addressof(place)))
            lists[ctypes.c_size_t.from_buffer(place).value] = items
        parts, values, memory = self.blueprint.parts, self.values, self.memory
        for part, plugin in zip(parts, self.plugins, strict=True):
            if not part.changing:
                continue
            changes = {}
            for link in part.links:
                if link.rebound:
                    addresses = link.packer.unpack_from(memory, link.offset)
                    children = [self.plugins[self.blueprint.numbers[a - self.address]] for a in addresses]
                    changes[link.name] = link.sequence(children) if link.sequence else children[0]
            for datum in part.data:
                if datum.rebound and datum.packer:
                    changes[datum.name] = values[datum] = datum.packer.unpack_from(memory, datum.offset)[0]
                elif datum.rebound and datum.accessors:
                    value = self.owned(datum.accessors.get(self.address + datum.offset))
                    if datum.is_list and value is not None:
                        value = lists.setdefault(ctypes.c_size_t.from_buffer(memory, datum.offset).value, value)
                    if not (value is None and values[datum] is MISSING):
                        changes[datum.name], values[datum] = value, UNREAD if datum.is_list else value
            _assign(plugin, changes)

    def changed_capture(self) -> str | None:
        """The name of something that compiled code holds frozen, and that has changed since `push`."""
        pairs = zip(self.blueprint.parts, self.plugins, strict=True)
        changed = (part.changed_function(plugin) for part, plugin in pairs if part.own_code)
        return self.blueprint.changed_capture() or next(filter(None, changed), None)

    def owned(self, value: Any) -> Any:
        """A view that compiled code took of a borrowed array does not keep that array alive. This one does."""
        if isinstance(value, list):
            return [self.owned(item) for item in value] if value and not np.isscalar(value[0]) else value
        if type(value) is tuple:
            return tuple(map(self.owned, value))
        if isinstance(value, np.ndarray) and value.base is None and not value.flags.owndata:
            arrays = [known for known in self.values.values() if isinstance(known, np.ndarray)]
            if owners := [array for array in arrays if np.may_share_memory(array, value)]:
                return np.asarray(SimpleNamespace(__array_interface__=value.__array_interface__, owners=owners))
            return value.copy()
        return value


_blueprints: dict[Hashable, list[Blueprint]] = {}


def mirror_of(root: object, signatures: Signatures, gil: bool, likeness: Hashable) -> Mirror:
    """A mirror that holds the objects' state. Objects with the same `likeness` probably share a blueprint."""
    known = _blueprints.setdefault(likeness, [])
    for blueprint in tuple(known):
        if (mirror := Mirror(blueprint)).push(root):
            return mirror
    mirror = Mirror(Blueprint(root, signatures, gil))
    if not mirror.push(root):
        raise RefusedError(Refusal("a list that is shared gets items of different types"))
    known[:] = [mirror.blueprint, *known[: REMEMBERED - 1]]
    return mirror


def _assign(plugin: object, changes: dict[str, Any]) -> None:
    attributes = getattr(plugin, "__dict__", {})
    for name, value in changes.items():
        if name in attributes:
            attributes[name] = value
        else:
            setattr(plugin, name, value)


def _holds_lists(value: Any) -> bool:
    return isinstance(value, list | set) or (isinstance(value, tuple) and any(map(_holds_lists, value)))


def _release_lists(lists: dict[int, SharedList]) -> None:
    while lists:
        _, (_, datum, place) = lists.popitem()
        assert datum.accessors
        datum.accessors.release(ctypes.addressof(place))


def _release(blueprint: Blueprint, memory: Any, lists: dict[int, SharedList]) -> None:
    _release_lists(lists)
    address = ctypes.addressof(memory)
    for offset, release in blueprint.releasers:
        release(address + offset)
