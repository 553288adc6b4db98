"""How compiled code reads and assigns the attributes of an `Object`."""

from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic

from gluerl.compilation import conversions, units
from gluerl.compilation.kinds import Kind, RngType, describe, holds_open_tuples, is_mutable, required
from gluerl.compilation.objects import Function, Method, Object, replace
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import Unsupported


@infer_getattr
class ObjectAttributes(AttributeTemplate):  # type: ignore[misc]
    key = Object

    def generic_resolve(self, this: Object, name: str) -> Kind | None:
        if name in this.slots:
            return this.slots[name].kind
        member = this.members.get(name)
        if isinstance(member, Unsupported):
            raise because(f"`{name.rpartition(':')[2]}` {member.reason}")
        if member is None:
            if name.startswith("__"):
                return None
            raise because(f"{this.label} has no attribute `{name}`")
        if member.role == "property":
            return units.unit(member.target, (this,)).signature.return_type
        if member.role == "library":
            return self.context.resolve_value_type(member.target)
        return Method(member.target, this) if member.role == "method" else Function(member.target)


@lower_getattr_generic(Object)
def _read(context: Any, builder: Any, this: Object, pointer: Any, name: str) -> Any:
    if name not in this.slots:
        member: Any = this.members[name]
        if member.role == "property":
            return units.unit(member.target, (this,)).call(context, builder, [pointer])
        return pointer if member.role == "method" else context.get_dummy_value()
    slot = this.slots[name]
    if slot.constant is not None:
        return context.get_constant(slot.kind, slot.constant)
    model, address = context.data_model_manager[slot.kind], _address(context, builder, this, pointer, name)
    if slot.rebound:
        value = model.from_data(builder, builder.load(address))
    else:
        value = model.from_data(builder, _load_invariant(builder, address))
        if isinstance(slot.kind, types.Array | RngType):
            return _borrowed(builder, model, value)
    context.nrt.incref(builder, slot.kind, value)
    return value


def _address(context: Any, builder: Any, this: Object, pointer: Any, name: str) -> Any:
    field = builder.gep(pointer, [cgutils.intp_t(this.layout[0][name])], inbounds=True)
    return builder.bitcast(field, context.get_data_type(this.slots[name].kind).as_pointer())


def _load_invariant(builder: Any, address: Any) -> Any:
    """Load what compiled code never assigns, so that LLVM need not load it again after each store to an array."""
    pointee = address.type.pointee
    if not isinstance(pointee, ir.Aggregate):
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = ir.Constant(pointee, ir.Undefined)
    for index in range(len(pointee)):
        value = builder.insert_value(
            value, _load_invariant(builder, cgutils.gep_inbounds(builder, address, 0, index)), index
        )
    return value


def _borrowed(builder: Any, model: Any, value: Any) -> Any:
    """The value without its reference count, whose atomic updates would cost more than a learning step does.

    The mirror keeps it alive, and Numba removes the updates of a count that it can see is null.
    """
    for index, member in enumerate(model.inner_models()):
        if isinstance(member.fe_type, types.MemInfoPointer):
            value = builder.insert_value(value, ir.Constant(member.get_value_type(), None), index)
    return value


ASSIGNERS: dict[object, str] = {}


@cache
def assigner(name: str, temporary: bool) -> Any:
    """`this.name = value`. It accepts any value: `widening` sees to it that the attribute's type can hold it."""

    @intrinsic
    def assign(typing_context: Any, this: Kind, value: Kind) -> Any:
        if not isinstance(this, Object):
            raise because(f"`{name}` is assigned on something that is not one of the plug-in's own objects")
        if (setter := this.members.get(f"{name}=")) and not isinstance(setter, Unsupported):
            unit = units.unit(setter.target, (this, value))
            return unit.signature, lambda context, builder, _, arguments: unit.call(context, builder, arguments)
        if name not in this.slots or not this.slots[name].rebound:
            member = this.members.get(name)
            raise because(f"`{name}` {member.reason if isinstance(member, Unsupported) else 'cannot be assigned'}")
        kind = this.slots[name].kind

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer, given = arguments
            address, target = _address(context, builder, this, pointer, name), required(kind)
            copied = is_mutable(target) and is_mutable(conversions.ours(value)) and value != target
            if copied and not temporary:
                raise because(f"`{name}` holds {describe(target)} and is given {describe(value)}. Use one type")
            if copied or holds_open_tuples(target):
                converted = conversions.convert(context, builder, given, value, kind)
                replace(context, builder, kind, address, converted)
                context.nrt.decref(builder, kind, converted)
            else:
                replace(context, builder, kind, address, context.cast(builder, given, value, kind))
            return context.get_dummy_value()

        return types.none(this, value), generate

    ASSIGNERS[assign] = name
    return assign


@intrinsic
def present(typing_context: Any, value: Kind) -> Any:
    """A value that may be None, where None will not do."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(value, types.Optional):
            with builder.if_then(builder.not_(context.make_helper(builder, value, arguments[0]).valid), likely=False):
                message = "an attribute was used while it was still None or unset"
                context.call_conv.return_user_exc(builder, TypeError, (message,))
        result = context.cast(builder, arguments[0], value, required(value))
        context.nrt.incref(builder, required(value), result)
        return result

    return required(value)(value), generate
