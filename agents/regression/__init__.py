"""Regression: functions fitted to samples, in one batch or as they arrive."""

from gluerl.agents.regression.base import Regressor
from gluerl.agents.regression.kernel import KernelRegression
from gluerl.agents.regression.locally_weighted import LocallyWeighted
from gluerl.agents.regression.ridge import Ridge

__all__ = ["KernelRegression", "LocallyWeighted", "Regressor", "Ridge"]
