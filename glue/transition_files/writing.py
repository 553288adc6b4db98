"""`Transitions.write`."""

import os
import tempfile
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from gluerl.errors import ParameterError, StorageError
from gluerl.transition_files.reading import PARQUET, as_path
from gluerl.transitions import Transitions, checked_transitions


def write(transitions: Transitions, path: object) -> None:
    file, columns = as_path(path), {}
    is_parquet = file.suffix.lower() in PARQUET
    if not (is_parquet or file.suffix.lower() == ".csv" or file.name.endswith(".csv.gz")):
        raise ParameterError(f"Cannot tell which format {file} should have. End its name in .csv, .csv.gz or .parquet.")
    for field, array in vars(checked_transitions(transitions)[0]).items():
        if array.ndim == 1:
            columns[field] = array
        else:
            columns |= {f"{field}_{axis}": column for axis, column in enumerate(array.T)}
    table = pa.table(columns)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".saving-") as folder:
            with pa.output_stream(draft := Path(folder, file.name)) as stream:
                (parquet.write_table if is_parquet else csv.write_csv)(table, stream)
            with open(draft, "rb+") as written:
                os.fsync(written.fileno())
            os.replace(draft, file)
    except OSError as error:
        raise StorageError(f"Cannot write {file}: {os.strerror(error.errno) if error.errno else error}.") from None
