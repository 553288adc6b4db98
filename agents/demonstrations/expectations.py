"""Feature expectations: f(π) = E[Σ γᵗ φ(sₜ)]."""

from typing import Any

import numpy as np

from gluerl import FiniteModel, ParameterError, TaskError, TaskSpec, Transitions
from gluerl.agents.features import Features
from gluerl.agents.features.usual import fitted
from gluerl.agents.planning.policy_evaluation import probabilities, table_for
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.finite_model import model_of
from gluerl.markov_chains import discounted_sum
from gluerl.parameters import real, suggesting
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions

ROWS = 2**16
"""How many observations are encoded at a time."""


@suggesting
def feature_expectations(
    teacher: Any, source: Any, features: Features | None = None, *, gamma: float | None = None
) -> Floats:
    """The mean discounted sum of features: over recorded episodes, or exactly for a tabular policy.

    Args:
        teacher: `Transitions`; or a tabular policy, or a planner's result.
        source: A finite model, or an environment that has one. For transitions, a `TaskSpec` will do.
        features: Left out, they are tabular for Discrete observations and tile-coded for a Box.
        gamma: The task's discount, unless given.
    """
    source = source if isinstance(source, TaskSpec) else model_of(source)
    task = source if isinstance(source, TaskSpec) else source.task
    encoder, gamma = fitted(features, task.observations), discount(gamma, task)
    if isinstance(teacher, Transitions):
        return sampled(checked_transitions(teacher, task)[0], encoder, gamma)
    model = model_of(source)
    visits = discounted_visits(model, teacher_table(teacher, model), gamma)
    return weighted_sum(encoder, np.arange(model.states), visits)


def discount(gamma: float | None, task: TaskSpec) -> float:
    if (gamma := real("gamma", task.discount if gamma is None else gamma, 0, 1)) == 1:
        raise TaskError("With a discount of 1, a guessed reward may have no best policy. Give gamma=0.99, say.")
    return gamma


def teacher_table(teacher: Any, model: FiniteModel) -> Any:
    if hasattr(teacher, "agent_init") and not isinstance(teacher, TabularAgent):
        raise ParameterError("Record this teacher's demonstrations first: run(..., transitions=True).transitions.")
    return table_for(model, teacher)


def discounted_visits(model: FiniteModel, table: Any, gamma: float) -> Floats:
    """d = (I − γP_πᵀ)⁻¹ · start."""
    return discounted_sum(model.moves(probabilities(table, model.actions)).T.tocsr(), gamma, model.start)


def sampled(transitions: Transitions, encoder: Features, gamma: float) -> Floats:
    starts, rows = transitions.episode_starts(), np.arange(len(transitions))
    times = rows - np.maximum.accumulate(np.where(starts, rows, 0))
    return weighted_sum(encoder, transitions.observation, gamma**times / starts.sum())


def weighted_sum(encoder: Features, observations: Any, weights: Floats) -> Floats:
    total = np.zeros(encoder.size)
    for first in range(0, len(weights), ROWS):
        total += weights[first : first + ROWS] @ encoder.matrix(observations[first : first + ROWS], sparse=True)
    return total
