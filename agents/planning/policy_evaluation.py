"""Policy evaluation, by solving the Bellman equation (Sutton & Barto 2018, section 4.1)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl import FiniteModel, TaskError
from gluerl.agents.planning.plan import Plan, look_ahead
from gluerl.agents.policies.tabular import policy_table, require_fit
from gluerl.agents.tabular_agent import TabularAgent
from gluerl.finite_model import model_of
from gluerl.parameters import suggesting
from gluerl.spaces import Floats


@suggesting
def policy_evaluation(model: FiniteModel, policy: ArrayLike | TabularAgent | None = None) -> Plan:
    """Solve (I − γP_π)V = r_π.

    Args:
        model: A finite model, or an environment that has one.
        policy: An action for each state, probabilities [state, action], or a planner's result. Left out, it is uniform.
    """
    model = model_of(model)
    table = model.uniform_policy() if policy is None else table_for(model, policy)
    values = model.values(probabilities(table, model.actions))
    return Plan(table, values, look_ahead(model, values), 1)


def table_for(model: FiniteModel, policy: Any) -> NDArray[Any]:
    """A checked copy of a policy, or of a tabular agent's, for this model."""
    table = policy_table(policy.policy if isinstance(policy, TabularAgent) else policy)
    require_fit(table, model.states, model.actions)
    if model.restricted and (forbidden := (probabilities(table, model.actions) > 0) & ~model.allowed).any():
        state, action = np.argwhere(forbidden)[0]
        raise TaskError(f"The policy takes action {action} in state {state}, where it is not allowed.")
    return table


def probabilities(table: NDArray[Any], actions: int) -> Floats:
    """π[s, a]."""
    return table if table.ndim == 2 else (table[:, None] == np.arange(actions)).astype(np.float64)
