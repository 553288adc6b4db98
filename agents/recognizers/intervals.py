"""Confidence intervals that allow both for the size of a log and for what the features cannot represent."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.reference import Reference
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels


@dataclass(frozen=True)
class Interval:
    """`value` ± t √(sampling_error² + approximation_error²)."""

    value: float
    low: float
    high: float
    sampling_error: float
    """The standard error: how `value` would vary from log to log."""
    approximation_error: float
    """How far `value` is from a fit at another resolution, here or nearby. It is 0 for a table."""


class Errors:
    """What `fit` measures for the intervals. They hold only while the learner has seen these `steps`.

    The sampling error of θ is A⁻¹Σρδe to first order, and the variance of that sum is estimated by batch means.
    """

    def __init__(self, learner: "OptionModels", residuals: Floats, reference: Reference | None) -> None:
        self.steps, self.reference = learner.clock.steps, reference
        self.batches = np.array([learner.solution(o).solver(each.shape[1])(each) for o, each in enumerate(residuals)])

    def interval(self, o: int, observation: Any, x: FeatureVector, value: float, level: float) -> Interval:
        from scipy.special import stdtrit

        batches = x.values[: x.count] @ self.batches[o, x.indices[: x.count]]
        sampling = float(batches.std(ddof=1)) * math.sqrt(len(batches))
        approximation = 0.0 if self.reference is None else self.reference.gap(o, observation, value)
        reach = math.hypot(sampling, approximation) * float(stdtrit(len(batches) - 1, (1 + level) / 2))
        return Interval(value, value - reach, value + reach, sampling, approximation)
