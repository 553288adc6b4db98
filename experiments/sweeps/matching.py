"""Finds the value that the user means among those that a column holds."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.sweeps.labels import label
from gluerl.experiments.sweeps.schema import STATUSES

ROUNDING = 1e-12
MOST_LISTED = 20


def matches(column: str, value: Any, held: list[Any]) -> list[bool]:
    """Which of the distinct values `held` are the value: exactly or, failing that, up to rounding."""
    text = label(value)
    found = [each == text or (isinstance(value, Real | np.generic | str | None) and each == value) for each in held]
    if not any(found) and isinstance(value, Real):
        numbers = [_number(each, value) for each in held]
        # Zero has no size of its own, and np.arange(-0.3, 0.3, 0.1) misses it by the rounding of its neighbours.
        slack = 0.0 if value else ROUNDING * min(1.0, max(map(abs, filter(math.isfinite, numbers)), default=0.0))
        found = [math.isclose(each, value, rel_tol=ROUNDING, abs_tol=slack) for each in numbers]
    if not any(found) and not (column == "status" and text in STATUSES):
        more = f" and {len(held) - MOST_LISTED:,} more" if len(held) > MOST_LISTED else ""
        advice = f"Choose from: {', '.join(map(repr, held[:MOST_LISTED]))}{more}." if held else "There are no runs."
        raise ParameterError(f"No run has {column}={repr(text) if isinstance(value, str) else text}. {advice}")
    return found


def _number(held: Any, value: Real) -> float:
    """A column of labels may have numbers among them. Between whole numbers there is no rounding."""
    try:
        return math.nan if isinstance(held, Integral) and isinstance(value, Integral) else float(held)
    except (TypeError, ValueError):
        return math.nan
