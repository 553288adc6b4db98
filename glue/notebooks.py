"""How objects appear in a notebook."""

from typing import Any


class ShownAsText:
    """As the value of a cell, it appears as `print` would show it."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
