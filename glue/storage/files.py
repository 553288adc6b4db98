"""Paths as users give them, and writing a file all at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeAlias

from gluerl.errors import ParameterError, StorageError

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ParameterError(f"The path must be the name of a file or a folder; got {path!r:.80}.")
    return Path(path).expanduser()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal into a `StorageError` that names the path."""
    try:
        yield
    except FileExistsError as error:
        raise StorageError(f"Cannot write to {path}: a file stands where a folder is needed.") from error
    except OSError as error:
        raise StorageError(f"Cannot write to {path}: {os.strerror(error.errno) if error.errno else error}.") from error


def output_folder(path: PathLike) -> Path:
    """Make the folder and try it, so that no time is spent on results that cannot be written."""
    with writing(folder := as_path(path)):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder, prefix=".").close()
    return folder


def prepare_file(path: Path) -> None:
    """Make the file's folder and try the file, leaving it as it was."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = os.path.lexists(path)
        path.open("a").close()
        if not existed:
            path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the path's place. Until then an earlier file stays whole.

    The draft is hidden and has a suffix of its own, so that readers of the folder pass over one that a kill leaves.
    """
    target = Path(os.path.realpath(path))  # A link stays a link.
    draft = target.parent / f".{os.urandom(8).hex()}.partial"
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            with open(draft, "rb+") as written:
                os.fsync(written.fileno())
            os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()
