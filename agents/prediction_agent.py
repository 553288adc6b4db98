"""What the agents that evaluate a fixed policy have in common."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskSpec, compiled
from gluerl.agents.defaults import Chosen
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.linear_learner import TRACES
from gluerl.agents.traces.per_state import Lambda, PerState, lambda_parameter, read_lambda
from gluerl.arrays import finite_array
from gluerl.checked import accepts_tuples
from gluerl.parameters import Setting, choice


@compiled
class PredictionAgent(LinearAgent):
    """Learns V = θᵀφ(s) for a fixed policy. An algorithm adds `learn`, which sees φ(s) in `x` and φ(s′) in `x_next`.

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        alpha: The step size of each weight: 0.1 divided by the number of active features, unless given.
        lambda_: A number, a schedule, or `PerState(function)`.
        gamma: The task's discount, unless given.
        policy: A `Policy`, or a function of (observation, rng). Uniform unless given.
        initial_value: Where V starts.
        initial_weights: Where θ starts.
    """

    lambda_: Setting[Any] = Setting(lambda_parameter)

    def __init__(
        self,
        features: Features | None,
        alpha: Scheduled | None,
        lambda_: Lambda,
        gamma: float | None,
        policy: Any,
        initial_value: float,
        initial_weights: ArrayLike | None,
        traces: str = "accumulating",
    ) -> None:
        super().__init__(features, alpha, gamma, 0.0, initial_value)
        self.lambda_, self.policy = lambda_, policy_parameter("policy", policy)
        self.traces = choice("traces", traces, TRACES)
        self.initial_weights = (
            None if initial_weights is None else finite_array("initial_weights", initial_weights).flatten()
        )
        if initial_weights is not None and self.initial_value:
            raise ParameterError("Give initial_value or initial_weights, not both.")

    def parts_accept_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and accepts_tuples(self.actor) and not isinstance(self.lambda_, PerState)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.actor = set_up_policy(self.policy, task)
        self.learner = self.new_learner(1, self.traces)
        if self.initial_weights is not None:
            if (given := len(self.initial_weights)) != (needed := self.weights.size):
                raise ParameterError(f"initial_weights has {given:,} numbers, but there are {needed:,} weights.")
            self.learner.weights = self.initial_weights

    def cautious_alpha(self) -> Any:
        """The default α of methods that sum their increments, or magnify them by importance ratios."""
        return Chosen(0.01 / self.encoder.active)

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        self.encoder.encode(observation, self.x)
        return self.act(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.encoder.encode(observation, self.x_next)
        if self.learning:
            self.learn(reward, self.gamma, self.learner.value(self.x_next), self.lambda_at(observation))
            self.clock.steps += 1
        self.move_on()
        return self.act(observation)

    def agent_end(self, reward: float) -> None:
        if self.learning:
            self.learn(reward, 0.0, 0.0, 0.0)
            self.clock.steps += 1

    def act(self, observation: Any) -> Any:
        return self.actor.act(observation, self.rng)

    def lambda_at(self, observation: Any) -> float:
        return read_lambda(self.lambda_, observation, self.clock)

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        """Learn from one step, given r, γ, V(s′) and λ(s′). At an ending the last three are 0."""
        raise NotImplementedError

    def value(self, observation: Any) -> float:
        """V(observation)."""
        x = self.phi(observation)
        return self.learner.value(x)
