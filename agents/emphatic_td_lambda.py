"""Emphatic TD(λ) (Sutton, Mahmood & White 2016; Sutton & Barto 2018, section 12.11)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.off_policy_agent import OffPolicyAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.per_state import Lambda
from gluerl.parameters import optional, require_function


@compiled
class EmphaticTDLambda(OffPolicyAgent):
    """Weights each update by how much π would have led there, which makes the expected update stable.

        F += i(s);   M = λ(s)i(s) + (1 − λ(s))F
        δ = r + γV(s′) − V(s);   e ← ρ(e + Mφ(s));   θ += αδe;   e ← γλ(s′)e;   F ← γρF

    It takes the parameters of `OffPolicyAgent`, and `interest`: i, a function of the observation. It is 1 unless given.
    """

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        behaviour: Any = None,
        interest: Callable[[Any], float] | None = None,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(
            features,
            alpha=alpha,
            lambda_=lambda_,
            gamma=gamma,
            behaviour=behaviour,
            policy=policy,
            initial_value=initial_value,
            initial_weights=initial_weights,
        )
        self.interest = optional("interest", interest, require_function, "observation")

    @property
    def accepts_tuples(self) -> bool:
        return self.parts_accept_tuples() and self.interest is None

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.followon = self.emphasis = 0.0

    def begin_episode(self) -> None:
        super().begin_episode()
        self.followon = 0.0

    def act(self, observation: Any) -> Any:
        interest, lambda_ = 1.0, self.lambda_at(observation)
        if self.interest is not None:
            interest = float(self.interest(observation))
        if not 0.0 <= interest < np.inf:
            raise ParameterError("interest gave {} in {}. It must be finite and at least 0.", interest, observation)
        self.followon += interest
        self.emphasis = lambda_ * interest + (1.0 - lambda_) * self.followon
        return super().act(observation)

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        delta = reward + gamma * next_value - self.learner.value_and_mark(self.x, 0, self.emphasis)
        self.learner.decay(self.rho)
        self.learner.update(self.step_size() * delta)
        self.learner.decay(gamma * lambda_)
        self.followon *= gamma * self.rho
