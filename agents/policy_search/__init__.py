"""Searching a policy's parameters directly, with no value function."""

from gluerl.agents.policy_search.finite_differences import finite_difference_gradient
from gluerl.agents.policy_search.gradient_ascent import policy_gradient
from gluerl.agents.policy_search.policies import LinearPolicy, ParameterisedPolicy

__all__ = ["LinearPolicy", "ParameterisedPolicy", "finite_difference_gradient", "policy_gradient"]
