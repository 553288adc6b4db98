"""Plots on Matplotlib. Each draws on the `axes` that it is given, or on a new pyplot figure, and returns the axes."""

from gluerl.experiments.plots.animation import animate
from gluerl.experiments.plots.heat_maps import plot_heat_map
from gluerl.experiments.plots.learning import plot_learning_curves
from gluerl.experiments.plots.policies import plot_policy
from gluerl.experiments.plots.sensitivity import plot_sensitivity
from gluerl.experiments.plots.states import state_values
from gluerl.experiments.plots.values import plot_values

__all__ = [
    "animate",
    "plot_heat_map",
    "plot_learning_curves",
    "plot_policy",
    "plot_sensitivity",
    "plot_values",
    "state_values",
]
