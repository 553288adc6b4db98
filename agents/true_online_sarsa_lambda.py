"""True online Sarsa(λ) (van Seijen & Sutton 2014; Sutton & Barto 2018, section 12.7)."""

from typing import Any

from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.dutch_trace import DutchTrace


@compiled
class TrueOnlineSarsaLambda(ActionValueAgent):
    """Gives exactly the weights of the online λ-return algorithm, by the update of `DutchTrace` on φ(s, a).

    It takes the parameters of `ActionValueAgent`, but its trace is always the dutch one, and it is exact only for
    linear values. With λ = 0 it is one-step Sarsa.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Scheduled = 0.9,
        epsilon: Scheduled | None = None,
        temperature: Scheduled | None = None,
        gamma: float | None = None,
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(
            features,
            alpha=alpha,
            lambda_=lambda_,
            epsilon=epsilon,
            temperature=temperature,
            gamma=gamma,
            initial_value=initial_value,
        )

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.trace = DutchTrace()

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.learn_online(reward, self.q_next[action])
        return self.take(action)

    def agent_end(self, reward: float) -> None:
        self.learn_online(reward, 0.0)

    def learn_online(self, reward: float, q_next: float) -> None:
        if self.learning:
            target, decay = reward + self.gamma * q_next, self.gamma * self.trace_decay()
            self.trace.learn(self.learner, self.x, self.row, target, q_next, self.step_size(), decay)
            self.clock.steps += 1
