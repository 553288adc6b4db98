"""What the planners return, and the one-step look-ahead that they share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl import FiniteModel, compiled
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.spaces import Floats

TIE = 1e-12
"""Action values closer than this, relative to their size, are equal but for rounding."""


@compiled
class Plan(TabularAgent):
    """A policy with its values. It is an agent, so `run` takes it as it is.

    Attributes:
        policy: The action in each state, or the probabilities that were evaluated.
        values: V[s].
        q: Q[s, a], with −∞ for an action that is not allowed.
        iterations: The sweeps of value iteration, or the policies evaluated.
    """

    def __init__(self, policy: NDArray[Any], values: Floats, q: Floats, iterations: int) -> None:
        self.policy, self.values, self.q, self.iterations = policy, values, q, iterations

    def __repr__(self) -> str:
        return f"<Plan: policy {self.policy}, values {self.values}>"


def rewards_on_offer(model: FiniteModel) -> Floats:
    """r(s, a), with −∞ for an action that is not allowed, so that no max picks it."""
    return np.where(model.allowed, model.rewards, -np.inf) if model.restricted else model.rewards


def look_ahead(model: FiniteModel, values: Floats) -> Floats:
    """Q(s, a) = r(s, a) + γ Σ P(s′|s, a) V(s′)."""
    following = (model.transitions @ values).reshape(model.rewards.shape)
    return np.asarray(rewards_on_offer(model) + model.discount * following)


def greedy(q: Floats, slack: float = 0.0) -> NDArray[np.bool_]:
    """Which actions are best, or within `slack` of it."""
    best = np.asfortranarray(q).max(axis=1, keepdims=True)  # NumPy is slow along short rows.
    return np.asarray(q >= best - (TIE * np.abs(best) + slack))
