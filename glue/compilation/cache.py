"""Machine code on disk. A cache that is damaged, stale, read-only or written concurrently costs only time.

Each entry is one file, named by a digest of everything that it depends on, checksummed, and renamed into place.
"""

import os
import pickle
import sys
import tempfile
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.registry import cpu_target

from gluerl.compilation.bytecode import digest

MOST_ENTRIES = 4000
CHECKSUM = 64


def folder() -> Path:
    if chosen := os.environ.get("GLUERL_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gluerl"


@cache
def _toolchain() -> str:
    compiler = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    machine = cpu_target.target_context.codegen().magic_tuple()
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return digest(blake2b(b"".join(compiler)).digest(), versions, machine, settings)


def _path(key: str) -> Path:
    return folder() / f"{digest(_toolchain(), key)}.compiled"


def _checksum(key: str, content: bytes) -> bytes:
    return blake2b(f"{_toolchain()}{key}".encode() + content).digest()


def load(key: str) -> Any:
    """None unless there is a sound entry."""
    with suppress(Exception):
        stored = _path(key).read_bytes()
        if stored[:CHECKSUM] == _checksum(key, stored[CHECKSUM:]):
            return pickle.loads(stored[CHECKSUM:])
    return None


def save(key: str, entry: Any) -> None:
    with suppress(Exception):
        content, path = pickle.dumps(entry), _path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".compiled", delete=False) as file:
            file.write(_checksum(key, content) + content)
        os.replace(file.name, path)
        entries = list(path.parent.glob("*.compiled"))
        if len(entries) > MOST_ENTRIES:
            for old in sorted(entries, key=os.path.getatime)[: MOST_ENTRIES // 4]:
                old.unlink()
