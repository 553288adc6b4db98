"""What experiment scripts share: spreading runs over cores, following a learner, figures, tables and summaries."""

from gluerl.experiments.figures import COLOURS, new_figure, save_figure
from gluerl.experiments.history import History, follow, log_spaced
from gluerl.experiments.parallel import in_parallel
from gluerl.experiments.reports import output_folder, print_table, slowest, write_summary
from gluerl.experiments.statistics import mean_and_error, rms
from gluerl.parameters import whole

__all__ = [
    "COLOURS",
    "History",
    "follow",
    "in_parallel",
    "log_spaced",
    "mean_and_error",
    "new_figure",
    "output_folder",
    "print_table",
    "rms",
    "save_figure",
    "slowest",
    "whole",
    "write_summary",
]
