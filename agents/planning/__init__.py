"""Dynamic programming on finite models."""

from gluerl.agents.planning.plan import Plan
from gluerl.agents.planning.policy_evaluation import policy_evaluation
from gluerl.agents.planning.policy_iteration import policy_iteration
from gluerl.agents.planning.value_iteration import value_iteration

__all__ = ["Plan", "policy_evaluation", "policy_iteration", "value_iteration"]
