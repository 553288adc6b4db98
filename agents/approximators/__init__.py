"""Value functions that are not linear in their weights."""

from gluerl.agents.approximators.base import Approximator
from gluerl.agents.approximators.perceptron import MLP

__all__ = ["MLP", "Approximator"]
