"""The file format: a NumPy .npz archive, whose entry `state` is JSON that refers to the other entries by number."""

import json
import os
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import StorageError

FORMAT = 1

PathLike: TypeAlias = str | os.PathLike[str]
Arrays: TypeAlias = list[NDArray[Any]]


def write(path: PathLike, kind: str, content: dict[str, Any], arrays: Arrays) -> None:
    """An earlier file at the path stays whole until the new one is."""
    from importlib.metadata import version

    header = {"format": FORMAT, "kind": kind, "gluerl": version("gluerl"), "arrays": len(arrays)}
    state = np.frombuffer(json.dumps(header | content).encode(), np.uint8)
    entries: dict[str, Any] = {str(number): array for number, array in enumerate(arrays)}
    path = Path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            with open(draft := Path(folder, path.name), "wb") as file:
                np.savez_compressed(file, state=state, **entries)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error


def read(path: PathLike, kind: str) -> tuple[dict[str, Any], Arrays]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            content = json.loads(archive["state"].tobytes())
            if content["format"] > FORMAT:
                raise StorageError(f"{path} was written by GlueRL {content['gluerl']}, in a newer format. Upgrade.")
            if content["kind"] != kind:
                raise StorageError(f"{path} is a {content['kind']}, not a {kind}. Use another path.")
            return content, [archive[str(number)] for number in range(content["arrays"])]
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise StorageError(f"{path} is damaged, or is not a GlueRL {kind} ({error}).") from error
