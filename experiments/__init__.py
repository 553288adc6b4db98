"""What experiment scripts share: spreading runs over cores, following a learner, figures, tables and summaries."""

from gluerl.experiments.figures import COLOURS, new_figure, save_figure
from gluerl.experiments.history import History, follow, log_spaced
from gluerl.experiments.html_report import write_report
from gluerl.experiments.parallel import in_parallel
from gluerl.experiments.plots import (
    animate,
    plot_heat_map,
    plot_learning_curves,
    plot_policy,
    plot_sensitivity,
    plot_values,
    state_values,
)
from gluerl.experiments.reports import print_table, slowest, write_summary
from gluerl.experiments.rollout_errors import error_curve, error_summary, print_errors
from gluerl.experiments.statistics import (
    Best,
    Estimate,
    Sample,
    aligned,
    best_setting,
    confidence_interval,
    mean_and_error,
    paired_difference,
    rms,
    scores,
    summary_table,
    tolerance_interval,
)
from gluerl.experiments.sweeps import Results, load, sweep
from gluerl.parameters import whole
from gluerl.storage.files import output_folder

__all__ = [
    "COLOURS",
    "Best",
    "Estimate",
    "History",
    "Results",
    "Sample",
    "aligned",
    "animate",
    "best_setting",
    "confidence_interval",
    "error_curve",
    "error_summary",
    "follow",
    "in_parallel",
    "load",
    "log_spaced",
    "mean_and_error",
    "new_figure",
    "output_folder",
    "paired_difference",
    "plot_heat_map",
    "plot_learning_curves",
    "plot_policy",
    "plot_sensitivity",
    "plot_values",
    "print_errors",
    "print_table",
    "rms",
    "save_figure",
    "scores",
    "slowest",
    "state_values",
    "summary_table",
    "sweep",
    "tolerance_interval",
    "whole",
    "write_report",
    "write_summary",
]
