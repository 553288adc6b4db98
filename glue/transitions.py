"""Recorded experience."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.spaces import Floats


@dataclass(frozen=True)
class Transitions:
    """One row a step, in order. Observations and actions are ints for `Discrete` spaces and rows for a `Box`."""

    observation: NDArray[Any]
    action: NDArray[Any]
    reward: Floats
    next_observation: NDArray[Any]
    terminal: NDArray[np.bool_]
    truncated: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.reward)
