"""Figures that need no display, and leave Matplotlib's global state alone."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""From Okabe & Ito's palette, whose colours stay apart under colour blindness."""


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of this many inches, which keeps its parts from overlapping."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: Path, dpi: int = 150) -> None:
    """Write the figure in the format that the path's suffix names."""
    figure.savefig(path, dpi=dpi)
