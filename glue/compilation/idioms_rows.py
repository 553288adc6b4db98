"""`rows.sum_rows` in vector registers. LLVM cannot get there from a loop, not knowing that the arrays lie apart."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.extending import intrinsic, register_model

from gluerl.compilation.kinds import Kind


class Lanes(types.Type):  # type: ignore[misc]
    """A few numbers that one instruction adds."""

    def __init__(self, dtype: Kind, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count}_lanes_of_{dtype}")


@register_model(Lanes)
class LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count))


def _at(context: Any, builder: Any, kind: Kind, array: Any, start: Any, lanes: Any) -> Any:
    item = builder.gep(context.make_array(kind)(context, builder, array).data, [start], inbounds=True)
    return builder.bitcast(item, lanes.type.as_pointer())


def _zeros(count: int) -> Any:
    @intrinsic
    def zeros(typing_context: Any, like: Kind) -> Any:
        kind = Lanes(like.dtype, count)
        return kind(like), lambda context, *_: ir.Constant(context.get_value_type(kind), None)

    return zeros


@intrinsic
def _add(typing_context: Any, total: Lanes, scale: Kind, table: Kind, start: Kind) -> Any:
    """total + scale * table[start : start + len(total)]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, number, array, index = arguments
        row = builder.load(_at(context, builder, table, array, index, lanes), align=1)
        scales = ir.Constant(lanes.type, None)
        for lane in range(total.count):
            scales = builder.insert_element(scales, number, ir.IntType(32)(lane))
        if isinstance(total.dtype, types.Float):
            return builder.fadd(lanes, builder.fmul(scales, row))
        return builder.add(lanes, builder.mul(scales, row))

    return total(total, total.dtype, table, types.intp), generate


@intrinsic
def _store(typing_context: Any, total: Lanes, out: Kind, start: Kind) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, array, index = arguments
        builder.store(lanes, _at(context, builder, out, array, index, lanes), align=1)
        return context.get_dummy_value()

    return types.none(total, out, types.intp), generate


_EIGHT, _FOUR, _TWO, _ONE = map(_zeros, (8, 4, 2, 1))


def sum_rows(x: Any, table: Any, width: int, out: Any) -> None:
    """Eight columns at a time, and then what is left. With a constant width, the unused parts fall away."""
    for column in range(0, width - 7, 8):
        total = _EIGHT(out)
        for k in range(x.count):
            total = _add(total, x.value(k), table, x.index(k) * width + column)
        _store(total, out, column)
    if width & 7:
        four, two, one = _FOUR(out), _TWO(out), _ONE(out)
        for k in range(x.count):
            start, scale = x.index(k) * width, x.value(k)
            four = _add(four, scale, table, start + (width & ~7)) if width & 4 else four
            two = _add(two, scale, table, start + (width & ~3)) if width & 2 else two
            one = _add(one, scale, table, start + (width & ~1)) if width & 1 else one
        if width & 4:
            _store(four, out, width & ~7)
        if width & 2:
            _store(two, out, width & ~3)
        if width & 1:
            _store(one, out, width & ~1)
