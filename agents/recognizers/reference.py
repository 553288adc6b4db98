"""A second fit of a log, with other features. Its gap from the first shows the error that more data would not cure."""

import copy
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl import Discrete, Transitions
from gluerl.agents.features import Features, OneHot, TileCoding
from gluerl.agents.recognizers.solution import LARGEST_FACTORISED
from gluerl.spaces import Space
from gluerl.transitions import checked_transitions

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels

MOST_STATES = 2**17  # Of the log, at which the fits are compared.
MOST_FEATURES = LARGEST_FACTORISED  # Beyond it, a solve can take minutes.
FINER = 4  # Times as many tiles, but at most twice as many along an axis.


class Reference:
    """`squares[o, i]` sums the squared gaps over the log's states in its tile i, and `visits[i]` counts them."""

    def __init__(self, learner: "OptionModels", log: Transitions, compile: bool) -> None:
        space = learner.task.observations
        self.encoder = other_features(learner.encoder, space, checked_transitions(log)[1].observations)
        if self.encoder is None:
            return
        second = copy.copy(learner)
        second.features, second.full, second.lambda_, second.mu_alpha = self.encoder, False, None, None
        self.weights = second.fit(log, learner.task, compile=compile).weights
        self.encoder, states = second.encoder, log.observation[:: 1 + len(log) // MOST_STATES]
        phi = self.encoder.matrix(states, sparse=True)
        self.squares, self.visits = np.zeros(self.weights.shape), phi.sum(axis=0)
        first = learner.encoder.matrix(states, sparse=True)
        for o, weights in enumerate(learner.weights):
            self.squares[o] = phi.T @ (first @ weights - phi @ self.weights[o]) ** 2

    def gap(self, o: int, observation: Any, value: float) -> float:
        """The gap at a state, or its RMS nearby if that is larger, since two wrong fits cross here and there."""
        if self.encoder is None:
            return math.inf
        self.encoder.encode(observation, x := self.encoder.vector())
        nearby = math.sqrt(x.dot(self.squares[o]) / max(x.dot(self.visits), 1.0))
        return max(abs(value - x.dot(self.weights[o])), nearby)


def other_features(features: Features, space: Space, seen: Space) -> Features | None:
    """A table, or finer tiles. If those are too many, coarser tiles serve, and overstate the error."""
    if isinstance(space, Discrete) and space.n <= MOST_FEATURES:
        return OneHot()
    if isinstance(features, TileCoding):
        tilings, tiles, wrap = max(features.tilings, 8), features.span / features.tilings, features.wrap
        low, high = features.low, features.high
    else:
        tilings, tiles, wrap = 8, np.full(1 if isinstance(seen, Discrete) else seen.size, 8.0), ()
        low, high = (0, seen.n) if isinstance(seen, Discrete) else (seen.low, seen.high)
    step = min(2, FINER ** (1 / len(tiles)))
    counts = np.floor(tiles * step) + 1  # Not a multiple, or the two would share their borders.
    while tilings * np.prod(counts + 1) > MOST_FEATURES:
        if counts.max() == 1:
            return None
        tiles = tiles / step
        counts = np.maximum(np.floor(tiles), 1)
    return TileCoding(tilings, counts.tolist(), low=low, high=high, wrap=wrap)
