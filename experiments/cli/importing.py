"""Imports users' files and modules."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

from gluerl.errors import ParameterError, suggestion


def import_source(source: str) -> ModuleType:
    """Import path/file.py or a dotted module name."""
    if source.endswith(".py") or not all(map(str.isidentifier, source.split("."))):
        return _import_file(Path(source).expanduser())
    try:
        with _searching(Path.cwd()):
            return import_module(source)
    except ModuleNotFoundError as error:
        if not f"{source}.".startswith(f"{error.name}."):
            raise  # The module is there, and one of its own imports failed.
        nearby = [module.name for module in iter_modules([str(Path.cwd())])]
        advice = suggestion(source, nearby) if nearby and "." not in source else "A file is named as path/file.py."
        raise ParameterError(f"There is no module {source!r}, installed or in this folder. {advice}") from None


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        nearby = sorted(str(each) for each in path.parent.glob("*.py"))
        advice = suggestion(str(path), nearby) if nearby else f"Paths start from {Path.cwd()}."
        raise ParameterError(f"There is no file {path}. {advice}")
    file, name = path.resolve(), path.stem
    if not name.isidentifier() or _is_taken(name, file):
        name = f"plugin_{zlib.crc32(bytes(file)):08x}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, file)
        if spec is None or spec.loader is None:
            raise ParameterError(f"{path} is not a Python file. Its name must end in .py.")
        sys.modules[name] = module_from_spec(spec)
        with _searching(file.parent, Path.cwd()):
            spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _is_taken(name: str, file: Path) -> bool:
    """Whether `import name` means something other than this file."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None) != str(file)
    return (spec := find_spec(name)) is not None and spec.origin != str(file)


@contextmanager
def _searching(*folders: Path) -> Iterator[None]:
    """Look in these folders first, and afterwards last: a user's `queue.py` must not be what Numba imports later."""
    entries = [str(folder) for folder in folders]
    sys.path[:0] = entries
    try:
        yield
    finally:
        for entry in entries:
            sys.path.remove(entry)
        sys.path.extend(entry for entry in entries if entry not in sys.path)
