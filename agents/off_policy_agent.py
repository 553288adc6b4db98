"""What the agents that evaluate one policy while following another have in common."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.importance import importance_ratios
from gluerl.agents.traces.per_state import Lambda
from gluerl.checked import accepts_tuples


@compiled
class OffPolicyAgent(PredictionAgent):
    """Learns the values of `policy`, π, from the actions of `behaviour`, b. `rho` is π(a|s)/b(a|s) for the last action.

    Both must tell their probabilities, or their densities for a Box of actions, and are uniform unless given.
    The default α is 0.01 divided by the number of active features. Frozen, the agent follows π.
    """

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        behaviour: Any = None,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, alpha, lambda_, gamma, policy, initial_value, initial_weights)
        self.behaviour = policy_parameter("behaviour", behaviour)
        for name, given in ("policy", self.policy), ("behaviour", self.behaviour):
            if given is not None and not hasattr(given, "probability"):
                raise ParameterError(
                    f"Importance sampling needs a {name} that tells its probabilities. "
                    "Use StochasticPolicy(function), with a function of (observation, action)."
                )

    def parts_accept_tuples(self) -> bool:
        return super().parts_accept_tuples() and accepts_tuples(self.explorer)

    def default_alpha(self) -> Any:
        return self.cautious_alpha()

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.explorer = set_up_policy(self.behaviour, task)
        self.ratios, self.rho = importance_ratios(self.actor, self.explorer, task), 0.0

    def act(self, observation: Any) -> Any:
        if not self.learning:
            self.rho = 1.0
            return self.actor.act(observation, self.rng)
        action = self.explorer.act(observation, self.rng)
        self.rho = self.ratios.ratio(observation, action)
        return action
