"""TD(λ), the backward view (Sutton 1988; Sutton & Barto 2018, section 12.2)."""

from typing import Any

from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.linear_learner import TRACES
from gluerl.checked import accepts_tuples
from gluerl.parameters import choice


@compiled
class TDLambda(LinearAgent):
    """Learns the state values of a fixed policy.

        δ = r + γV(s′) − V(s);   e += φ(s);   θ += αδe;   e ← γλe

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        alpha: The step size of each weight: 0.1 divided by the number of active features, unless given.
        gamma: The task's discount, unless given.
        traces: "accumulating" or "replacing".
        policy: A `Policy`, or a function of (observation, rng). Uniform unless given.
        initial_value: Where V starts.
    """

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Scheduled = 0.8,
        gamma: float | None = None,
        traces: str = "accumulating",
        policy: Any = None,
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(features, alpha, gamma, lambda_, initial_value)
        self.traces, self.policy = choice("traces", traces, TRACES), policy_parameter("policy", policy)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and accepts_tuples(self.actor)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.actor = set_up_policy(self.policy, task)
        self.learner = self.new_learner(1, self.traces)

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        self.encoder.encode(observation, self.x)
        return self.actor.act(observation, self.rng)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.encoder.encode(observation, self.x_next)
        self.learn(reward + self.gamma * self.learner.value(self.x_next))
        self.move_on()
        return self.actor.act(observation, self.rng)

    def agent_end(self, reward: float) -> None:
        self.learn(reward)

    def learn(self, target: float) -> None:
        if self.learning:
            delta = target - self.learner.value(self.x)
            self.learner.mark(self.x)
            self.learner.update(self.step_size() * delta)
            self.learner.decay(self.gamma * self.trace_decay())
            self.clock.steps += 1

    def value(self, observation: Any) -> float:
        """V(observation)."""
        x = self.phi(observation)
        return self.learner.value(x)
