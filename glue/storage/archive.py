"""The file format: a NumPy .npz archive, whose entry `state` is JSON that refers to the other entries by number."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import StorageError
from gluerl.storage.files import replacing

FORMAT = 1
HOW_TO_OPEN = {
    "checkpoint": "To get its agent, repeat the run(agent, ..., checkpoint=path) call that wrote it: "
    "that restores the agent, and does only the steps that remain.",
    "saved agent": "Read it with gluerl.load, and give the checkpoint another path.",
}

Arrays: TypeAlias = list[NDArray[Any]]


def write(path: Path, kind: str, content: dict[str, Any], arrays: Arrays) -> None:
    from importlib.metadata import version

    header = {"format": FORMAT, "kind": kind, "gluerl": version("gluerl"), "arrays": len(arrays)}
    state = np.frombuffer(json.dumps(header | content).encode(), np.uint8)
    entries: dict[str, Any] = {str(number): array for number, array in enumerate(arrays)}
    with replacing(path) as draft, open(draft, "wb") as file:
        np.savez_compressed(file, state=state, **entries)


def read(path: Path, kind: str) -> tuple[dict[str, Any], Arrays]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            content = json.loads(archive["state"].tobytes())
            if content["format"] > FORMAT:
                raise StorageError(f"{path} was written by GlueRL {content['gluerl']}, in a newer format. Upgrade.")
            if content["kind"] != kind:
                raise StorageError(f"{path} is a {content['kind']}, not a {kind}. {HOW_TO_OPEN[content['kind']]}")
            return content, [archive[str(number)] for number in range(content["arrays"])]
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise StorageError(f"{path} is damaged, or is not a GlueRL {kind} ({error}).") from error
