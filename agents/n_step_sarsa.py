"""n-step Sarsa (Sutton & Barto 2018, sections 7.2 and 10.2)."""

from typing import Any

from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.n_step_window import NStepWindow
from gluerl.parameters import Setting, whole


@compiled
class NStepSarsa(ActionValueAgent):
    """Updates each step n steps later, with the values current then:

        G = r₁ + γr₂ + … + γⁿ⁻¹rₙ + γⁿQ(sₙ, aₙ);   θ += α(G − Q(s, a))φ(s, a)

    When the episode stops, the pending steps are updated in order. After a cut-off their returns bootstrap from the
    last pair. It takes the parameters of `ActionValueAgent`, but for those of the trace. With n = 1 it is `Sarsa`.
    """

    accepts_tuples = AS_ITS_FEATURES_DO
    n: Setting[int] = Setting(whole)

    def __init__(
        self,
        features: Features | None = None,
        *,
        n: int = 4,
        alpha: Scheduled | None = None,
        epsilon: Scheduled | None = None,
        temperature: Scheduled | None = None,
        gamma: float | None = None,
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(
            features, alpha=alpha, epsilon=epsilon, temperature=temperature, gamma=gamma, initial_value=initial_value
        )
        self.n = n

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.window = NStepWindow(self.encoder)

    def agent_start(self, observation: Any) -> int:
        action = super().agent_start(observation)
        self.window.clear()
        if self.learning:
            self.window.push(self.x, self.row)
        return action

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.take(self.choose(observation))
        if self.window.count:  # Nothing is stored while frozen.
            self.window.pay(reward)
        if self.learning:
            self.window.push(self.x, self.row)
            self.learn_until(self.n - 1)
            self.clock.steps += 1
        return action

    def agent_end(self, reward: float) -> None:
        if self.window.count:
            self.window.pay(reward)
            self.agent_cutoff()
            self.clock.steps += 1

    def agent_cutoff(self) -> None:
        self.learn_until(0)
        self.window.clear()

    def agent_freeze(self, frozen: bool) -> None:
        if frozen:
            self.agent_cutoff()
        super().agent_freeze(frozen)

    def learn_until(self, pending: int) -> None:
        while self.window.paid > pending:
            target = self.window.n_step_return(self.learner, self.n, self.gamma)
            self.window.learn(self.learner, 0, target, self.step_size())
            self.window.drop_oldest()
