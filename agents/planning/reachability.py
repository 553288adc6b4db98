"""Policies that reach an ending. Without a discount, a greedy policy may circle for ever among equal values."""

import numpy as np
from numpy.typing import NDArray

from gluerl import FiniteModel
from gluerl.finite_model import Ints
from gluerl.markov_chains import steps_to


def ending_policy(model: FiniteModel, allowed: NDArray[np.bool_]) -> Ints:
    """In each state, the first allowed action that can bring an ending nearer, or else a state that never pays."""
    moves, ends = model.moves(allowed.astype(np.float64)), allowed & (model.endings > 0)
    idle = np.isinf(steps_to((allowed & (model.rewards != 0)).any(axis=1), moves))
    distance = steps_to(np.asarray(ends.any(axis=1)), moves)
    stuck = np.isinf(distance)
    distance[stuck] = model.states + steps_to(idle & stuck, moves)[stuck]
    nearest = np.minimum.reduceat(distance[model.next_state], model.first[:-1]).reshape(allowed.shape)
    closer = ends | (allowed & (nearest < distance[:, None]))
    return np.asarray(np.where(closer.any(axis=1), closer.argmax(axis=1), allowed.argmax(axis=1)))
