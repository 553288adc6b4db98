"""A sparse vector times a table, which compiled code does several columns at a time (`compilation.idioms_rows`)."""

from typing import Any

from numpy.typing import NDArray


def sum_rows(x: Any, table: NDArray[Any], width: int, out: NDArray[Any]) -> None:
    """out = Σₖ x.value(k) · row x.index(k) of a flat table, added in that order.

    The arrays are contiguous and of one dtype. Compiled, it checks no bounds.
    """
    out.fill(0)
    for k in range(x.count):
        start = x.index(k) * width
        out += table[start : start + width] if x.binary else x.value(k) * table[start : start + width]
