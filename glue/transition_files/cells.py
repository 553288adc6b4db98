"""Cells as people type them, turned into numbers and truth values, or refused with their row."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from gluerl.errors import StorageError

Column: TypeAlias = Any
"""A `pyarrow.ChunkedArray`."""
Locate: TypeAlias = Callable[[int], int]
"""Gives the row of the file for an index into a column."""

TRUE, FALSE = ("true", "t", "yes", "y", "1", "1.0", "1,0"), ("false", "f", "no", "n", "0", "0.0", "0,0")
SPACERS = " \u00a0\u202f'’"
THOUSANDS_OR_DECIMALS = r"^[+-]?[1-9]\d?\d?[.,]\d\d\d$"


def refuse(row: int, name: str, cell: object, advice: str) -> NoReturn:
    content = "is empty" if cell in ("", None) else f"holds {cell!r:.60}"
    raise StorageError(f"in row {row}, the column {name!r} {content}. {advice}")


def require(good: Column, name: str, column: Column, locate: Locate, advice: str) -> None:
    if not pc.all(good, skip_nulls=False, min_count=0).as_py():
        index = pc.index(good.fill_null(False), False).as_py()
        refuse(locate(index), name, column[index].as_py(), advice)


def truths(name: str, text: Column, locate: Locate) -> Column:
    words = pc.utf8_lower(text)
    require(pc.is_in(words, pa.array(TRUE + FALSE)), name, text, locate, "Write true or false, or 1 or 0.")
    return pc.is_in(words, pa.array(TRUE))


def _grouped(decimal: str) -> str:
    """The pattern of numbers whose thousands marks cannot be taken for anything else: 1,234.5 or 1 234."""
    other = "." if decimal == "," else ","
    return rf"^[+−-]?[1-9]\d?\d?(([{other}]\d\d\d)+[{decimal}]\d+|([{SPACERS}]\d\d\d)+([{decimal}]\d+)?)$"


def numbers(name: str, text: Column, locate: Locate, decimal: str) -> Column:
    plain, other = text, "." if decimal == "," else ","
    if pc.any(grouped := pc.match_substring_regex(text, _grouped(decimal))).as_py():
        plain = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{other}{SPACERS}]", ""), text)
    plain = pc.replace_substring(plain, "−", "-")
    good = pc.match_substring_regex(plain, rf"^[+-]?(\d+[{decimal}]?\d*|[{decimal}]\d+)([eE][+-]?\d+)?$")
    advice = f"Write a finite number such as -1234{decimal}5, or delete the row."
    require(good, name, text, locate, advice)
    values = pc.replace_substring(plain, decimal, ".").cast(pa.float64())
    require(pc.is_finite(values), name, text, locate, advice)
    return values


def decimal_mark(columns: dict[str, Column], locate: Locate, usual: str) -> str:
    """The mark that the numbers show. 1,234 and 1.234 show nothing, so they pass only with the `usual` mark."""
    other = "." if usual == "," else ","
    marked = {name: pc.match_substring(text, other) for name, text in columns.items()}
    if not any(pc.any(mask).as_py() for mask in marked.values()):
        return usual
    counts = {usual: 0, other: 0}
    for text in columns.values():
        clear = text.filter(pc.invert(pc.match_substring_regex(text, THOUSANDS_OR_DECIMALS)))
        for mark in counts:
            counts[mark] += pc.sum(pc.match_substring_regex(clear, rf"[{mark}]\d+([eE][+-]?\d+)?$")).as_py() or 0
    if not any(counts.values()):
        advice = f"If its {other!r} is a decimal mark, pass decimal={other!r}. If it marks thousands, remove it."
        for name, text in columns.items():
            require(pc.invert(marked[name]), name, text, locate, advice)
    return max(counts, key=counts.__getitem__)
