"""What a study hands back: a summary for programs and a table for people."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gluerl.result import Speed
from gluerl.storage.files import PathLike, as_path, replacing

SPEEDS: tuple[Speed, ...] = ("plain", "half-compiled", "compiled")


def slowest(results: Iterable[Any]) -> dict[str, Any]:
    """The slowest `speed` of some results, and all their `notes` on why."""
    results = list(results)
    notes = sorted({note for result in results for note in result.notes})
    return {"speed": min((result.speed for result in results), key=SPEEDS.index), "notes": notes}


def write_summary(path: PathLike, summary: Mapping[str, Any]) -> None:
    """Write strict JSON. Arrays become lists, and NaN and the infinities, which JSON lacks, become null."""
    with replacing(as_path(path)) as draft:
        draft.write_text(json.dumps(_plain(summary), indent=2, allow_nan=False) + "\n", encoding="utf-8")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: labels first, then figures. Floats are rounded, and None is a dash."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *cells in [lines[0], ["-" * width for width in widths], *lines[1:]]:
        print(label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}" if 1 <= abs(value) < 1e6 else f"{value:.2g}"
    return "-" if value is None else str(value)
