"""Feature maps: how linear agents see observations."""

from gluerl.agents.features.aggregation import StateAggregation
from gluerl.agents.features.base import Features
from gluerl.agents.features.bicycle import BicycleBasis
from gluerl.agents.features.coarse_coding import CoarseCoding
from gluerl.agents.features.concatenation import Bias, Concatenation
from gluerl.agents.features.fourier import Fourier
from gluerl.agents.features.function import FunctionFeatures
from gluerl.agents.features.hashing import Hashed
from gluerl.agents.features.one_hot import OneHot
from gluerl.agents.features.polynomial import Polynomial
from gluerl.agents.features.radial_basis import RadialBasis
from gluerl.agents.features.stripes import DiagonalStripes, IrregularTiling, LogStripes
from gluerl.agents.features.tile_coding import TileCoding
from gluerl.agents.features.vector import FeatureVector

__all__ = [
    "Bias",
    "BicycleBasis",
    "CoarseCoding",
    "Concatenation",
    "DiagonalStripes",
    "FeatureVector",
    "Features",
    "Fourier",
    "FunctionFeatures",
    "Hashed",
    "IrregularTiling",
    "LogStripes",
    "OneHot",
    "Polynomial",
    "RadialBasis",
    "StateAggregation",
    "TileCoding",
]
