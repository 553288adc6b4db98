"""Finds the user's own lines in a traceback."""

import sys
import traceback
from pathlib import Path
from types import CodeType

LIBRARIES = sys.stdlib_module_names | {"gluerl", "llvmlite", "matplotlib", "numba", "numpy", "rich", "scipy", "typer"}


def user_lines(error: BaseException) -> list[tuple[CodeType, int]]:
    """The code and line of each frame outside Python and the libraries that we use, from the outermost in.

    Frames of compiled code belong to no module, and come from the cache without their file being imported. So they
    are told apart by the folder of their package.
    """
    members = [getattr(module, "__dict__", {}) for name, module in sys.modules.copy().items() if _is_library(name)]
    files = {each.get("__file__") for each in members}
    folders = {Path(file).parent for file in files if file and file.endswith("__init__.py")}
    return [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _is_library(str(frame.f_globals.get("__name__")))
        and frame.f_code.co_filename not in files
        and folders.isdisjoint(Path(frame.f_code.co_filename).parents)
    ]


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES
