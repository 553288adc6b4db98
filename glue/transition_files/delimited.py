"""Reads CSV. A clean file goes straight through PyArrow; any other is read again as text, and tidied."""

import csv
import io
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from gluerl.errors import StorageError
from gluerl.transition_files import cells, header
from gluerl.transition_files.cells import Column

DELIMITERS = ",;\t|"
HEAD_BYTES, HEAD_ROWS = 2**20, 100
"""How far down the header may be."""


@dataclass
class Delimited:
    path: Path
    encoding: str
    delimiter: str
    names: list[str]
    lines: int
    """Up to and including the header."""

    @staticmethod
    def open(path: Path, encoding: str) -> "Delimited":
        """Take as the header the first row that, split at some delimiter, names the most fields."""
        with pa.input_stream(path) as stream:
            head = stream.read(HEAD_BYTES).decode(encoding, errors="replace").lstrip("\ufeff")
        if not head.strip():
            raise StorageError("it is empty.")
        best, most = None, 0
        for delimiter in DELIMITERS:
            reader = csv.reader(io.StringIO(head[: csv.field_size_limit()], newline=""), delimiter=delimiter)
            for names in islice(reader, HEAD_ROWS):
                if (count := sum(map(bool, map(header.recognise, names)))) > most:
                    best, most = Delimited(path, encoding, delimiter, names, reader.line_num), count
        if "\0" in (head if best is None else "".join(best.names)):
            raise StorageError("it is not text in this encoding. Save it as UTF-8 CSV, or pass encoding='utf-16'.")
        if best is None:
            raise StorageError(
                f"its first {HEAD_ROWS} rows hold no header. It needs the columns {header.NEEDED}, "
                "separated by commas, semicolons or tabs."
            )
        return best

    def columns(self, places: list[int], flags: list[int], decimal: str | None) -> dict[int, Column]:
        """The columns at these places: truth values for the `flags`, and numbers for the rest."""
        usual = "," if self.delimiter == ";" else "."
        types = {place: pa.bool_() if place in flags else pa.float64() for place in places}
        if clean := self._clean(types, decimal or usual):
            return clean
        texts, locate = self._texts(places)
        numeric = {self.names[place]: texts[place] for place in places if place not in flags}
        decimal = decimal or cells.decimal_mark(numeric, locate, usual)
        return {
            place: cells.truths(self.names[place], text, locate)
            if place in flags
            else cells.numbers(self.names[place], text, locate, decimal)
            for place, text in texts.items()
        }

    def _read(self, types: dict[int, Any], decimal: str = ".", handler: Any = None) -> Any:
        names, careful = [str(place) for place in range(len(self.names))], handler is not None
        source, encoding = self.path, self.encoding
        if careful:  # PyArrow cannot hand over a row that holds a stray byte.
            with pa.input_stream(self.path) as stream:
                source, encoding = pa.py_buffer(stream.read().decode(encoding, errors="replace").encode()), "utf-8"
        return arrow_csv.read_csv(
            source,
            arrow_csv.ReadOptions(use_threads=not careful, skip_rows=self.lines, column_names=names, encoding=encoding),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=careful,
                ignore_empty_lines=not careful,
                invalid_row_handler=handler,
            ),
            arrow_csv.ConvertOptions(
                column_types={name: types.get(place, pa.binary()) for place, name in enumerate(names)},
                null_values=[""],
                decimal_point=decimal,
                check_utf8=False,
            ),
        )

    def _clean(self, types: dict[int, Any], decimal: str) -> dict[int, Column] | None:
        try:
            table = self._read(types, decimal)
        except pa.ArrowInvalid:
            return None
        if any(table[place].null_count for place in types):
            table = table.filter(reduce(pc.or_, (table[place].is_valid() for place in types)))
        for place, column in enumerate(table.columns):
            if place not in types:
                if pc.any(self._swallows_rows(column)).as_py():
                    return None
            elif column.null_count or not np.isfinite(pc.sum(column, min_count=0).as_py()):
                return None
        return {place: table[place] for place in types}

    def _swallows_rows(self, column: Column) -> Column:
        """Which cells hold a line that looks like a row, as happens after a quote that is never closed."""
        return pc.match_substring_regex(
            column, rf"[\r\n]([^\r\n]*?[{self.delimiter}]){{{min(len(self.names) - 1, 999)}}}"
        )

    def _texts(self, places: list[int]) -> tuple[dict[int, Column], cells.Locate]:
        """The trimmed cells of the rows that have any, and the way back to the rows' numbers."""
        ragged: dict[int, str] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number] = row.text
            return "skip"

        table = self._read({}, handler=set_aside)
        rows = np.arange(len(table) + len(ragged)) + self.lines + 1
        if ragged:
            mended = zip(*(self._mend(row, text, max(places)) for row, text in ragged.items()), strict=True)
            table = pa.concat_tables([table, pa.table(list(map(list, mended)), schema=table.schema)])
            table = table.take(np.argsort(np.append(np.setdiff1d(rows, list(ragged)), list(ragged))))
        for name, column in zip(self.names, table.columns, strict=True):
            good = pc.invert(self._swallows_rows(column))
            cells.require(good, name, column, rows.item, "A quote opens there and takes in later rows. Close it.")
        texts = {place: pc.utf8_trim_whitespace(table[place].cast(pa.string())) for place in places}
        filled = reduce(pc.or_, (pc.not_equal(text, "") for text in texts.values())).to_numpy()
        return {place: text.filter(filled) for place, text in texts.items()}, rows[filled].item

    def _mend(self, row: int, text: str, last_needed: int) -> list[bytes]:
        """A row of the wrong length, if it is blank, has empty cells to spare, or lacks only columns not needed."""
        parts, width = next(csv.reader([text[: csv.field_size_limit()]], delimiter=self.delimiter), []), len(self.names)
        filled = [place for place, part in enumerate(parts) if part.strip()]
        if filled and (filled[-1] >= width or len(parts) <= last_needed):
            raise StorageError(
                f"row {row} has {len(parts)} cell(s), but the header has {width}: {text!r:.80}. "
                "Repair or delete it, and quote any cell that holds the separator or a decimal comma."
            )
        return [part.encode() for part in [*parts, *[""] * width][:width]]
