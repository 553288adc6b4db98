"""Importance ratios: ρ = π(a|s) / b(a|s), for a target policy π and a behaviour b."""

from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, TaskSpec, compiled
from gluerl.agents.policies.fixed import require_total_of_one


@compiled
class Ratios:
    """For any actions. With a Box of them, `probability` is a density."""

    def __init__(self, policy: Any, behaviour: Any) -> None:
        self.policy, self.behaviour = policy, behaviour

    def ratio(self, observation: Any, action: Any) -> float:
        pi = float(self.policy.probability(observation, action))
        b = float(self.behaviour.probability(observation, action))
        if not (0.0 <= pi < np.inf and 0.0 < b < np.inf):
            raise ParameterError(
                "The action taken in {} has probability {} under the policy and {} under the behaviour. "
                "Both must be finite, the first at least 0 and the second above 0.",
                observation,
                pi,
                b,
            )
        return pi / b


@compiled(constants=("actions",))
class CoveredRatios(Ratios):
    """For Discrete actions. It checks that b takes every action that π does, without which the values are wrong."""

    def __init__(self, policy: Any, behaviour: Any, actions: int) -> None:
        super().__init__(policy, behaviour)
        self.actions = actions

    def ratio(self, observation: Any, action: Any) -> float:
        total = 0.0
        for other in range(self.actions):
            pi = self.policy.probability(observation, other)
            if pi > 0.0 and not self.behaviour.probability(observation, other) > 0.0:
                raise ParameterError(
                    "In {} the policy takes action {}, but the behaviour never does. Give it some probability.",
                    observation,
                    other,
                )
            total += pi
        require_total_of_one(total, observation)
        return super().ratio(observation, action)


def importance_ratios(policy: Any, behaviour: Any, task: TaskSpec) -> Ratios:
    if isinstance(task.actions, Discrete):
        return CoveredRatios(policy, behaviour, task.actions.n)
    return Ratios(policy, behaviour)
