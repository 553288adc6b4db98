"""The Numba types of objects and of their methods.

An object is a bare pointer to a block of its attributes, which a `Mirror` owns. Nothing counts references to it.
"""

from functools import cached_property
from typing import Any, NamedTuple

from numba.core import types
from numba.core.datamodel import models
from numba.core.registry import cpu_target
from numba.cpython import unicode  # noqa: F401  (Its data model and symbols, for code that comes from the cache.)
from numba.extending import NativeValue, register_model, typeof_impl, unbox
from numba.np.random import generator_core

from gluerl.compilation.bytecode import digest
from gluerl.compilation.kinds import Kind, RngType
from gluerl.compilation.nodes import Member, Node, constant, varies
from gluerl.compilation.sources import Source, Unsupported, is_built_in, qualified

Widths = dict[tuple[str, str], Kind]
"""The types of the attributes that can change type, by (shape, name)."""


class Slot(NamedTuple):
    kind: Kind
    rebound: bool
    constant: int | bool | None


class Calls(types.Callable):  # type: ignore[misc]
    """A type that calls the Python function with the digest `source`. `this` is its first argument, if it is bound."""

    source: str
    this: Kind = None

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        from gluerl.compilation import units

        return units.signature(self.source, self.this, args, kws)

    def get_impl_key(self, signature: Any) -> Any:
        from gluerl.compilation import units

        return units.unit(self.source, signature.args).linked()

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True


class Function(Calls, types.Dummy):  # type: ignore[misc]
    label = "function"

    def __init__(self, source: str) -> None:
        self.source = source
        super().__init__(f"function_{source}")


class Method(Calls):
    label = "method"

    def __init__(self, source: str, this: Kind) -> None:
        self.source, self.this = source, this
        super().__init__(f"method_{source}_{this}")

    @property
    def key(self) -> object:
        return self.source, self.this


class Object(Calls):
    def __init__(self, node: Node, slots: dict[str, Slot]) -> None:
        self.shape, self.slots, self.label = node.shape, slots, node.cls.__name__
        self.members: dict[str, Member | Unsupported] = dict(node.members)
        self.classes = {qualified(cls) for cls in node.cls.__mro__}
        self.promised = node.options is not None and not is_built_in(node.cls)
        """A user has said that it compiles, and so wants to hear if it does not."""
        self.this = self
        call = self.members.get("__call__")
        self.source = call.target if isinstance(call, Member) else ""
        super().__init__(f"{self.label}_{digest(node.shape, [slot.kind.name for slot in slots.values()])}")

    @property
    def key(self) -> object:
        return self.name, tuple(slot.kind for slot in self.slots.values())

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, args, kws) if self.source else None

    @cached_property
    def layout(self) -> tuple[dict[str, int], int]:
        """Each attribute's offset, and the size of the block."""
        offsets, size = {}, 0
        for name, slot in self.slots.items():
            offsets[name] = size
            size += size_of(slot.kind)
        return offsets, size

    @cached_property
    def reachable(self) -> frozenset["Object"]:
        return frozenset([self]).union(*(objects_in(slot.kind) for slot in self.slots.values()))


def objects_in(kind: Kind) -> frozenset[Object]:
    if isinstance(kind, types.BaseTuple):
        return frozenset().union(*map(objects_in, kind))
    return kind.reachable if isinstance(kind, Object) else frozenset()


def size_of(kind: Kind) -> int:
    context = cpu_target.target_context
    return int(-(-context.get_abi_sizeof(context.get_data_type(kind)) // 8) * 8)


def object_type(node: Node, widths: Widths, known: dict[str, Object]) -> Object:
    """The type of a surveyed object. `known` gathers the types of all its parts, by shape."""
    if node.shape not in known:
        slots = {}
        for name, found in sorted(node.fields.items()):
            if not found.children:
                kind = widths[node.shape, name] if varies(found) else found.kind
            elif found.children[0].plugin is found.value:
                kind = object_type(found.children[0], widths, known)
            else:
                kind = types.BaseTuple.from_types([object_type(child, widths, known) for child in found.children])
            slots[name] = Slot(kind, found.rebound, constant(node, name))
        known[node.shape] = Object(node, slots)
    return known[node.shape]


register_model(Function)(models.OpaqueModel)
register_model(Object)(models.OpaqueModel)
register_model(RngType)(generator_core.NumPyRandomGeneratorTypeModel)
typeof_impl.register(Source)(lambda source, _: Function(source.digest))


@register_model(Method)
class MethodModel(models.ProxyModel):  # type: ignore[misc]
    def __init__(self, manager: Any, method: Method) -> None:
        super().__init__(manager, method)
        self._proxied_model = manager.lookup(method.this)

    def inner_models(self) -> list[Any]:
        return [self._proxied_model]

    def traverse(self, builder: Any) -> list[Any]:
        """So that references are counted in what it is bound to."""
        return [(self.fe_type.this, lambda value: value)]


def unbox_address(kind: Kind, address: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.long_as_voidptr(address))


unbox(Object)(unbox_address)


def replace(context: Any, builder: Any, kind: Kind, address: Any, value: Any) -> None:
    """Store a value over another, keeping both reference counts right."""
    model = context.data_model_manager[kind]
    old = model.from_data(builder, builder.load(address))
    context.nrt.incref(builder, kind, value)
    builder.store(model.as_data(builder, value), address)
    context.nrt.decref(builder, kind, old)
