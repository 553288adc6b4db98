"""Least-squares temporal-difference methods, which solve for their weights and need no step size."""

from gluerl.agents.least_squares.lspi import lspi
from gluerl.agents.least_squares.lstd import LSTDLambda, lstd
from gluerl.agents.least_squares.samples import resample
from gluerl.agents.least_squares.system import LinearSystem

__all__ = ["LSTDLambda", "LinearSystem", "lspi", "lstd", "resample"]
