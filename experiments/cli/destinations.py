"""Makes sure that results can be written before any time is spent on them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gluerl.errors import ParameterError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "a file stands where a folder is needed" if isinstance(error, FileExistsError) else error.strerror
        raise ParameterError(f"Cannot write to {path}: {cause}. Choose another path.") from error


def prepare_file(path: Path) -> None:
    """Make the file's folder and try the file, leaving it as it was."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = os.path.lexists(path)
        path.open("a").close()
        if not existed:
            path.unlink()


def prepare_folder(path: Path) -> None:
    from tempfile import TemporaryFile

    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path).close()
