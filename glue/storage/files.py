"""Writing a file all at once."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gluerl.errors import StorageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a hidden draft to write, which then takes the path's place. Until then an earlier file stays whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            yield (draft := Path(folder, path.name))
            with open(draft, "rb+") as written:
                os.fsync(written.fileno())
            os.replace(draft, path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}.") from error
