"""The length scales ℓ of local and kernel regression."""

from typing import Any

import numpy as np

from gluerl import ParameterError
from gluerl.arrays import finite_array
from gluerl.spaces import Floats


def width_parameter(value: Any) -> Floats | None:
    return None if value is None else finite_array("width", value, 1, positive=True).copy()


def widths_for(width: Floats | None, inputs: Floats, deviations: float) -> Floats:
    """A width for each input. Left out, it is this many standard deviations, so that units do not matter."""
    if width is None:
        return np.where(np.ptp(inputs, axis=0) > 0, deviations * inputs.std(axis=0), 1.0)
    if width.size not in (1, inputs.shape[1]):
        raise ParameterError(f"width has {width.size} numbers, but each input has {inputs.shape[1]}.")
    return width * np.ones(inputs.shape[1])
