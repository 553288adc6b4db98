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
from gluerl.compilation.kinds import required
from gluerl.compilation.nodes import look_up
from gluerl.compilation.programs import Signatures
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.sources import MISSING
from gluerl.compilation.twins import Twins
from gluerl.errors import CompileError

REMEMBERED = 16
UNREAD = object()


class Mirror:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.memory = ctypes.create_string_buffer(blueprint.size)
        self.address = ctypes.addressof(self.memory)
        self.plugins: list[Any] = []
        self.values: dict[Datum, Any] = {}
        """The Python value that each place is known to hold."""
        self.targets: list[Any] = []
        """Where each number that compiled code assigns goes back to."""
        self.twins = Twins()
        self.methods = {name: partial(code, self.address) for name, code in blueprint.methods.items()}
        weakref.finalize(self, _release, blueprint, self.memory, self.twins).atexit = False

    def push(self, root: object) -> bool:
        """Take up the state of the objects. False if they are not built as the blueprint says."""
        if self.blueprint.changed_capture():
            return False
        self.twins.release()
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
        self.targets = [_target(plugins[n], datum.name) for n, datum in self.blueprint.rebound_numbers]
        return len(set(map(id, plugins))) == len(plugins) and self.twins.frozen.isdisjoint(self.twins.known)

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
        if datum.accessors and datum.is_mutable:
            return self.put_mutable(datum, value)
        if datum.accessors:
            datum.accessors.put(self.address + datum.offset, value)
        self.values[datum] = UNREAD if self.twins.freeze(value) else value  # Nothing tells us when Python edits a list.
        return True

    def put_mutable(self, datum: Datum, value: Any) -> bool:
        assert datum.accessors
        if value is None or value is MISSING:
            datum.accessors.release(self.address + datum.offset)
            self.values[datum] = value
        elif place := self.twins.place_of(value, required(datum.kind), datum.only_appended):
            datum.accessors.copy(self.address + datum.offset, place)
            self.values[datum] = UNREAD
        else:
            return False
        return True

    def pull(self, only: set[int] | None = None) -> None:
        """Bring the Python objects up to date, or `only` those with these ids, which hold no containers."""
        try:
            self.copy_back(only)
        except KeyboardInterrupt:  # It must not leave a dict half filled.
            self.copy_back(only)
            raise

    def copy_back(self, only: set[int] | None) -> None:
        value_at: Any = self.twins.pull(self.owned) if self.blueprint.has_containers and not only else None
        plugins, values, memory, blueprint = self.plugins, self.values, self.memory, self.blueprint
        numbers = blueprint.unpacker.unpack_from(memory)
        for (n, datum), target, number in zip(blueprint.rebound_numbers, self.targets, numbers):  # noqa: B905
            if not only or id(plugins[n]) in only:
                target[datum.name] = values[datum] = number
        for n, part in blueprint.rebinding:
            plugin = plugins[n]
            if only and id(plugin) not in only:
                continue
            for link in part.rebound_links:
                children = [
                    plugins[blueprint.numbers[a - self.address]] for a in link.packer.unpack_from(memory, link.offset)
                ]
                _target(plugin, link.name)[link.name] = link.sequence(children) if link.sequence else children[0]
            for datum, accessors in part.rebound_others:
                if datum.is_mutable:
                    value = value_at(self.address + datum.offset, required(datum.kind))
                else:
                    value = self.owned(accessors.get(self.address + datum.offset))
                if not (value is None and values[datum] is MISSING):
                    _target(plugin, datum.name)[datum.name] = value
                    values[datum] = UNREAD if datum.is_mutable else value

    @property
    def is_watchable(self) -> bool:
        """Whether Python can change its state only by assigning to attributes, and not by editing a list or dict."""
        return not (self.blueprint.has_containers or self.twins.frozen)

    @property
    def burden(self) -> int:
        """How many items each loan has to copy or compare."""
        return self.twins.items + self.blueprint.captures[True].burden

    def changed_capture(self, hasty: bool = False) -> str | None:
        """The name of something that compiled code holds frozen, and that has changed since `push`."""
        pairs = zip(self.blueprint.parts, self.plugins, strict=True)
        changed = (part.changed_function(plugin) for part, plugin in pairs if part.own_code)
        return self.blueprint.changed_capture(hasty) or next(filter(None, changed), None)

    def check_captures(self, hasty: bool = False) -> None:
        if name := self.changed_capture(hasty):
            raise CompileError(
                f"`{name}` changed during the run, but compiled code reads globals and closure variables only once. "
                "Keep it in an attribute of the object that reads it, or pass compile=False."
            )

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
        raise RefusedError(
            Refusal("two attributes share a list, dict or set, but use it in ways that need different types")
        )
    known[:] = [mirror.blueprint, *known[: REMEMBERED - 1]]
    return mirror


class _Assigner(NamedTuple):
    plugin: object

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self.plugin, name, value)


def _target(plugin: object, name: str) -> Any:
    """What to set an item of, in order to set the attribute. One that the object has already needs no checking."""
    attributes = getattr(plugin, "__dict__", {})
    return attributes if name in attributes else _Assigner(plugin)


def _release(blueprint: Blueprint, memory: Any, twins: Twins) -> None:
    twins.release()
    address = ctypes.addressof(memory)
    for offset, release in blueprint.releasers:
        release(address + offset)
