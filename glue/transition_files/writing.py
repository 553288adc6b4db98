"""`Transitions.write`."""

import pyarrow as pa
from pyarrow import csv, parquet

from gluerl.errors import ParameterError
from gluerl.storage.files import as_path, replacing
from gluerl.transition_files.reading import PARQUET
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
    with (
        replacing(file) as draft,
        pa.output_stream(draft, compression="gzip" if file.suffix == ".gz" else None) as stream,
    ):
        (parquet.write_table if is_parquet else csv.write_csv)(pa.table(columns), stream)
