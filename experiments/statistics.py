"""Summaries of samples."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError
from gluerl.spaces import Floats


def rms(differences: ArrayLike) -> float:
    """The root of the mean square."""
    return math.sqrt(np.mean(np.square(np.asarray(differences, dtype=np.float64))))


def mean_and_error(runs: ArrayLike) -> tuple[Floats, Floats]:
    """The mean of independent runs, one a row, and its standard error."""
    rows = np.atleast_1d(np.asarray(runs, dtype=np.float64))
    if len(rows) < 2:
        raise ParameterError(f"A standard error needs at least 2 runs; got {len(rows)}.")
    return rows.mean(axis=0), rows.std(axis=0, ddof=1) / math.sqrt(len(rows))
