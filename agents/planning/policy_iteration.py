"""Policy iteration (Howard 1960; Sutton & Barto 2018, section 4.3)."""

from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from gluerl import FiniteModel, ParameterError
from gluerl.agents.planning.plan import TIE, Plan, greedy
from gluerl.agents.planning.policy_evaluation import policy_evaluation
from gluerl.agents.planning.reachability import ending_policy
from gluerl.finite_model import model_of
from gluerl.parameters import suggesting


@suggesting
def policy_iteration(model: FiniteModel, policy: ArrayLike | None = None) -> Plan:
    """Evaluate the policy and make it greedy, keeping its action on a tie, until it no longer changes.

    Args:
        model: A finite model, or an environment that has one.
        policy: The first action in each state. Left out, the lowest allowed, or with γ = 1 one that leads to an ending.
    """
    model = model_of(model)
    if policy is None:
        policy = ending_policy(model, model.allowed) if model.discount == 1 else model.allowed.argmax(axis=1)
    plan, seen = policy_evaluation(model, policy), set()
    if plan.policy.ndim != 1:
        raise ParameterError("policy_iteration starts from one action for each state, not from probabilities.")
    for iteration in count(1):
        seen.add(hash(plan.policy.tobytes()))
        best = greedy(plan.q, TIE * np.abs(plan.values).max())
        improved = np.where(best[np.arange(model.states), plan.policy], plan.policy, best.argmax(axis=1))
        if hash(improved.tobytes()) in seen:  # Unchanged; or going round equally good policies, by rounding.
            plan.iterations = iteration
            break
        plan = policy_evaluation(model, improved)
    return plan
