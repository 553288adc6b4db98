"""How agents choose actions."""

from gluerl.agents.policies.fixed import FunctionPolicy, Policy, StochasticPolicy, UniformContinuous, UniformDiscrete

__all__ = ["FunctionPolicy", "Policy", "StochasticPolicy", "UniformContinuous", "UniformDiscrete"]
