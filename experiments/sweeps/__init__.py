"""Sweeps over parameters and seeds, and their results. docs/sweeps.md describes both."""

from gluerl.experiments.sweeps.results import Results, load
from gluerl.experiments.sweeps.schema import Budget, ResultsError, ResultsWarning

__all__ = ["Budget", "Results", "ResultsError", "ResultsWarning", "load"]
