"""Statistics over independent runs. docs/statistics.md gives the rules, and the measured coverage."""

from gluerl.experiments.statistics.alignment import aligned, scores
from gluerl.experiments.statistics.comparisons import Best, best_setting, paired_difference
from gluerl.experiments.statistics.intervals import Estimate, confidence_interval, tolerance_interval
from gluerl.experiments.statistics.samples import Sample, mean_and_error, rms
from gluerl.experiments.statistics.settings import summary_table

__all__ = [
    "Best",
    "Estimate",
    "Sample",
    "aligned",
    "best_setting",
    "confidence_interval",
    "mean_and_error",
    "paired_difference",
    "rms",
    "scores",
    "summary_table",
    "tolerance_interval",
]
