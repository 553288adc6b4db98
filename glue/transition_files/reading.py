"""`Transitions.read`."""

import codecs
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import parquet

from gluerl.errors import ParameterError, StorageError
from gluerl.parameters import choice
from gluerl.storage.files import as_path
from gluerl.transition_files import cells, header
from gluerl.transition_files.cells import Column
from gluerl.transition_files.delimited import Delimited

PARQUET = (".parquet", ".pq")
BLOCK = 2**15
"""Rows that are interleaved at a time, few enough to stay in the processor's cache."""


def read(path: object, decimal: str | None, encoding: str) -> dict[str, NDArray[Any]]:
    file = as_path(path)
    decimal = None if decimal is None else choice("decimal", decimal, (".", ","))
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, TypeError):
        raise ParameterError(f"encoding must be one such as 'utf-8' or 'cp1252'; got {encoding!r}.") from None
    try:
        fields = _parquet(file, decimal or ".") if file.suffix.lower() in PARQUET else _csv(file, decimal, encoding)
        if not (rows := len(fields["reward"][0][0])):
            raise StorageError("it has a header, but no transitions.")
    except (StorageError, pa.ArrowException, UnicodeError, OSError) as error:
        cause = f"{os.strerror(error.errno)}." if isinstance(error, OSError) and error.errno else str(error)
        raise StorageError(f"Cannot read {file}: {cause}") from None
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        arrays = dict(zip(fields, pool.map(lambda field: _array(field, *fields[field]), fields), strict=True))
    pair = "observation", "next_observation"
    if arrays[pair[0]].ndim != arrays[pair[1]].ndim:
        arrays |= {field: arrays[field].reshape(rows, 1).astype(np.float64) for field in pair}
    return {field: np.zeros(rows, np.bool_) for field in header.FLAGS} | arrays


def _csv(file: Path, decimal: str | None, encoding: str) -> dict[str, tuple[list[Column], bool]]:
    text = Delimited.open(file, encoding)
    try:
        sources = header.sources(text.names)
    except StorageError as error:
        raise StorageError(f"in row {text.lines}, {error}") from None
    places = sorted(place for source in sources.values() for place in source.places)
    columns = text.columns(places, [sources[field].places[0] for field in header.FLAGS if field in sources], decimal)
    return {field: ([columns[place] for place in places], numbered) for field, (places, numbered) in sources.items()}


def _parquet(file: Path, decimal: str) -> dict[str, tuple[list[Column], bool]]:
    with parquet.ParquetFile(file) as reader:
        names = reader.schema_arrow.names
        sources = header.sources(names)
        table = reader.read([names[place] for source in sources.values() for place in source.places])
    fields = {}
    for field, (places, numbered) in sources.items():
        parts = [(names[place], table[names[place]]) for place in places]
        if field in header.VECTORS and not numbered and _is_list(parts[0][1].type):
            parts, numbered = _unpack(*parts[0]), True
        fields[field] = [_typed(name, column, field in header.FLAGS, decimal) for name, column in parts], numbered
    if len(fields["observation"][0]) != len(fields["next_observation"][0]):
        raise StorageError("observation and next_observation must be equally wide.")
    return fields


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _row(index: int) -> int:
    return index + 1


def _unpack(name: str, column: Column) -> list[tuple[str, Column]]:
    lengths = pc.list_value_length(column)
    width = (len(column) and lengths[0].as_py()) or 1
    cells.require(pc.equal(lengths, width), name, column, _row, f"Each list must have {width} number(s).")
    return [(name, pc.list_element(column, axis)) for axis in range(width)]


def _typed(name: str, column: Column, is_flag: bool, decimal: str) -> Column:
    """A Parquet column as truth values or finite numbers. One of any other type is judged by its text."""
    kind = column.type
    if not column.null_count:
        if pa.types.is_boolean(kind) or (pa.types.is_integer(kind) and not is_flag):
            return column
        if pa.types.is_floating(kind) and not is_flag:
            column = column.cast(pa.float64())
            if np.isfinite(pc.sum(column, min_count=0).as_py()):
                return column
    if pa.types.is_nested(kind):
        raise StorageError(f"the column {name!r} holds {kind}, not numbers.")
    text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    return cells.truths(name, text, _row) if is_flag else cells.numbers(name, text, _row, decimal)


def _array(field: str, columns: list[Column], numbered: bool) -> NDArray[Any]:
    """An unnumbered observation or action is Discrete if all its values are whole."""
    rows = len(columns[0])
    if field not in header.VECTORS:
        return _gather(columns, np.bool_ if field in header.FLAGS else np.float64).reshape(rows)
    if not numbered:
        try:
            return _gather([columns[0].cast(pa.int64())], np.int64).reshape(rows)
        except pa.ArrowInvalid:
            pass
    return _gather(columns, np.float64)


def _gather(columns: list[Column], dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.empty((len(columns[0]), len(columns)), dtype)
    first = 0
    for batch in pa.table(columns, list(map(str, range(len(columns))))).to_batches(BLOCK):
        for axis, column in enumerate(batch.columns):
            array[first : first + len(batch), axis] = column.to_numpy(zero_copy_only=False)
        first += len(batch)
    return array
