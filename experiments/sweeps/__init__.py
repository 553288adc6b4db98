"""Sweeps over parameters and seeds, and their results. docs/sweeps.md describes both."""

from gluerl.experiments.sweeps.results import Results, load
from gluerl.experiments.sweeps.schema import Budget, ResultsError, ResultsWarning
from gluerl.experiments.sweeps.sweeping import sweep

__all__ = ["Budget", "Results", "ResultsError", "ResultsWarning", "load", "sweep"]
