"""The hash of a key of a dict or set. It is cheaper to compile than Numba's, and nothing outside a table sees it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from gluerl.compilation import units
from gluerl.compilation.kinds import Kind, describe, is_open
from gluerl.compilation.refusals import because
from gluerl.compilation.sources import source_of

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def hash_of(key: Any) -> Any:
    """Never negative."""
    return _mix(0, _word(key))


def _mix(code: int, more: int) -> Any:
    mixed = np.int64(np.uint64(code ^ more) * GOLDEN)
    return (mixed ^ (mixed >> 32)) & (2**62 - 1)


def _hash_of_items(items: Any) -> int:
    code = len(items)
    for item in items:
        code = _mix(code, _word(item))
    return code


def _hash_of_text(text: str) -> int:
    return hash(text)


@intrinsic
def _word(typing_context: Any, key: Kind) -> Any:
    """An int that is the same for equal keys of one type."""

    def check(kind: Kind) -> None:
        if isinstance(kind, types.BaseTuple):
            for item in kind:
                check(item)
        elif not (is_open(kind) or isinstance(kind, types.Integer | types.Float | types.Boolean | types.UnicodeType)):
            if kind != types.none:
                raise because(f"{describe(kind)} cannot be a key. Use numbers, strings, or tuples of them")

    def word(context: Any, builder: Any, kind: Kind, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            code, mix = cgutils.intp_t(0), units.unit(source_of(_mix).digest, (types.int64, types.int64))
            for pair in zip(kind, cgutils.unpack_tuple(builder, value), strict=True):
                code = mix.call(context, builder, [code, word(context, builder, *pair)])
            return code
        if isinstance(kind, types.Float):
            unsigned_zero = builder.fadd(context.cast(builder, value, kind, types.float64), ir.DoubleType()(0.0))
            return builder.bitcast(unsigned_zero, cgutils.intp_t)
        if isinstance(kind, types.Integer | types.Boolean):
            return context.cast(builder, value, kind, types.int64)
        if kind == types.none:
            return cgutils.intp_t(0)
        hasher = source_of(_hash_of_items if is_open(kind) else _hash_of_text)
        return units.unit(hasher.digest, (kind,)).call(context, builder, [value])

    check(key)
    return types.int64(key), lambda context, builder, _, arguments: word(context, builder, key, arguments[0])
