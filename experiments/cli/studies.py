"""The studies: the modules of `gluerl.experiments.studies` that define `main`. Listing them imports none."""

import ast
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from gluerl.experiments.cli.catalogue import kebab

PACKAGE = "gluerl.experiments.studies"


@dataclass(frozen=True)
class Study:
    module: str
    documentation: str
    parameters: list[str]
    """Each as name=default."""


def studies() -> dict[str, Study]:
    found = {}
    for folder in import_module(PACKAGE).__path__:
        for name in (module.name for module in iter_modules([folder]) if not module.ispkg):
            tree = ast.parse(Path(folder, f"{name}.py").read_bytes())
            for node in tree.body:
                if isinstance(node, ast.FunctionDef) and node.name == "main":
                    found[kebab(name)] = Study(f"{PACKAGE}.{name}", ast.get_docstring(tree) or "", _keywords(node.args))
    return found


def _keywords(arguments: ast.arguments) -> list[str]:
    pairs = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [f"{each.arg}={ast.unparse(default)}" if default else each.arg for each, default in pairs]
