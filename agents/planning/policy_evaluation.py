"""Policy evaluation, by solving the Bellman equation (Sutton & Barto 2018, section 4.1)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl import FiniteModel
from gluerl.agents.planning.plan import Plan, look_ahead
from gluerl.agents.policies.tabular import policy_table, require_fit
from gluerl.finite_model import model_of
from gluerl.parameters import suggesting
from gluerl.spaces import Floats


@suggesting
def policy_evaluation(model: FiniteModel, policy: ArrayLike | None = None) -> Plan:
    """Solve (I − γP_π)V = r_π.

    Args:
        model: A finite model, or an environment that has one.
        policy: An action for each state, or probabilities [state, action]. Left out, it is uniform.
    """
    model = model_of(model)
    table = np.full(model.rewards.shape, 1 / model.actions) if policy is None else policy_table(policy)
    require_fit(table, model.states, model.actions)
    values = model.values(probabilities(table, model.actions))
    return Plan(table, values, look_ahead(model, values), 1)


def probabilities(table: NDArray[Any], actions: int) -> Floats:
    """π[s, a]."""
    return table if table.ndim == 2 else (table[:, None] == np.arange(actions)).astype(np.float64)
