"""The features that a method uses when it is given none."""

from gluerl import Discrete
from gluerl.agents.features.base import Features, feature_map
from gluerl.agents.features.one_hot import OneHot
from gluerl.agents.features.tile_coding import TileCoding
from gluerl.spaces import Space


def fitted(features: Features | None, space: Space) -> Features:
    """A copy that is set up for the space. Left out, they are tabular for Discrete states, and else tile-coded."""
    default = OneHot if isinstance(space, Discrete) else TileCoding
    return (default() if features is None else feature_map("features", features)).fitted(space)
