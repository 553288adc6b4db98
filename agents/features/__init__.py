"""Feature maps: how linear agents see observations."""

from gluerl.agents.features.base import Features
from gluerl.agents.features.bicycle import BicycleBasis
from gluerl.agents.features.one_hot import OneHot
from gluerl.agents.features.tile_coding import TileCoding
from gluerl.agents.features.vector import FeatureVector

__all__ = ["BicycleBasis", "FeatureVector", "Features", "OneHot", "TileCoding"]
