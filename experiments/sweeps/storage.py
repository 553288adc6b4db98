"""A folder of Parquet files. Each is written once, whole or not at all, and named after a checksum of its bytes."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TYPE_CHECKING

from gluerl.errors import StorageError
from gluerl.experiments.sweeps.schema import WIDTHS, Header, ResultsError, ResultsWarning
from gluerl.storage.files import replacing

if TYPE_CHECKING:
    import pyarrow as pa

CHECKSUM = 20
NAME = re.compile(rf"runs-\d+-([0-9a-f]{{{CHECKSUM}}})\.parquet")


@dataclass(frozen=True, eq=False)
class Part:
    """Some finished runs, in a file or in memory."""

    source: "Path | pa.Table"

    def read(self, columns: list[str]) -> "pa.Table":
        """Those of the columns that it has."""
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        if not isinstance(self.source, Path):
            return self.source.select([name for name in columns if name in self.source.column_names])
        try:
            with ParquetFile(self.source, page_checksum_verification=True) as file:
                return file.read(columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise ResultsError(f"{self.source} can no longer be read: {error}. Load the folder again.") from None


@dataclass
class Contents:
    parts: list[Part]
    headers: dict[str, Header]
    damaged: list[Path]


def scan(folder: Path, set_aside: bool = False) -> Contents:
    """The sound files of a folder. Each damaged one gets a warning."""
    from pyarrow.parquet import read_metadata

    contents = Contents([], {}, [])
    try:
        for path in sorted(folder.iterdir()):
            if match := NAME.fullmatch(path.name):
                # Another shard may have set it aside since the listing.
                with suppress(FileNotFoundError), path.open("rb") as file:
                    if file_digest(file, sha256).hexdigest().startswith(match[1]):
                        contents.headers[str(path)] = Header.decode(read_metadata(file).metadata, path)
                        contents.parts.append(Part(path))
                    else:
                        contents.damaged.append(path)
        for path in contents.damaged:
            advice = "Its runs are left out. Run the sweep again to restore them."
            if set_aside:
                with suppress(FileNotFoundError):
                    path.replace(path.with_name(f"_{path.name}.damaged"))
                advice = f"It is kept as _{path.name}.damaged, and its runs count as missing."
            warnings.warn(f"{path} is damaged. {advice}", ResultsWarning, stacklevel=3)
    except OSError as error:
        raise ResultsError(f"Cannot read results from {error.filename or folder}: {error.strerror}.") from None
    return contents


def write(folder: Path, table: "pa.Table", header: Header) -> Part:
    import pyarrow as pa
    from pyarrow.parquet import write_table

    sink = pa.BufferOutputStream()
    write_table(table.replace_schema_metadata(header.encode()), sink, compression="zstd", write_page_checksum=True)
    content = sink.getvalue()
    # pandas and DuckDB take the columns' types from the first file, so the widest must sort first.
    rank = 9999 - sum(WIDTHS[parameter.type] for parameter in header.parameters.values())
    path = folder / f"runs-{rank:04}-{sha256(content).hexdigest()[:CHECKSUM]}.parquet"
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except StorageError as error:
        raise ResultsError(
            f"{error} The files written before it are sound. "
            "Put that right and run the sweep again: it does only what is missing."
        ) from None
    return Part(path)
